#include "numaflow/manifest_words.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "numaflow/manifest_fields.h"

namespace windrow {
namespace {

using FieldsByFlag = std::map<std::string_view, std::string>;

void name_flags_in(const ManifestField& mapping, const std::string& owner, FieldsByFlag& names) {
  for (const ManifestField& field : mapping.fields) {
    // Sources and sinks both have a `file`, and the flag of a window's length names its kind.
    const std::string path =
        (mapping.name == "file" ? owner + "." : "") + mapping.name + "." + field.name;
    const bool is_window = field.type == ManifestField::Type::kLength;
    if (!field.flag.empty()) names.emplace(field.flag, is_window ? "window." + mapping.name : path);
    if (!field.flag_if_false.empty()) names.emplace(field.flag_if_false, path + ": false");
    name_flags_in(field, mapping.name, names);
  }
}

bool is_in_word(std::string_view text, size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

}  // namespace

std::string manifest_words(std::string_view message) {
  FieldsByFlag names;
  name_flags_in(manifest_fields(), "", names);
  const std::string_view line = message.substr(0, message.find('\n'));
  std::string words;
  bool is_quoted = false;
  for (size_t at = 0; at < line.size();) {
    // An apostrophe within a word is no quote.
    if (line[at] == '\'' && !is_in_word(line, is_quoted ? at + 1 : at - 1)) is_quoted = !is_quoted;
    const std::string_view rest = line.substr(at);
    const std::string_view word =
        rest.substr(0, rest.find_first_not_of("-abcdefghijklmnopqrstuvwxyz"));
    const auto found = is_quoted ? names.end() : names.find(word);
    const size_t length = std::max<size_t>(word.size(), 1);
    words += found == names.end() ? rest.substr(0, length) : found->second;
    at += length;
  }
  return words.append(message.substr(line.size()));
}

}  // namespace windrow
