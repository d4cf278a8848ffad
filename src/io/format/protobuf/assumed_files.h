#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace windrow::protobuf {

constexpr std::string_view kDecimalFile = "confluent/type/decimal.proto";

/// Returns the text of an import that Confluent's serializers take for granted, as they do
/// Protobuf's own. They register no references for these.
std::optional<std::string> assumed_file(std::string_view path);

}  // namespace windrow::protobuf
