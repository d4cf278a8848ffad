#include "time/zone.h"

#include <cctz/time_zone.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "time/clock_text.h"
#include "time/text_cursor.h"

namespace windrow {

/// Every jump in the range of an Instant, listed once so that a look-up is one binary search.
struct Zone::Rules {
  Rules(std::string_view zone_name, const cctz::time_zone& zone);

  std::string name;
  std::vector<Nanos> offsets;  ///< Before each jump, and after the last.
  std::vector<Instant> jumps;
  std::vector<LocalTime> local_jumps;  ///< The first reading that is given the new offset.
};

namespace {

/// Rules out paths, and the prefixes by which cctz reads other files.
bool is_spelled_like_a_zone(std::string_view name) {
  return !name.empty() && TextCursor::is_letter(name.front()) &&
         std::ranges::all_of(name, [](char c) {
           return TextCursor::is_letter(c) || is_digit(c) || c == '/' || c == '_' || c == '-' ||
                  c == '+';
         });
}

std::vector<std::string> installed_zone_names() {
  namespace fs = std::filesystem;
  const char* chosen = std::getenv("TZDIR");
  const fs::path folder = chosen != nullptr && *chosen != '\0' ? chosen : "/usr/share/zoneinfo";
  std::vector<std::string> names;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::string name = entry->path().lexically_relative(folder).string();
    // Beside the zones lie tables and variants, all in lower case.
    std::error_code ignored;
    if (name.front() <= 'Z' && entry->is_regular_file(ignored)) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

std::string cure_for_unknown(std::string_view name) {
  const std::vector<std::string> names = installed_zone_names();
  if (names.empty()) return "install the zone database (tzdata), or give an offset such as +05:30";

  std::string wanted = ascii_lower(name);
  std::ranges::replace(wanted, ' ', '_');
  if (wanted.starts_with("utc") || wanted.starts_with("gmt")) {
    if (parse_utc_offset(name.substr(3)))
      return fmt::format("did you mean {}?", quote(name.substr(3)));
  }
  for (const std::string& known : names) {
    if (("/" + ascii_lower(known)).ends_with("/" + wanted)) {
      return fmt::format("did you mean {}?", quote(known));
    }
  }
  // Abbreviations are all near each other, so the nearest would be a misleading guess.
  constexpr size_t kLongestAbbreviation = 5;
  if (name.size() > kLongestAbbreviation) {
    std::string nearest = suggest(name, names, "zones");
    if (nearest.ends_with('?')) return nearest;
  }
  return "give a name such as Europe/Berlin, an offset such as +05:30, UTC or local";
}

cctz::time_zone load_local(std::string_view place) {
  const cctz::time_zone zone = cctz::local_time_zone();
  const char* variable = std::getenv("TZ");
  const std::string_view setting = variable != nullptr ? variable : "";
  // cctz answers with UTC for a setting that it cannot load.
  if (zone == cctz::utc_time_zone() && !setting.empty() && !setting.starts_with(':') &&
      setting != "UTC" && setting != "UTC0") {
    throw UsageError("{}: the local zone, TZ={}, is unknown; give a name such as Europe/Berlin",
                     place, quote(setting));
  }
  return zone;
}

cctz::time_zone load(std::string_view name, std::string_view place) {
  if (equal_ignoring_case(name, "UTC") || name == "Z") return cctz::utc_time_zone();
  if (equal_ignoring_case(name, "local")) return load_local(place);
  if (const std::optional<Nanos> offset = parse_utc_offset(name)) {
    return cctz::fixed_time_zone(cctz::seconds(*offset / kSecond));
  }
  cctz::time_zone zone;
  if (is_spelled_like_a_zone(name) && cctz::load_time_zone(std::string(name), &zone)) return zone;
  throw UsageError("{}: {} is not a time zone; {}", place, quote(name), cure_for_unknown(name));
}

/// The stretch between the neighbouring `cuts` that holds `time`, and the offset there.
Zone::Period stretch_at(const std::vector<int64_t>& cuts, const std::vector<Nanos>& offsets,
                        int64_t time) {
  const size_t passed = std::ranges::upper_bound(cuts, time) - cuts.begin();
  return {{passed > 0 ? cuts[passed - 1] : kBeforeTime,
           passed < cuts.size() ? cuts[passed] : kAfterTime},
          offsets[passed]};
}

}  // namespace

Zone::Rules::Rules(std::string_view zone_name, const cctz::time_zone& zone) : name(zone_name) {
  const auto at = [](int64_t second) {
    return cctz::time_point<cctz::seconds>(cctz::seconds(second));
  };
  int64_t second = kBeforeTime / kSecond;
  offsets.push_back(zone.lookup(at(second)).offset * kSecond);
  for (cctz::time_zone::civil_transition next; zone.next_transition(at(second), &next);) {
    const Nanos before = offsets.back();
    second = (next.from - cctz::civil_second()) - before / kSecond;
    if (second >= kAfterTime / kSecond) break;
    const Nanos after = zone.lookup(at(second)).offset * kSecond;
    if (after == before) continue;
    offsets.push_back(after);
    jumps.push_back(second * kSecond);
    local_jumps.push_back(shift(jumps.back(), std::max(before, after)));
  }
}

Zone Zone::named(std::string_view name, std::string_view place) {
  auto rules = std::make_shared<const Rules>(name, load(name, place));
  Zone zone;
  if (!rules->jumps.empty() || rules->offsets.front() != 0) zone.rules_ = std::move(rules);
  return zone;
}

std::string Zone::name() const { return is_utc() ? "UTC" : rules_->name; }

Zone::Period Zone::period_at(Instant time) const {
  if (is_utc()) return {{kBeforeTime, kAfterTime}, 0};
  return stretch_at(rules_->jumps, rules_->offsets, time);
}

Zone::Readings Zone::readings_at(LocalTime local) const {
  if (is_utc()) return {kBeforeTime, kAfterTime, 0};
  const Period stretch = stretch_at(rules_->local_jumps, rules_->offsets, local);
  return {stretch.during.start, stretch.during.end, stretch.offset};
}

}  // namespace windrow
