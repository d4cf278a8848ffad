#include <gtest/gtest.h>

#include "base/error.h"
#include "base/option_ids.h"
#include "exec/identity/identity.h"

namespace windrow {
namespace {

std::string in_brackets(const Mention& mention) {
  return fmt::format("<{}{}{}>", mention.option.name(), mention.is_label ? " as a label" : "",
                     mention.value ? "=" + std::string(*mention.value) : "");
}

TEST(Phrase, KeepsItsOptionsWithinOtherPhrases) {
  const Phrase cure("raise {} or give {}", opt::kDelay, opt::kTop.with_quoted("3 by n"));
  const Phrase whole = Phrase("{1}; {0}; {0}", cure, std::string(600, 'x')) + "!";
  EXPECT_EQ(cure.text(), "raise --delay or give --top '3 by n'");
  EXPECT_EQ(cure.worded(nullptr), cure.text());
  EXPECT_EQ(whole.worded(in_brackets), fmt::format("{0}; {1}; {1}!", std::string(600, 'x'),
                                                   "raise <delay> or give <top=3 by n>"));
}

TEST(Phrase, LeavesTextThatLooksLikeAFlag) {
  EXPECT_EQ(Phrase("{} in {}", "--delay {}", opt::kBy).worded(in_brackets), "--delay {} in <by>");
}

TEST(Error, HoldsItsPlaceApartFromItsCause) {
  const UsageError inner(At{opt::kTz}, "it needs {}", opt::kOnError.with("skip"));
  EXPECT_STREQ(inner.what(), "--tz: it needs --on-error skip");
  EXPECT_EQ(inner.cause().text(), "it needs --on-error skip");
  const RunError outer(At{"a.csv, line 2"}, "{}", inner.message());
  EXPECT_EQ(outer.place().text(), "a.csv, line 2");
  EXPECT_EQ(outer.message().worded(in_brackets),
            "a.csv, line 2: <tz as a label>: it needs <on-error=skip>");
}

TEST(Traits, NameTheOptionThatDiffers) {
  const Trait a = Trait::of(opt::kBy, "a");
  EXPECT_EQ(differences({a, Trait::of(opt::kBy, "b")}, {a}).at(0).phrase.worded(in_brackets),
            "it had <by=a> and <by=b>, and this has <by=a>");
}

}  // namespace
}  // namespace windrow
