#include "base/secrets.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include <boost/algorithm/string/replace.hpp>

#include "base/error.h"
#include "base/text.h"

namespace windrow {
namespace {

constexpr std::string_view kVariableStart = "${";
constexpr std::string_view kFileVariable = "file:";
constexpr std::string_view kMask = "***";

/// `inside` is what the braces hold.
std::string value_of_variable(std::string_view inside) {
  const size_t mark = inside.find(":-");
  const std::string name(inside.substr(0, mark));
  if (!is_made_of(name, "_") || inside.find(kVariableStart) != inside.npos) {
    throw UsageError(
        "a '${{' starts no variable; write ${{NAME}} or ${{NAME:-default}}, or $${{ for the text "
        "itself");
  }
  const char* value = std::getenv(name.c_str());
  if (mark != inside.npos && (value == nullptr || *value == '\0')) {
    return std::string(inside.substr(mark + 2));
  }
  if (value != nullptr) return value;
  throw UsageError("the environment has no variable {}; export it, or write ${{{}:-default}}",
                   quote(name), name);
}

std::string secret_in_file(const std::string& path) {
  constexpr size_t kLongest = size_t{64} << 10;
  std::ifstream file(path);
  std::string text(kLongest + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    throw UsageError("cannot read {}: {}; put the secret there", quote(path),
                     std::generic_category().message(errno));
  }
  text.resize(file.gcount());
  if (text.size() > kLongest || text.find('\0') != text.npos) {
    throw UsageError("{} is no secret, which is text of up to 64 KiB; name another file",
                     quote(path));
  }
  while (text.ends_with('\n') || text.ends_with('\r')) text.pop_back();
  return text;
}

/// Shorter text is often a piece of another word by chance.
constexpr size_t kShortestPart = 4;

void hide_as_word(std::string& text, std::string_view word) {
  const auto is_in_word = [&](size_t at) {
    return at < text.size() && is_made_of({&text[at], 1}, "");
  };
  for (size_t at = 0; (at = text.find(word, at)) != text.npos; ++at) {
    if ((at > 0 && is_in_word(at - 1)) || is_in_word(at + word.size())) continue;
    text.replace(at, word.size(), kMask);
    at += kMask.size() - 1;
  }
}

template <class Lookup>
std::string with_variables_replaced(std::string_view text, Lookup value_of) {
  std::string result;
  for (size_t open = 0; (open = text.find(kVariableStart)) != text.npos;) {
    result += text.substr(0, open);
    const bool is_escaped = open > 0 && text[open - 1] == '$';
    text.remove_prefix(open + kVariableStart.size());
    if (is_escaped) {
      result += '{';
      continue;
    }
    const size_t close = text.find('}');
    result += value_of(close == text.npos ? "" : text.substr(0, close));
    text.remove_prefix(close + 1);
  }
  return result.append(text);
}

}  // namespace

std::string expand_variables(std::string_view text) {
  return with_variables_replaced(text, value_of_variable);
}

std::string escape_variables(std::string_view text) {
  return boost::replace_all_copy(std::string(text), kVariableStart, "$${");
}

bool is_one_variable(std::string_view text) {
  return text.starts_with(kVariableStart) && text.find('}') == text.size() - 1;
}

std::string Secrets::expand(std::string_view text, const Phrase& place) {
  try {
    return with_variables_replaced(text, [&](std::string_view inside) {
      std::string value = inside.starts_with(kFileVariable)
                              ? secret_in_file(std::string(inside.substr(kFileVariable.size())))
                              : value_of_variable(inside);
      keep(value);
      return value;
    });
  } catch (const UsageError& error) {
    throw UsageError(At{place}, "{}", error.message());
  }
}

void Secrets::keep(std::string_view secret) {
  if (secret.empty()) return;
  secrets_.emplace_back(secret);
  // The parts are secrets too, since a library may quote only the part that it cannot parse.
  for (size_t start = 0, end = 0; end != secret.npos; start = end + 1) {
    end = secret.find_first_of(" ,=\n", start);
    const std::string_view part = secret.substr(start, end - start);
    if (part.size() >= kShortestPart) secrets_.emplace_back(part);
  }
  std::ranges::sort(secrets_, std::greater(), &std::string::size);
}

std::string Secrets::hidden_in(std::string_view text) const {
  std::string shown(text);
  for (const std::string& secret : secrets_) {
    if (secret.size() < kShortestPart) {
      hide_as_word(shown, secret);
    } else {
      boost::replace_all(shown, secret, kMask);
    }
  }
  return printable(shown);
}

}  // namespace windrow
