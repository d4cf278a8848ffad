#include "io/format/protobuf/assumed_files.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"

namespace windrow::protobuf {
namespace {

/// Numbers the items of a list with commas, from `first` on.
std::string numbered(std::string_view items, int first = 1) {
  std::string text;
  for (const std::string_view item : split(items, ','))
    text += fmt::format("{} = {}; ", item, first++);
  return text;
}

std::string message_text(std::string_view name, std::string_view fields,
                         std::string_view more = "") {
  return fmt::format("message {} {{ {}{} }}", name, numbered(fields), more);
}

std::string enum_text(std::string_view name, std::string_view symbols) {
  return fmt::format("enum {} {{ {} }}", name, numbered(symbols, 0));
}

std::string importing(std::string_view name) {
  return fmt::format(R"(import "google/protobuf/{}.proto"; )", name);
}

}  // namespace

std::optional<std::string> assumed_file(std::string_view path) {
  const std::pair<std::string_view, std::string> files[] = {
      {kDecimalFile, message_text("Decimal", "bytes value, uint32 precision, int32 scale")},
      {"confluent/type/variant.proto", message_text("Variant", "bytes metadata, bytes value")},
      {"google/type/calendar_period.proto",
       enum_text("CalendarPeriod",
                 "CALENDAR_PERIOD_UNSPECIFIED, DAY, WEEK, FORTNIGHT, MONTH, QUARTER, HALF, YEAR")},
      {"google/type/color.proto",
       importing("wrappers") +
           message_text("Color",
                        "float red, float green, float blue, google.protobuf.FloatValue alpha")},
      {"google/type/date.proto", message_text("Date", "int32 year, int32 month, int32 day")},
      {"google/type/datetime.proto",
       importing("duration") +
           message_text("DateTime",
                        "int32 year, int32 month, int32 day, int32 hours, int32 minutes, int32 "
                        "seconds, int32 nanos",
                        "google.protobuf.Duration utc_offset = 8; TimeZone time_zone = 9;") +
           message_text("TimeZone", "string id, string version")},
      {"google/type/dayofweek.proto", enum_text("DayOfWeek",
                                                "DAY_OF_WEEK_UNSPECIFIED, MONDAY, TUESDAY, "
                                                "WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY")},
      {"google/type/decimal.proto", message_text("Decimal", "string value")},
      {"google/type/expr.proto",
       message_text("Expr",
                    "string expression, string title, string description, string location")},
      {"google/type/fraction.proto",
       message_text("Fraction", "int64 numerator, int64 denominator")},
      {"google/type/interval.proto",
       importing("timestamp") +
           message_text(
               "Interval",
               "google.protobuf.Timestamp start_time, google.protobuf.Timestamp end_time")},
      {"google/type/latlng.proto", message_text("LatLng", "double latitude, double longitude")},
      {"google/type/money.proto",
       message_text("Money", "string currency_code, int64 units, int32 nanos")},
      {"google/type/month.proto",
       enum_text("Month",
                 "MONTH_UNSPECIFIED, JANUARY, FEBRUARY, MARCH, APRIL, MAY, JUNE, JULY, AUGUST, "
                 "SEPTEMBER, OCTOBER, NOVEMBER, DECEMBER")},
      {"google/type/phone_number.proto",
       message_text("PhoneNumber",
                    "optional string e164_number, ShortCode short_code, string extension",
                    message_text("ShortCode", "string region_code, string number"))},
      {"google/type/postal_address.proto",
       message_text(
           "PostalAddress",
           "int32 revision, string region_code, string language_code, string postal_code, string "
           "sorting_code, string administrative_area, string locality, string sublocality, "
           "repeated string address_lines, repeated string recipients, string organization")},
      {"google/type/quaternion.proto",
       message_text("Quaternion", "double x, double y, double z, double w")},
      {"google/type/timeofday.proto",
       message_text("TimeOfDay", "int32 hours, int32 minutes, int32 seconds, int32 nanos")},
  };
  for (const auto& [known, text] : files) {
    if (known != path) continue;
    return fmt::format(R"(syntax = "proto3"; package {}.type; {})", path.substr(0, path.find('/')),
                       text);
  }
  return std::nullopt;
}

}  // namespace windrow::protobuf
