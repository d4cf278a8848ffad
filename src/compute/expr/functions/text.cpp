#include "base/text.h"

#include <fmt/core.h>
#include <boost/uuid/detail/md5.hpp>

#include "base/utf8.h"
#include "compute/expr/row_function.h"

namespace windrow {
namespace {

template <LetterCase Wanted>
Value change_case(RowArguments& arguments) {
  std::string& result = arguments.scratch();
  append_in_case(result, arguments.text(0), Wanted);
  return arguments.new_text(result);
}

Value nfc_normalize(RowArguments& arguments) {
  return arguments.new_text(nfc_normalized(arguments.text(0)));
}

/// Boost's is in headers, so that the shared library need not load OpenSSL.
Value md5_digest(RowArguments& arguments) {
  boost::uuids::detail::md5 hash;
  hash.process_bytes(arguments.text(0).data(), arguments.text(0).size());
  boost::uuids::detail::md5::digest_type digest;
  hash.get_digest(digest);
  std::string& text = arguments.scratch();
  for (const auto word : digest)
    fmt::format_to(std::back_inserter(text), "{:0{}x}", word, 2 * sizeof word);
  return arguments.new_text(text);
}

Value length(RowArguments& arguments) { return Value::of_int(count_characters(arguments.text(0))); }

template <bool Left, bool Right>
Value trim_ends(RowArguments& arguments) {
  std::string_view text = arguments.text(0);
  const std::string_view unwanted = arguments.size() > 1 ? arguments.text(1) : " \t\r\n\u00A0";
  const auto is_unwanted = [&](std::string_view character) {
    return !character.empty() && unwanted.find(character) != std::string_view::npos;
  };
  while (Left && is_unwanted(first_characters(text, 1))) text = skip_characters(text, 1);
  while (Right && is_unwanted(last_character(text)))
    text.remove_suffix(last_character(text).size());
  return Value::of_text(text);
}

Value substring(RowArguments& arguments) {
  const std::string_view text = arguments.text(0);
  const int64_t start = arguments.whole(1);
  const int64_t before = start < 0 ? count_characters(text) + start : start - 1;
  const std::string_view rest = skip_characters(text, before);
  if (arguments.size() == 2) return Value::of_text(rest);
  if (arguments.whole(2) < 0) {
    return arguments.fault(
        fmt::format("the length {} is negative; use greatest(length, 0)", arguments.whole(2)));
  }
  // Positions before the text use up some of the length.
  return Value::of_text(first_characters(rest, arguments.whole(2) + std::min<int64_t>(before, 0)));
}

Value left_part(RowArguments& arguments) {
  const std::string_view text = arguments.text(0);
  const int64_t count = arguments.whole(1);
  return Value::of_text(first_characters(text, count < 0 ? count_characters(text) + count : count));
}

Value right_part(RowArguments& arguments) {
  const std::string_view text = arguments.text(0);
  const int64_t count = std::max(arguments.whole(1), -INT64_MAX);
  return Value::of_text(skip_characters(text, count < 0 ? -count : count_characters(text) - count));
}

Value replace_all(RowArguments& arguments) {
  std::string_view text = arguments.text(0);
  const std::string_view from = arguments.text(1);
  size_t found = text.find(from);
  if (from.empty() || found == std::string_view::npos) return arguments[0];
  std::string& result = arguments.scratch();
  for (; found != std::string_view::npos; found = text.find(from)) {
    result.append(text.substr(0, found)).append(arguments.text(2));
    text.remove_prefix(found + from.size());
  }
  return arguments.new_text(result.append(text));
}

Value split_part(RowArguments& arguments) {
  std::string_view text = arguments.text(0);
  const std::string_view separator = arguments.text(1);
  const auto next_separator = [&](size_t from) {
    return separator.empty() ? std::string_view::npos : text.find(separator, from);
  };
  int64_t position = arguments.whole(2);
  if (position == 0) return arguments.fault("there is no part 0; the first is 1, and the last -1");
  if (position < 0) {
    position += 2;
    for (size_t at = next_separator(0); at != std::string_view::npos;
         at = next_separator(at + separator.size())) {
      ++position;
    }
  }
  for (; position > 1 && next_separator(0) != std::string_view::npos; --position) {
    text.remove_prefix(next_separator(0) + separator.size());
  }
  return Value::of_text(text.substr(0, position == 1 ? next_separator(0) : 0));
}

/// Flink's form counts from 0, and gives null where there is no such part.
Value split_index(RowArguments& arguments) {
  const std::string_view text = arguments.text(0);
  const std::string_view separator = arguments.text(1);
  if (text.empty() || arguments.whole(2) < 0) return Value::null();
  size_t start = 0;
  for (int64_t left = arguments.whole(2);; --left) {
    size_t end =
        separator.size() == 1 ? text.find(separator[0], start) : text.find(separator, start);
    if (separator.empty()) end = std::string_view::npos;
    if (left == 0) return Value::of_text(text.substr(start, end - start));
    if (end == std::string_view::npos) return Value::null();
    start = end + separator.size();
  }
}

Value concatenate(RowArguments& arguments) {
  std::string& result = arguments.scratch();
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].is_null()) result += arguments.text(i);
  }
  return arguments.new_text(result);
}

