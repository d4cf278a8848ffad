#include "compute/expr/function.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compute/expr/bucket.h"
#include "compute/expr/row_function.h"
#include "compute/expr/zone_argument.h"

namespace windrow {
namespace {

constexpr std::array kFamilies = {arithmetic_functions, comparison_functions, logic_functions,
                                  choice_functions,     cast_functions,       math_functions,
                                  text_functions,       pattern_functions,    time_functions,
                                  time_text_functions,  mask_functions,       json_functions,
                                  list_functions,       random_functions,     bucket_functions};

/// Other names for functions, each with the function's own.
constexpr std::pair<std::string_view, std::string_view> kFunctionAliases[] = {
    {"array_contains", "list_contains"},
    {"ceiling", "ceil"},
    {"char_length", "length"},
    {"character_length", "length"},
    {"date_sub", "timestampdiff"},
    {"datediff", "date_diff"},
    {"datepart", "date_part"},
    {"datetrunc", "date_trunc"},
    {"dayofmonth", "day"},
    {"dow", "dayofweek"},
    {"doy", "dayofyear"},
    {"instr", "strpos"},
    {"json_extract_string", "json_value"},
    {"lcase", "lower"},
    {"mod", "%"},
    {"power", "pow"},
    {"regexp", "regexp_matches"},
    {"str_split", "split"},
    {"string_split", "split"},
    {"substring", "substr"},
    {"ucase", "upper"},
    {"weekofyear", "week"}};

size_t count_parameters(std::string_view list) {
  return list.empty() ? 0 : 1 + std::count(list.begin(), list.end(), ',');
}

}  // namespace

void Function::check_argument_count(const Expr& call) const {
  const size_t least = count_parameters(
      parameters.substr(0, std::min(parameters.find('['), parameters.find(", ..."))));
  const size_t most = parameters.ends_with("...") ? SIZE_MAX : count_parameters(parameters);
  const size_t given = call.arguments.size();
  if (given >= least && given <= most) return;
  call.place.refuse(fmt::format("{0} cannot take {1}; write {0}({2})", call.function,
                                count_of(given, "argument"), parameters));
}

bool Function::is_given_zone(const Expr& call) const {
  if (call.arguments.size() != count_parameters(parameters)) return false;
  return parameters.ends_with("[, zone]") || has_zone_from_rows(call);
}

NodePtr Call::operand(size_t i, RequiredType type) const {
  NodePtr node = compiler.compile_as(expr.arguments[i], type);
  return has_zone ? in_own_zone(std::move(node)) : std::move(node);
}

NodePtr Function::build(const Call& call) const {
  if (const Builder* builder = std::get_if<Builder>(&body)) return (*builder)(call);
  Nodes arguments;
  for (size_t i = 0; i < call.size(); ++i) {
    arguments.push_back(call.operand(i, requirements[i]));
  }
  return row_function(call, std::move(arguments), std::get<Kernel>(body));
}

const Function* find_function(std::string_view name) {
  for (const auto& [alias, own] : kFunctionAliases) {
    if (name == alias) name = own;
  }
  for (const auto family : kFamilies) {
    for (const Function& function : name.starts_with('$') ? internal_functions() : family()) {
      if (function.name == name) return &function;
    }
  }
  return nullptr;
}

void refuse_unknown_function(const Expr& call, std::vector<std::string> other_names) {
  // These are other tools' names for functions that windrow spells in another way.
  static constexpr std::pair<std::string_view, std::string_view> kGuesses[] = {
      {" fill ffill fill_forward forward_fill previous prev ", "locf(mean(x))"},
      {" linear interp interpolation ", "interpolate(mean(x))"},
      {" delta non_negative_difference counter_agg ", "increase(x)"},
      {" irate derivative non_negative_derivative ", "rate(x)"},
      {" twa time_weight time_weighted_avg time_weighted_average ", "time_weighted_mean(x)"},
      {" funnel windowfunnel ", "window_funnel(interval '1 hour', condition, ...)"},
      {" timezone convert_tz convert_timezone from_utc_timestamp ",
       "the zone last in a time function, as in hour(t, zone)"},
      {" time_bucket_gapfill ", "it as a key of SQL's GROUP BY, with an interval and a time"}};
  for (const auto& [guesses, spelling] : kGuesses) {
    if (guesses.find(" " + call.function + " ") == guesses.npos) continue;
    call.place.refuse(
        fmt::format("there is no function {} here; write {}", quote(call.function), spelling));
  }
  for (const auto family : kFamilies) {
    for (const Function& function : family()) other_names.emplace_back(function.name);
  }
  for (const auto& [alias, own] : kFunctionAliases) other_names.emplace_back(alias);
  std::string cure = suggest(call.function, other_names, "functions");
  // With nothing close, `suggest` lists a few dozen names, and there are too many for that to help.
  if (!cure.ends_with('?')) cure = "docs/expressions.md lists them all";
  call.place.refuse(fmt::format("there is no function {}; {}", quote(call.function), cure));
}

}  // namespace windrow
