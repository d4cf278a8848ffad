#include <fmt/core.h>
#include <re2/re2.h>

#include "base/bytes.h"
#include "base/text.h"
#include "base/utf8.h"
#include "compute/expr/memo.h"
#include "compute/expr/row_function.h"

namespace windrow {
namespace {

using Regex = std::shared_ptr<const RE2>;

re2::StringPiece piece(std::string_view text) { return {text.data(), text.size()}; }

Regex compile_regex(const std::string& pattern, const Place& place) {
  auto regex = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!regex->ok()) {
    place.refuse(
        fmt::format("this pattern cannot be read ({}); use RE2's syntax, with a "
                    "backslash before a sign that stands for itself",
                    printable(regex->error())));
  }
  return regex;
}

Regex regex_argument(const Call& call) {
  return compile_regex(call.compiler.constant_text(call[1], "pattern"), call[1].place);
}

/// A node that gives `test(text)`, or null for null.
template <class Test>
NodePtr test_text(NodePtr text, Test test) {
  return map_values(std::move(text), [test = std::move(test)](const Value& value) {
    return value.is_null() ? value : Value::of_bool(test(value.as_text()));
  });
}

NodePtr test_regex(NodePtr text, Regex regex) {
  return memoized(std::move(text), [regex = std::move(regex)](const Value& value, Evaluation&) {
    return Value::of_bool(RE2::PartialMatch(piece(value.as_text()), *regex));
  });
}

/// Most prefixes fit a word, which is compared with no call and no branch on the outcome.
NodePtr test_prefix(NodePtr text, const std::string& prefix) {
  const size_t head_size = std::min<size_t>(prefix.size(), 8);
  const uint64_t head = load_up_to_8(prefix.data(), head_size);
  return test_text(std::move(text), [=](std::string_view value) {
    if (value.size() < prefix.size()) return false;
    const bool same_head = load_up_to_8(std::data(value), head_size) == head;
    return prefix.size() == head_size ? same_head : same_head && value.starts_with(prefix);
  });
}

std::string like_as_regex(std::string_view pattern, std::string_view escape, const Place& place) {
  std::string regex = "^";
  for (bool escaped = false; !pattern.empty(); pattern = skip_characters(pattern, 1)) {
    const std::string_view character = first_characters(pattern, 1);
    const bool is_plain = std::exchange(escaped, false);
    if (!is_plain && character == escape) {
      if (pattern == escape) place.refuse("the pattern ends in its escape character; double it");
      escaped = true;
    } else if (!is_plain && character == "%") {
      regex += "\\C*";  // Any bytes, so that text in a wrong encoding still matches.
    } else if (!is_plain && character == "_") {
      regex += "(?s:.)";
    } else {
      regex += RE2::QuoteMeta(piece(character));
    }
  }
  return regex + "$";
}

NodePtr build_like(const Call& call) {
  NodePtr text = call.compiler.compile_as(call[0], RequiredType::kVerbatim);
  const std::string pattern = call.compiler.constant_text(call[1], "pattern");
  const std::string escape = call.size() > 2 ? call.compiler.constant_text(call[2], "escape") : "";
  if (count_characters(escape) > 1) call[2].place.refuse("the escape must be one character");
  const bool ignores_case = call.function.name == "ilike";

  // 'a%', '%a' and '%a%' need no regular expression.
  const bool open_start = pattern.starts_with('%');
  const bool open_end = pattern.size() > 1 && pattern.ends_with('%');
  std::string core = pattern.substr(open_start ? 1 : 0);
  if (open_end) core.pop_back();
  if (ignores_case || !escape.empty() || core.find_first_of("%_") != std::string::npos ||
      (!open_start && !open_end)) {
    const std::string regex = like_as_regex(pattern, escape, call[1].place);
    return test_regex(std::move(text),
                      compile_regex(ignores_case ? "(?i)" + regex : regex, call[1].place));
  }
  if (!open_start) return test_prefix(std::move(text), core);
  return test_text(std::move(text), [=](std::string_view value) {
    return open_end ? value.find(core) != std::string_view::npos : value.ends_with(core);
  });
}

NodePtr build_matches(const Call& call) {
  NodePtr text = call.compiler.compile_as(call[0], RequiredType::kVerbatim);
  return test_regex(std::move(text), regex_argument(call));
}

NodePtr build_extract(const Call& call) {
  static constexpr int kLastGroup = 9;
  NodePtr text = call.compiler.compile_as(call[0], RequiredType::kVerbatim);
  const Regex regex = regex_argument(call);
  int group = 0;
  if (call.size() > 2) {
    const auto given = call.compiler.compile_as(call[2], RequiredType::kWhole)->constant();
    const int last = std::min(regex->NumberOfCapturingGroups(), kLastGroup);
    if (!given || given->is_null() || given->as_int() < 0 || given->as_int() > last) {
      call[2].place.refuse(fmt::format(
          "the group must be a fixed number from 0 to {}; parentheses in the pattern make groups",
          last));
    }
    group = static_cast<int>(given->as_int());
  }
  return memoized(std::move(text), [regex, group](const Value& value, Evaluation&) {
    const re2::StringPiece whole = piece(value.as_text());
    re2::StringPiece groups[kLastGroup + 1];
    if (!regex->Match(whole, 0, whole.size(), RE2::UNANCHORED, groups, group + 1) ||
        groups[group].data() == nullptr) {
      return Value::null();
    }
    return Value::of_text({groups[group].data(), groups[group].size()});
  });
}

NodePtr build_replace(const Call& call) {
  NodePtr text = call.compiler.compile_as(call[0], RequiredType::kVerbatim);
  const Regex regex = regex_argument(call);
  const std::string replacement = call.compiler.constant_text(call[2], "replacement");
  if (std::string error; !regex->CheckRewriteString(replacement, &error)) {
    call[2].place.refuse(
        "a backslash here must come before another one, or before the number of a group that the "
        "pattern has");
  }
  const bool everywhere = call.size() > 3;
  if (everywhere && call.compiler.constant_text(call[3], "flag") != "g") {
    call[3].place.refuse("the only flag is 'g'; to ignore case, begin the pattern with (?i)");
  }
  return memoized(std::move(text), [=](const Value& value, Evaluation& evaluation) {
    std::string result(value.as_text());
    const bool changed = everywhere ? RE2::GlobalReplace(&result, *regex, replacement) > 0
                                    : RE2::Replace(&result, *regex, replacement);
    return changed ? evaluation.keep(Value::of_text(result)) : value;
  });
}

constexpr Function kPatternFunctions[] = {
    {"like", "text, pattern[, escape]", TypeId::kBoolean, build_like},
    {"ilike", "text, pattern[, escape]", TypeId::kBoolean, build_like},
    {"regexp_matches", "text, pattern", TypeId::kBoolean, build_matches},
    {"regexp_extract", "text, pattern[, group]", TypeId::kText, build_extract},
    {"regexp_replace", "text, pattern, replacement[, 'g']", TypeId::kText, build_replace},
};

}  // namespace

std::span<const Function> pattern_functions() { return kPatternFunctions; }

}  // namespace windrow