Value concatenate_with(RowArguments& arguments) {
  if (arguments[0].is_null()) return arguments[0];
  std::string& result = arguments.scratch();
  std::string_view separator;
  for (size_t i = 1; i < arguments.size(); ++i) {
    if (arguments[i].is_null()) continue;
    result.append(std::exchange(separator, arguments.text(0))).append(arguments.text(i));
  }
  return arguments.new_text(result);
}

template <Function::Kernel Join>
NodePtr build_concat(const Call& call) {
  Nodes parts;
  for (const Expr& part : call.expr.arguments) {
    parts.push_back(call.compiler.compile_as(part, RequiredType::kVerbatim));
  }
  return row_function(call, std::move(parts), Join, Nulls::kArePassed);
}

template <bool Left>
Value pad(RowArguments& arguments) {
  constexpr int64_t kWidest = 10'000;
  const int64_t width = arguments.whole(1);
  if (width > kWidest) {
    return arguments.fault(fmt::format("cannot pad to {}; the most is {}",
                                       count_of(width, "character"),
                                       count_of(kWidest, "character")));
  }
  const std::string_view text = first_characters(arguments.text(0), width);
  const std::string_view filler = arguments.size() > 2 ? arguments.text(2) : " ";
  if (filler.empty()) return Value::of_text(text);

  std::string& result = arguments.scratch();
  if (!Left) result += text;
  for (int64_t missing = width - count_characters(text); missing > 0;
       missing -= count_characters(filler)) {
    result += first_characters(filler, missing);
  }
  if (Left) result += text;
  return arguments.new_text(result);
}

Value position_of(RowArguments& arguments) {
  const std::string_view text = arguments.text(0);
  const size_t found = text.find(arguments.text(1));
  return Value::of_int(
      found == std::string_view::npos ? 0 : 1 + count_characters(text.substr(0, found)));
}

Value contains(RowArguments& arguments) {
  return Value::of_bool(arguments.text(0).find(arguments.text(1)) != std::string_view::npos);
}

Value starts_with(RowArguments& arguments) {
  return Value::of_bool(arguments.text(0).starts_with(arguments.text(1)));
}

Value ends_with(RowArguments& arguments) {
  return Value::of_bool(arguments.text(0).ends_with(arguments.text(1)));
}

using enum RequiredType;

constexpr Function kTextFunctions[] = {
    {"||", "x, y", TypeId::kText, concatenate, {kVerbatim, kVerbatim}},
    {"concat", "x, ...", TypeId::kText, build_concat<concatenate>},
    {"concat_ws", "separator, x, ...", TypeId::kText, build_concat<concatenate_with>},
    {"lower", "text", TypeId::kText, change_case<LetterCase::kLower>, {kVerbatim}},
    {"upper", "text", TypeId::kText, change_case<LetterCase::kUpper>, {kVerbatim}},
    {"nfc_normalize", "text", TypeId::kText, nfc_normalize, {kVerbatim}},
    {"md5", "text", TypeId::kText, md5_digest, {kVerbatim}},
    {"length", "text", TypeId::kInteger, length, {kVerbatim}},
    {"trim", "text[, characters]", TypeId::kText, trim_ends<true, true>, {kVerbatim, kVerbatim}},
    {"ltrim", "text[, characters]", TypeId::kText, trim_ends<true, false>, {kVerbatim, kVerbatim}},
    {"rtrim", "text[, characters]", TypeId::kText, trim_ends<false, true>, {kVerbatim, kVerbatim}},
    {"substr", "text, start[, length]", TypeId::kText, substring, {kVerbatim, kWhole, kWhole}},
    {"left", "text, count", TypeId::kText, left_part, {kVerbatim, kWhole}},
    {"right", "text, count", TypeId::kText, right_part, {kVerbatim, kWhole}},
    {"replace", "text, from, to", TypeId::kText, replace_all, {kVerbatim, kVerbatim, kVerbatim}},
    {"split_part",
     "text, separator, position",
     TypeId::kText,
     split_part,
     {kVerbatim, kVerbatim, kWhole}},
    {"split_index",
     "text, separator, index",
     TypeId::kText,
     split_index,
     {kVerbatim, kVerbatim, kWhole}},
    {"lpad", "text, width[, filler]", TypeId::kText, pad<true>, {kVerbatim, kWhole, kVerbatim}},
    {"rpad", "text, width[, filler]", TypeId::kText, pad<false>, {kVerbatim, kWhole, kVerbatim}},
    {"strpos", "text, part", TypeId::kInteger, position_of, {kVerbatim, kVerbatim}},
    {"contains", "text, part", TypeId::kBoolean, contains, {kVerbatim, kVerbatim}},
    {"starts_with", "text, part", TypeId::kBoolean, starts_with, {kVerbatim, kVerbatim}},
    {"ends_with", "text, part", TypeId::kBoolean, ends_with, {kVerbatim, kVerbatim}},
};

}  // namespace

std::span<const Function> text_functions() { return kTextFunctions; }

}  // namespace windrow
