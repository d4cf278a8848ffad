#include "exec/identity/plan_identity.h"

#include "base/option_ids.h"
#include "plan/metadata.h"

namespace windrow {
namespace {

/// The meanings of columns that an operator reads by their paths, as a scan does.
Meanings meanings_of_fields(const RowChain& chain, Digest origin) {
  const NameIndex known(to_strings(chain.scope().input().fields()));
  const auto name_of = [&](const FieldPath& path) {
    const std::optional<size_t> place = known.find(to_string(path));
    return place ? known.names()[*place] : to_string(path);
  };
  Meanings fields;
  for (const FieldRequest& request : chain.requests()) {
    std::string name = name_of(request.path);
    for (const FieldPath& part : request.further_parts) name += "," + name_of(part);
    const Digest digest = make_digest(origin, name, without_strictness(request.required));
    if (const std::string_view part = metadata::name_in(request.path); !part.empty())
      name = fmt::format("of the message ({})", part);
    fields.push_back({digest, std::move(name), {}, request.required});
  }
  return fields;
}

/// These pass all rows on as they are, so a plan may gain or lose one without a change.
bool is_transparent(const OperatorIdentity& one) {
  return one.kind == "watermark" || one.kind == "fork";
}

}  // namespace

size_t PlanIdentity::producer_of(const Operator::Input& input) const {
  return std::ranges::find(operators_, input.producer, &std::unique_ptr<Operator>::get) -
         operators_.begin();
}

Identification PlanIdentity::identify(size_t index) const {
  Operator& one = *operators_[index];
  Identification found;
  OperatorIdentity& own = found.own;
  own.kind = one.kind();
  own.is_bound = std::ranges::all_of(one.inputs(), [](auto& in) { return in.chain.has_value(); });
  if (const auto settings = settings_.find(one.node().id); settings != settings_.end())
    own.traits = settings->second;
  if (one.node().as<ScanNode>()) {
    const WatermarkNode& source = plan_.watermark_of(&one.node() - plan_.nodes.data());
    if (source.processing_time) own.traits.push_back(Trait::of(opt::kProcessingTime));
    for (const auto& [option, field] : {std::pair(opt::kWatermarkField, source.watermark_field),
                                        std::pair(opt::kClockField, source.clock_field)}) {
      if (field) own.traits.push_back(Trait::of(option, *field));
    }
  }
  for (const Operator::Input& input : one.inputs()) {
    const Output& given = outputs_[producer_of(input)];
    own.inputs.push_back(given.origin);
    if (!own.is_bound) continue;
    const RowChain& chain = *input.chain;
    const auto [first, end] = chain.requested_columns();
    const Meanings& columns = found.columns.emplace_back(
        given.columns.empty()
            ? chain.columns().meanings(meanings_of_fields(chain, given.origin))
            : chain.columns().meanings(std::span(given.columns).subspan(first, end - first)));
    const std::optional<size_t> time = chain.times() ? chain.times()->column() : std::nullopt;
    found.times.push_back(time ? columns[*time] : Meaning::of_arrival());

    Traits conditions = given.conditions;
    for (const size_t column : chain.conditions()) columns[column].add_as_conditions(conditions);
    for (Trait& condition : conditions) {
      if (one.inputs().size() > 1)
        condition.digest = make_digest(own.inputs.size(), condition.digest);
      own.conditions.push_back(std::move(condition));
    }
  }
  if (own.is_bound) one.identify(found);
  if (!own.has_state && own.kind != "sink")
    found.output_conditions = std::exchange(own.conditions, {});
  return found;
}

void PlanIdentity::settle(size_t index, Identification& found, uint64_t uid) {
  found.own.uid = uid;
  Output& output = outputs_[index] = {is_transparent(found.own) ? found.own.inputs[0] : uid,
                                      std::move(found.outputs), std::move(found.output_conditions)};
  if (is_transparent(found.own)) return;
  for (Meaning& column : output.columns) {
    column.digest = make_digest(uid, column.digest);
    column.conjuncts.clear();
  }
  for (Trait& condition : output.conditions) condition.digest = make_digest(uid, condition.digest);
}

void PlanIdentity::identify_all() {
  identities_.resize(operators_.size());
  outputs_.assign(operators_.size(), {});
  for (size_t index = 0; index < operators_.size(); ++index) {
    Identification found = identify(index);
    OperatorIdentity& known = identities_[index];
    settle(index, found, known.uid != 0 ? known.uid : index + 1);
    if (!known.is_bound) known = std::move(found.own);
  }
  outputs_.clear();
}

void PlanIdentity::add_to(std::vector<SavedOperator>& saved) {
  if (identities_.empty() || !std::ranges::all_of(identities_, &OperatorIdentity::is_bound))
    identify_all();
  for (size_t index = 0; index < identities_.size(); ++index)
    saved[index].identity = identities_[index];
}

}  // namespace windrow
