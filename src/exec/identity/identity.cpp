#include "exec/identity/identity.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/option_ids.h"
#include "base/text.h"
#include "compute/window/trigger.h"

namespace windrow {
namespace {

std::string spelled(const Trigger& trigger) {
  std::string inner;
  if (trigger.amount != 0) {
    inner = trigger.kind == Trigger::Kind::kCount ? std::to_string(trigger.amount)
                                                  : to_string(Duration::exactly(trigger.amount));
  }
  for (const Trigger& child : trigger.children)
    inner += (inner.empty() ? "" : ", ") + spelled(child);
  return fmt::format("{}({})", name_of(trigger.kind), inner);
}

Phrase phrase_of(const Traits& traits) {
  constexpr size_t kMostShown = 12;
  Phrase all;
  for (size_t at = 0; at < std::min(traits.size(), kMostShown); ++at)
    all = Phrase("{}{}{}", all, at == 0 ? "" : " and ", traits[at].phrase());
  return traits.size() > kMostShown ? all + " and more" : all;
}

}  // namespace

std::string without_literals(std::string_view expression) {
  // A comment may hold a quote too, so all from the first to the last is left out.
  const size_t first = expression.find('\'');
  if (first == std::string_view::npos) return std::string(expression);
  return fmt::format("{}'...'{}", expression.substr(0, first),
                     expression.substr(expression.rfind('\'') + 1));
}

Digest digest_of_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Trait Trait::of(Option option, std::string value, StateUse rule) {
  const Digest digest = make_digest(value);
  return {flag_of(option), std::move(value), digest, rule};
}

Phrase Trait::phrase() const {
  if (!name.starts_with("--")) return printable(text.empty() ? name : name + " " + text);
  const std::string shown = printable(name);
  const Option option(std::string_view(shown).substr(2));
  return text.empty() ? option : option.with_quoted(printable(text));
}

void Trait::fields(const Trait& self, Saver& saver) {
  const bool is_expression = !self.name.starts_with("--") || self.name == flag_of(opt::kAgg);
  saver(self.name, is_expression ? without_literals(self.text) : self.text, self.digest, self.rule);
}

void Trait::fields(Trait& self, Loader& loader) {
  loader(self.name, self.text, self.digest, self.rule);
}

Traits traits_of(const WindowRules& rules) {
  Traits traits;
  const auto add = [&](Option option, std::string value) {
    traits.push_back(Trait::of(option, std::move(value)));
  };
  const auto add_if = [&](bool holds, Option option, std::string value = "") {
    if (holds) add(option, std::move(value));
  };
  const auto add_length = [&](Option option, std::optional<Nanos> length) {
    if (length) add(option, to_string(Duration::exactly(*length)));
  };
  static constexpr Option kKinds[] = {opt::kFixed,   opt::kSliding,  opt::kCumulate,
                                      opt::kSession, opt::kTrailing, opt::kGlobal};
  const WindowShape& shape = rules.shape;
  std::string size = shape.length.is_positive() ? to_string(shape.length) : "";
  if (shape.slide.is_positive()) size += "/" + to_string(shape.slide);
  add(kKinds[static_cast<size_t>(shape.kind)], size);
  add_if(shape.offset != Duration(), opt::kOffset, to_string(shape.offset));
  add_if(shape.zone.name() != Zone().name(), opt::kTz, shape.zone.name());
  add_if(shape.week_start == WeekStart::kSunday, opt::kWeekStart, "sun");
  if (shape.max_length) add(opt::kMaxLength, to_string(*shape.max_length));
  add_if(shape.merge_touching, opt::kMergeTouching);
  if (rules.trigger) add(opt::kTrigger, spelled(*rules.trigger));
  add_length(opt::kAllowedLateness, rules.allowed_lateness);
  add_if(rules.panes != PaneMode::kAccumulating, opt::kPanes,
         rules.panes == PaneMode::kDiscarding ? "discarding" : "retracting");
  add_if(rules.late_by_event, opt::kLateBy, "event");
  add_if(rules.fill, opt::kFill);
  add_length(opt::kFillFor, rules.fill_for);
  add_if(rules.closed_right, opt::kClosed, "right");
  add_length(opt::kStaleAfter, rules.stale_after);
  return traits;
}

std::vector<Difference> differences(const Traits& then, const Traits& now) {
  std::vector<std::string> names;
  std::map<std::string, std::array<Traits, 2>> by_name;
  for (const size_t side : {0, 1}) {
    for (const Trait& trait : side == 0 ? then : now) {
      if (!by_name.contains(trait.name)) names.push_back(trait.name);
      by_name[trait.name][side].push_back(trait);
    }
  }
  std::vector<Difference> found;
  for (std::string& name : names) {
    const auto& [old_ones, new_ones] = by_name[name];
    if (digests_of(old_ones) == digests_of(new_ones)) continue;
    const StateUse rule = (new_ones.empty() ? old_ones : new_ones)[0].rule;
    const Phrase had = phrase_of(old_ones);
    const Phrase has = phrase_of(new_ones);
    found.push_back({std::move(name),
                     rule == StateUse::kAddable && !had.empty() ? StateUse::kChangeable : rule,
                     had.empty()   ? Phrase("this has {}, and it had not", has)
                     : has.empty() ? Phrase("it had {}, and this has not", had)
                     : had == has  ? Phrase("it had {}, which now means something else", had)
                                   : Phrase("it had {}, and this has {}", had, has)});
  }
  return found;
}

std::vector<Digest> digests_of(const Traits& traits) {
  std::vector<Digest> digests(traits.size());
  std::ranges::transform(traits, digests.begin(), &Trait::digest);
  return digests;
}

bool have_same_digests(const Traits& one, const Traits& other) {
  std::array both{digests_of(one), digests_of(other)};
  for (std::vector<Digest>& digests : both) std::ranges::sort(digests);
  return both[0] == both[1];
}

std::vector<std::optional<size_t>> places_in(const Traits& then, const Traits& now) {
  std::map<Digest, std::vector<size_t>> unused;
  for (size_t place = then.size(); place-- > 0;) unused[then[place].digest].push_back(place);
  std::vector<std::optional<size_t>> places;
  for (const Trait& trait : now) {
    std::vector<size_t>& own = unused[trait.digest];
    places.push_back(own.empty() ? std::nullopt : std::optional(own.back()));
    if (own.size() > 1) own.pop_back();
  }
  return places;
}

Traits calls_of(std::span<const AggregateIdentity> aggregates) {
  Traits calls(aggregates.size());
  std::ranges::transform(aggregates, calls.begin(), &AggregateIdentity::call);
  return calls;
}

}  // namespace windrow
