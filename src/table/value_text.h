#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "table/value.h"
#include "time/time_writer.h"

namespace windrow {

/// As a CSV cell shows the value, before quoting. Null is empty, and a list is JSON.
void append_text(std::string& out, const Value& value, TimeWriter& times);

/// JSON has no infinity or NaN, so those become null.
void append_json(std::string& out, const Value& value, TimeWriter& times);
void append_json_string(std::string& out, std::string_view text);

/// The same as a string, with times in RFC 3339 and UTC.
std::string to_text(const Value& value);

/// The value's text in quotes, for a message.
std::string quote(const Value& value);

/// `NA`, `N/A`, `null` and the like: null where a number or a time is expected.
bool means_null(std::string_view text);

/// `true`, `yes`, `t`, `y`, `1` and their opposites, in any case.
std::optional<bool> parse_bool(std::string_view text);

}  // namespace windrow
