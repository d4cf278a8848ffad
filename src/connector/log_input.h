#pragma once

#include "connector/input.h"
#include "connector/record_log.h"

namespace windrow {

// The fields that a record has beside those in its value.
constexpr std::string_view kRecordTime = "_timestamp";
constexpr std::string_view kRecordKey = "_key";
constexpr std::string_view kRecordNumber = "_offset";

/// Reads each record's value as one JSON object.
std::shared_ptr<Input> make_log_input(std::shared_ptr<RecordLog> log);

}  // namespace windrow
