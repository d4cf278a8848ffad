#include "io/format/avro/defaults.h"

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "io/format/avro/binary.h"

namespace windrow::avro {

std::optional<std::string> DefaultEncoder::encode(const Node& type, simdjson::dom::element json) {
  out_.clear();
  return append(type, json) ? std::optional(out_) : std::nullopt;
}

// Defaults can repeat each other, and unions try each branch, so a short schema can take any time.
void DefaultEncoder::charge(size_t work) {
  constexpr size_t kMostWork = size_t{16} << 20;
  work_ += work;
  if (work_ > kMostWork) throw RunError("its defaults are too large");
}

bool DefaultEncoder::append(const Node& type, simdjson::dom::element json) {
  charge(1);
  switch (type.id) {
    using enum Node::Id;
    case kNull: return json.is_null();
    case kBoolean:
      if (json.is_bool()) out_ += json.get_bool().value_unsafe() ? '\1' : '\0';
      return json.is_bool();
    case kInt:
    case kLong: {
      int64_t number = 0;
      if (json.get(number) != simdjson::SUCCESS) return false;
      append_long(out_, number);
      return type.id == kLong || number == static_cast<int32_t>(number);
    }
    case kFloat: return append_float<float>(json);
    case kDouble: return append_float<double>(json);
    case kRecord:
    case kMap: return json.is_object() && append_members(type, json.get_object().value_unsafe());
    case kArray: {
      simdjson::dom::array items;
      if (json.get(items) != simdjson::SUCCESS) return false;
      for (const simdjson::dom::element item : items) {
        append_long(out_, 1);
        if (!append(*type.children[0], item)) return false;
      }
      append_long(out_, 0);
      return true;
    }
    case kUnion:
      for (size_t branch = 0, size = out_.size(); branch < type.children.size(); ++branch) {
        append_long(out_, static_cast<int64_t>(branch));
        if (append(*type.children[branch], json)) return true;
        out_.resize(size);
      }
      return false;
    default: return json.is_string() && append_text(type, json.get_string().value_unsafe());
  }
}

template <class Float>
bool DefaultEncoder::append_float(simdjson::dom::element json) {
  // JSON has no number for NaN or an infinity, so Java's Avro writes those as strings.
  std::optional<double> number;
  if (json.is_string()) number = number_in<double>(json.get_string().value_unsafe());
  if (json.is_number()) number = json.get_double().value_unsafe();
  const auto narrow = static_cast<Float>(number.value_or(0));
  out_.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
  return number.has_value();
}

bool DefaultEncoder::append_text(const Node& type, std::string_view text) {
  charge(text.size());
  if (type.id == Node::Id::kEnum) {
    const std::optional<size_t> symbol = type.names.find_exact(text);
    if (symbol) append_long(out_, static_cast<int64_t>(*symbol));
    return symbol.has_value();
  }
  if (type.id == Node::Id::kString) {
    append_bytes(out_, text);
    return true;
  }
  // Each character up to U+00FF stands for one byte.
  std::string bytes;
  while (!text.empty()) {
    const Utf8Character next = first_character(text);
    if (next.code > 0xFF) return false;
    bytes += static_cast<char>(next.code);
    text.remove_prefix(next.bytes.size());
  }
  if (!type.size) append_long(out_, std::ssize(bytes));
  out_ += bytes;
  return type.size.value_or(bytes.size()) == bytes.size();
}

bool DefaultEncoder::append_members(const Node& type, simdjson::dom::object members) {
  if (type.id == Node::Id::kMap) {
    for (const simdjson::dom::key_value_pair member : members) {
      charge(member.key.size());
      append_long(out_, 1);
      append_bytes(out_, member.key);
      if (!append(*type.children[0], member.value)) return false;
    }
    append_long(out_, 0);
    return true;
  }
  for (size_t i = 0; i < type.fields.size(); ++i) {
    const std::optional<std::string>& own = type.fields[i].default_bytes;
    charge(1 + members.size());
    if (simdjson::dom::element given;
        members[type.names.names()[i]].get(given) == simdjson::SUCCESS) {
      if (!append(*type.children[i], given)) return false;
    } else {
      if (!own) return false;
      charge(own->size());
      out_ += *own;
    }
  }
  return true;
}

}  // namespace windrow::avro
