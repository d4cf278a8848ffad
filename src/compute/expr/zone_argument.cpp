#include "compute/expr/zone_argument.h"

#include <map>

#include "base/text.h"
#include "time/clock_text.h"

namespace windrow {
namespace {

/// Unlike `Zone::named`, this reads each zone's file only once, and rows cannot name `local`.
std::optional<Zone> zone_in_row(std::string_view name) {
  if (name == "Z" || equal_ignoring_case(name, "UTC") || parse_utc_offset(name))
    return Zone::named(name, {});
  const Zone* installed = Zone::find(name);
  return installed != nullptr ? std::optional(*installed) : std::nullopt;
}

Values evaluate_in(const Zone& zone, const Node& node, Evaluation& evaluation, Rows rows) {
  const Zone& outer = evaluation.zone();
  evaluation.use_zone(zone);
  Values values = node.evaluate(evaluation, rows);
  evaluation.use_zone(outer);
  return values;
}

class InNamedZones final : public Node {
 public:
  InNamedZones(NodePtr function, NodePtr names, Place place)
      : function_(std::move(function)), names_(std::move(names)), place_(std::move(place)) {
    const std::optional<Value> name = names_->constant();
    if (!name || name->is_null()) return;
    try {
      constant_ = Zone::named(name->as_text(), "zone");
    } catch (const UsageError& error) {
      place_.refuse(error.message());
    }
  }

  Values evaluate(Evaluation& evaluation, Rows rows) const override {
    if (constant_) return evaluate_in(*constant_, *function_, evaluation, rows);
    const Values names = names_->evaluate(evaluation, rows);
    Column result = evaluation.new_column();
    std::map<std::string_view, std::vector<uint32_t>> by_name;
    for (const uint32_t row : rows) {
      result[row] = Value::null();
      if (!names[row].is_null() && !names[row].as_text().empty())
        by_name[names[row].as_text()].push_back(row);
    }
    for (const auto& [name, its_rows] : by_name) {
      if (const std::optional<Zone> zone = zone_in_row(name)) {
        const Values values = evaluate_in(*zone, *function_, evaluation, its_rows);
        for (const uint32_t row : its_rows) result[row] = values[row];
        continue;
      }
      const std::string cause = fmt::format(
          "{} is not a time zone; give a name such as Europe/Berlin, or an offset such as +05:30",
          quote(name));
      for (const uint32_t row : its_rows) evaluation.fault(row, place_, cause);
    }
    return Values::computed(std::move(result));
  }

 private:
  NodePtr function_;
  NodePtr names_;
  Place place_;
  std::optional<Zone> constant_;
};

class InOwnZone final : public Node {
 public:
  explicit InOwnZone(NodePtr argument) : argument_(std::move(argument)) {}

  Values evaluate(Evaluation& evaluation, Rows rows) const override {
    return evaluate_in(evaluation.own_zone(), *argument_, evaluation, rows);
  }

 private:
  NodePtr argument_;
};

}  // namespace

NodePtr in_named_zones(NodePtr function, NodePtr names, const Place& place) {
  return std::make_unique<InNamedZones>(std::move(function), std::move(names), place);
}

NodePtr in_own_zone(NodePtr argument) { return std::make_unique<InOwnZone>(std::move(argument)); }

}  // namespace windrow
