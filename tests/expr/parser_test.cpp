#include <gmock/gmock.h>

#include "base/error.h"
#include "compute/expr/syntax.h"

namespace windrow {
namespace {

using testing::HasSubstr;

/// The tree in prefix form, with fields in angle brackets.
std::string show(const Expr& expr) {
  if (expr.form == Expr::Form::kField) return "<" + to_string(expr.field) + ">";
  if (expr.form == Expr::Form::kLiteral) return std::string(expr.place.text());
  std::string text = "(" + expr.function;
  for (const Expr& argument : expr.arguments) text += " " + show(argument);
  return text + ")";
}

Expr parse(std::string_view text) { return parse_expression(text, "--where"); }
std::string tree(std::string_view text) { return show(parse(text)); }

std::string parse_refusal(std::string_view text, size_t max_depth = kDefaultMaxExpressionDepth) {
  try {
    parse_named_list(text, "--let", max_depth);
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

std::string repeated(std::string_view piece, size_t times) {
  std::string text;
  while (times-- > 0) text += piece;
  return text;
}

TEST(Parser, ReadsLiterals) {
  EXPECT_EQ(parse("'it''s'").literal, Expr::Literal("it's"));
  EXPECT_EQ(parse("42").literal, Expr::Literal(int64_t{42}));
  EXPECT_EQ(parse("-9223372036854775808").literal, Expr::Literal(INT64_MIN));
  EXPECT_EQ(parse(".5").literal, Expr::Literal(Decimal{500, 3}));
  EXPECT_EQ(parse("25e-2").literal, Expr::Literal(Decimal{250, 3}));
  EXPECT_EQ(parse("1e30").literal, Expr::Literal(1e30));
  EXPECT_EQ(parse("TRUE").literal, Expr::Literal(true));
  EXPECT_EQ(tree("Null"), "Null");
}

TEST(Parser, ReadsFields) {
  EXPECT_EQ(parse("a.b[0]['c d']").field, (FieldPath{"a", "b", size_t{0}, "c d"}));
  EXPECT_EQ(parse(R"("Task Info"."a""b")").field, (FieldPath{"Task Info", "a\"b"}));
  EXPECT_EQ(tree("größe + @timestamp"), "(+ <größe> <@timestamp>)");
}

TEST(Parser, TakesKeywordsAsNamesWhereTheyCanBeNothingElse) {
  EXPECT_EQ(tree("sum(end) - max(time)"), "(- (sum <end>) (max <time>))");
  EXPECT_EQ(tree("case when end > in then end else date end"),
            "(case (> <end> <in>) <end> <date>)");
  EXPECT_EQ(tree("case in (1) and count(distinct) > not"),
            "(and (in <case> 1) (> (count <distinct>) <not>))");
}

TEST(Parser, FollowsSqlPrecedence) {
  EXPECT_EQ(tree("a - b - c * -d % 2"), "(- (- <a> <b>) (% (* <c> (unary - <d>)) 2))");
  EXPECT_EQ(tree("a OR b AND NOT c == 1 or d"), "(or <a> (and <b> (not (= <c> 1))) <d>)");
  EXPECT_EQ(tree("a || b + 1 <> c is not null"), "(not (is null (!= (|| <a> (+ <b> 1)) <c>)))");
  EXPECT_EQ(tree("a not between 1 and 2 and b"), "(and (not (between <a> 1 2)) <b>)");
  EXPECT_EQ(tree("-a::int * (b - 1)"), "(* (unary - (int <a>)) (- <b> 1))");
}

TEST(Parser, TurnsSpecialFormsIntoCalls) {
  EXPECT_EQ(tree("COUNT(*) + count(DISTINCT x)"), "(+ (count) (count_distinct <x>))");
  EXPECT_EQ(tree("case a when 1 then 2 end"), "(case of <a> 1 2)");
  EXPECT_EQ(tree("try_cast(cast(a as varchar) as double precision)"), "(try_float (text <a>))");
  EXPECT_EQ(tree("a not ilike 'x' escape '!'"), "(not (ilike <a> 'x' '!'))");
  EXPECT_EQ(tree("extract(hour from timestamp 't' + interval '1h')"),
            "(hour (+ (time 't') (interval '1h')))");
}

TEST(Parser, ReadsTheFormsOfFlinkAndDuckDb) {
  EXPECT_EQ(tree("`a b` is not distinct from 1"), "(not (is distinct from <a b> 1))");
  EXPECT_EQ(tree("sum(v) FILTER (WHERE ok)"), "(sum (if <ok> <v>))");
  EXPECT_EQ(tree("max_by(a, b) filter (where ok)"), "(max_by <a> (if <ok> <b>))");
  EXPECT_EQ(tree("count(*) filter (where ok)"), "(count_if <ok>)");
  EXPECT_EQ(parse_named_list("sum(v) as total", "--agg")[0].name, "total");
}

TEST(Parser, ReadsNamedLists) {
  const auto list = parse_named_list(R"(n=count(), (a + b) * f(c, d), "Is Big" = v = 1)", "--agg");
  ASSERT_EQ(list.size(), 3);
  EXPECT_EQ(list[0].name, "n");
  EXPECT_EQ(list[0].expr.place.text(), "count()");
  EXPECT_EQ(list[1].name, "");
  EXPECT_EQ(list[1].expr.place.text(), "(a + b) * f(c, d)");
  EXPECT_EQ(list[2].name, "Is Big");
  EXPECT_EQ(show(list[2].expr), "(= <v> 1)");
}

TEST(Parser, PointsAtMistakes) {
  EXPECT_EQ(parse_refusal("x=a + * b"),
            "--let: expected a column, a value or a function, but found '*'\n"
            "  x=a + * b\n"
            "        ^");
  EXPECT_THAT(parse_refusal(""), HasSubstr("the text ends here"));
  EXPECT_THAT(parse_refusal("a,"), HasSubstr("the text ends here"));
  EXPECT_THAT(parse_refusal("sum(Unit Price)"), HasSubstr("a name with spaces"));
  EXPECT_THAT(parse_refusal("'open"), HasSubstr("never closed"));
  EXPECT_THAT(parse_refusal("a && b"), HasSubstr("write 'and'"));
  EXPECT_THAT(parse_refusal("a > ‘b’"), HasSubstr("curly quote"));
  EXPECT_THAT(parse_refusal("1 < a < 3"), HasSubstr("do not chain"));
  EXPECT_THAT(parse_refusal("t + 5m"), HasSubstr("interval '5m'"));
  EXPECT_THAT(parse_refusal("a[-1]"), HasSubstr("from 0 up"));
  EXPECT_THAT(parse_refusal("a::blob"), HasSubstr("expected a type"));
  EXPECT_THAT(parse_refusal("sum(distinct a)"), HasSubstr("only count"));
  EXPECT_THAT(parse_refusal("case when a then b"), HasSubstr("'end' to close"));
}

TEST(Parser, LimitsTheDepthOfTheTree) {
  EXPECT_EQ(parse_refusal("a + b + c", 3), "accepted");
  EXPECT_THAT(parse_refusal("a + b + c + d", 3), HasSubstr("raise --max-expression-depth"));
  EXPECT_EQ(parse_refusal("a" + repeated(" or a", 1000), 3), "accepted");
  for (const std::string_view piece : {"(", "- ", "not ", "f(", "a+", "case when "}) {
    EXPECT_THAT(parse_refusal(repeated(piece, 20'000) + "a"), HasSubstr("200 levels")) << piece;
    EXPECT_THAT(parse_refusal(repeated(piece, 20'000) + "a", SIZE_MAX),
                HasSubstr("goes no higher"));
  }
  EXPECT_THAT(parse_refusal("a" + repeated("::int", 300)), HasSubstr("200 levels"));
}

}  // namespace
}  // namespace windrow
