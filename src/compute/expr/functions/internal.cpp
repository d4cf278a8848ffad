// The functions that front ends and the binder put into plans. No user can spell their names.

#include <simdjson.h>

#include <algorithm>

#include "compute/expr/json_items.h"
#include "compute/expr/message_keys.h"
#include "compute/expr/row_function.h"
#include "table/name_index.h"
#include "table/number_text.h"
#include "table/value_text.h"

namespace windrow {
namespace {

/// The members of an object or the items of an array, as JSON text. Empty for other JSON.
std::vector<std::pair<std::string, std::string>> json_parts(std::string_view text) {
  thread_local simdjson::ondemand::parser parser;
  const simdjson::padded_string padded(text);
  std::vector<std::pair<std::string, std::string>> parts;
  const auto add = [&](std::string_view name, std::string_view json) {
    std::string& compact = parts.emplace_back(name, std::string(json.size(), ' ')).second;
    size_t size = 0;
    if (simdjson::minify(json.data(), json.size(), compact.data(), size) == simdjson::SUCCESS)
      compact.resize(size);
  };
  const auto spelled = [](simdjson::ondemand::value value) -> std::string_view {
    return simdjson::to_json_string(value);
  };
  try {
    simdjson::ondemand::document document = parser.iterate(padded);
    if (document.type() == simdjson::ondemand::json_type::array) {
      for (simdjson::ondemand::value item : document.get_array()) add({}, spelled(item));
    } else {
      for (simdjson::ondemand::field member : document.get_object()) {
        const std::string_view name = member.unescaped_key();
        add(name, spelled(member.value()));
      }
    }
  } catch (const simdjson::simdjson_error&) {
    parts.clear();
  }
  return parts;
}

/// Decodes a JSON string. Returns nothing for other JSON.
std::optional<std::string> json_string(std::string_view json) {
  thread_local simdjson::dom::parser parser;
  std::string_view text;
  if (parser.parse(json.data(), json.size()).get(text) != simdjson::SUCCESS) return std::nullopt;
  return std::string(text);
}

Value value_of_json(const std::string& json, Arena& arena) {
  if (json == "null") return Value::null();
  if (json == "true" || json == "false") return Value::of_bool(json == "true");
  if (const auto text = json.starts_with('"') ? json_string(json) : std::nullopt)
    return Value::of_text(arena.copy(*text));
  const std::optional<Value> number = parse_number(json, arena);
  return number ? *number : Value::of_json(arena.copy(json));
}

/// The members of the first object and then the other members of the second. The third argument
/// says whether the second's value wins for a name that both have.
Value merged_objects(RowArguments& arguments) {
  auto members = json_parts(arguments.text(0));
  NameIndex names;
  for (const auto& member : members) names.add(member.first);
  for (auto& member : json_parts(arguments.text(1))) {
    if (const auto place = names.find_exact(member.first); !place) {
      members.push_back(std::move(member));
    } else if (arguments[2].is_true()) {
      members[*place] = std::move(member);
    }
  }
  std::string& text = arguments.scratch() = "{";
  for (const auto& [name, json] : members) {
    if (text.size() > 1) text += ',';
    append_json_string(text, name);
    text.append(":").append(json);
  }
  return arguments.evaluation().keep(Value::of_json(text += '}'));
}

/// One step of a path into a computed value: a member by its name, or an item by its position.
Value step_into(RowArguments& arguments) {
  const Value& whole = arguments[0];
  const bool is_position = arguments[1].kind() == Kind::kInt;
  const size_t position = is_position ? arguments.whole(1) : SIZE_MAX;
  if (whole.kind() == Kind::kList)
    return position < whole.as_list().size() ? whole.as_list()[position] : Value::null();
  if (whole.kind() != Kind::kJson || whole.as_text().starts_with('[') != is_position)
    return Value::null();
  const auto parts = json_parts(whole.as_text());
  const auto found =
      is_position ? parts.begin() + static_cast<ptrdiff_t>(std::min(position, parts.size()))
                  : std::ranges::find_if(
                        parts, [&](const auto& part) { return part.first == arguments.text(1); });
  return found == parts.end() ? Value::null()
                              : value_of_json(found->second, arguments.evaluation().arena());
}

NodePtr build_list(const Call& call) { return list_of_arguments(call, RequiredType::kVerbatim); }

Value has_tag(RowArguments& arguments) {
  return Value::of_bool(std::ranges::any_of(arguments[0].as_list(), [&](const Value& tag) {
    return !tag.is_null() && arguments.evaluation().text_of(tag) == arguments.text(1);
  }));
}

/// Joins the texts of a list as a message's keys. If the second argument is true, the first item
/// holds keys that are joined already.
Value message_key(RowArguments& arguments) {
  std::span<const Value> items = arguments[0].as_list();
  std::vector<std::string> keys;
  if (arguments[1].is_true()) {
    if (!items[0].is_null()) keys = split_keys(arguments.evaluation().text_of(items[0]));
    items = items.subspan(1);
  }
  for (const Value& item : items) keys.emplace_back(arguments.evaluation().text_of(item));
  const std::optional<std::string> joined = join_keys(keys);
  return joined ? arguments.new_text(*joined) : Value::null();
}

using enum RequiredType;

constexpr Function kInternalFunctions[] = {
    {"$merge", "a, b, b_wins", TypeId::kJson, merged_objects, {kVerbatim, kVerbatim, kBool}},
    {"$step", "x, step", TypeId::kMixed, step_into},
    {"$list", "[x, ...", TypeId::kMixed, build_list},
    {"$has_tag", "tags, tag", TypeId::kBoolean, has_tag, {kAny, kVerbatim}},
    {"$key", "list, is_joined", TypeId::kText, message_key, {kAny, kBool}},
};

}  // namespace

std::span<const Function> internal_functions() { return kInternalFunctions; }

Column json_items(std::string_view array, Arena& arena) {
  Column items;
  for (const auto& [name, json] : json_parts(array)) items.push_back(value_of_json(json, arena));
  return items;
}

std::optional<std::string> join_keys(std::span<const std::string> keys) {
  if (keys.empty()) return std::nullopt;
  if (keys.size() == 1 && !keys[0].starts_with('[')) return keys[0];
  std::string array;
  for (const std::string& key : keys) append_json_string(array += array.empty() ? '[' : ',', key);
  return array += ']';
}

std::vector<std::string> split_keys(std::string_view joined) {
  std::vector<std::string> keys;
  if (joined.starts_with('[')) {
    for (const auto& [name, json] : json_parts(joined))
      keys.push_back(json_string(json).value_or(json));
  }
  if (keys.empty()) keys.emplace_back(joined);
  return keys;
}

}  // namespace windrow
