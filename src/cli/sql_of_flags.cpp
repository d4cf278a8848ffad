#include "cli/sql_of_flags.h"

#include <fmt/format.h>

#include <ranges>

#include "base/text.h"
#include "cli/lookup_flags.h"
#include "cli/print_text.h"
#include "cli/settings.h"
#include "exec/column_names.h"
#include "front/sql/expressions.h"
#include "front/sql/syntax.h"
#include "plan/rules.h"

namespace windrow {
namespace {

std::string sql_text(std::string_view text) {
  return "'" + with_replaced(text, {{"'", "''"}}) + "'";
}

/// A name, in quotes unless the parser reads it as that name without them.
std::string sql_name(const std::string& name) {
  try {
    const sql::Script script =
        sql::parse_script(fmt::format("SELECT {0}, {0} FROM t GROUP BY {0}, 1", name), {}, 10);
    const sql::Query& query = *std::get<sql::Output>(script.statements.at(0)).query;
    const auto* expr = std::get_if<Expr>(&std::get<sql::Select>(query.terms[0].what).items[0].what);
    if (is_made_of(name, "_") && expr != nullptr && expr->field == FieldPath{name}) return name;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // It is a keyword, or no word at all.
  }
  return '"' + with_replaced(name, {{"\"", "\"\""}}) + '"';
}

std::string sql_path(FieldPath path) {
  for (auto& step : path) {
    if (auto* name = std::get_if<std::string>(&step)) *name = sql_name(*name);
  }
  return to_string(path);
}

std::string sql_interval(const Duration& length) {
  return "INTERVAL " + sql_text(to_string(length));
}

/// The longest interval below `length`. It turns SQL's closed ranges into the flags' open ones.
std::string sql_interval_below(const Duration& length) {
  return sql_interval(Duration::exactly(exact_length(length, {}) - 1));
}

std::string sql_list(const std::vector<std::string>& items) {
  return fmt::to_string(fmt::join(items, ", "));
}

std::string sql_clause(std::string_view start, const std::vector<std::string>& items) {
  return items.empty() ? "" : std::string(start) + sql_list(items);
}

class QueryWriter {
 public:
  QueryWriter(const Arguments& arguments, Inputs& rows)
      : arguments_(arguments),
        job_(job_from(arguments)),
        shape_(job_.windows.shape),
        depth_(job_.limits.expression_depth),
        rows_(rows),
        columns_(to_strings(outermost(rows.fields()))) {}

  std::string write() {
    refuse_what_sql_lacks();
    name_inputs();
    const std::vector<NamedExpr> lets = parse_lets(job_.lets, depth_);
    const std::optional<Lookup> lookup = lookup_from(arguments_);
    const size_t before = lookup ? lookup->lets_before(job_, lets) : 0;
    add_lets(std::span(lets).first(before));
    if (lookup) add_lookup(*lookup);
    add_lets(std::span(lets).subspan(before));
    for (const std::string& list : job_.keys) {
      for (NamedExpr& key : parse_columns(list, opt::kBy, columns_, depth_)) {
        keys_.push_back(text_of(key.expr));
        named_keys_.push_back(std::move(key));
      }
    }
    std::string where = condition("WHERE", parse_conditions(job_.where, depth_), false);
    // A row that is filtered out must not hold a session together.
    if (is(WindowKind::kSession) && !where.empty()) add_step("*", std::exchange(where, ""));
    std::string rest = "\nFROM " + windowed_table() + where;
    show_bounds();
    std::string select = "SELECT ";
    if (job_.gives == Job::Gives::kRows) {
      select += "* EXCLUDE (window_start, window_end, window_time), ";
    } else {
      if (is(WindowKind::kTrailing)) select += "DISTINCT ";
      show_keys_and_aggregates();
      rest += is(WindowKind::kTrailing) ? trailing_clauses() : grouping_clauses();
    }
    std::vector<std::string> items;
    for (const auto& [name, text] : results_)
      items.push_back(text == sql_name(name) ? text : text + " AS " + sql_name(name));
    return (steps_.empty() ? "" : fmt::format("WITH {}\n", fmt::join(steps_, ",\n  "))) + select +
           sql_list(items) + rest;
  }

 private:
  bool is(WindowKind kind) const { return shape_.kind == kind; }
  bool parts_touching_rows() const { return is(WindowKind::kSession) && !shape_.merge_touching; }

  void refuse_what_sql_lacks() const {
    const auto refuse_any = [&](std::initializer_list<Option> options, const Phrase& why) {
      for (const Option option : options) {
        if (arguments_.has(option)) throw UsageError("SQL cannot say {} {}", option, why);
      }
    };
    const std::initializer_list<Option> of_groups = {
        opt::kTrigger, opt::kAllowedLateness, opt::kPanes,           opt::kPartial,
        opt::kTop,     opt::kDedupeBy,        opt::kSessionGapField, opt::kMaxLength};
    if (job_.gives == Job::Gives::kRows) {
      refuse_any(of_groups, "for assign, since that needs a GROUP BY");
      refuse_any({opt::kHaving, opt::kGlobal, opt::kTrailing},
                 "for assign, since no table function gives such rows");
    }
    if (is(WindowKind::kTrailing)) {
      if (const auto name = checked_windowing(job_).series_function(); !name.empty())
        throw UsageError("SQL cannot say {}() for trailing windows, since it writes them with OVER",
                         name);
      refuse_any(of_groups, "for trailing windows, since it writes them with OVER");
      refuse_any({opt::kPlot}, "for trailing windows, since it writes them with OVER");
    }
    if (parts_touching_rows()) {
      refuse_any({opt::kSessionGapField, opt::kMaxLength, opt::kPartial, opt::kPlot},
                 Phrase("unless rows that are exactly one gap apart share a session; add {}",
                        opt::kMergeTouching));
    }
    if (!arguments_.has(opt::kSession))
      refuse_any({opt::kSessionGapField},
                 Phrase("without a gap for empty cells; add {}", opt::kSession));
  }

  void name_inputs() {
    std::vector<std::string> selects;
    for (const std::string& input : arguments_.inputs)
      selects.push_back("SELECT * FROM " + (table_ = sql_text(input)));
    if (selects.size() > 1) name_step(fmt::to_string(fmt::join(selects, "\n  UNION ALL ")));
  }

  void name_step(const std::string& query) {
    table_ = steps_.empty() ? "events" : fmt::format("events{}", steps_.size() + 1);
    steps_.push_back(fmt::format("{} AS ({})", table_, query));
  }
  void add_step(const std::string& items, const std::string& where = "") {
    name_step(fmt::format("SELECT {} FROM {}{}", items, table_,
                          with_replaced(where, {{"\nWHERE", " WHERE"}})));
  }

  /// Each let is a step of its own, since it may use or replace those before it.
  void add_lets(std::span<const NamedExpr> lets) {
    for (const NamedExpr& let : lets) {
      const auto is_itself = [&](const Expr& part) {
        return same_name(to_string(part.field), let.name);
      };
      const bool replaces = find_name(columns_, let.name) || sql::find_part(let.expr, is_itself);
      for (const Option option : {opt::kDedupeBy, opt::kSessionGapField, opt::kWatermarkField,
                                  opt::kClockField, opt::kTime}) {
        const std::optional<std::string> text = arguments_.text(option);
        if (!text || (option == opt::kTime && !is(WindowKind::kGlobal)) ||
            !sql::find_part(parse_column(*text, option, columns_, depth_), is_itself)) {
          continue;
        }
        throw UsageError("with SQL, {} cannot use the column {} of {}; give it the expression",
                         option, quote(let.name), opt::kLet);
      }
      const std::string name = sql_name(let.name);
      add_step(fmt::format("*{}, {} AS {}", replaces ? " EXCLUDE (" + name + ")" : "",
                           text_of(let.expr), name));
      columns_.push_back(let.name);
    }
  }

  void add_lookup(const Lookup& lookup) {
    std::vector<std::string> conditions;
    std::vector<std::string> hidden;
    for (const auto& [of_row, of_table] : lookup.keys) {
      conditions.push_back(fmt::format("e.{} = l.{}", sql_name(of_row), sql_name(of_table)));
      hidden.push_back(sql_name(of_table));
    }
    name_step(fmt::format("SELECT e.*, l.* EXCLUDE ({}) FROM {} e\n  LEFT JOIN {} l ON {}",
                          sql_list(hidden), table_, sql_text(*arguments_.text(opt::kLookup)),
                          fmt::join(conditions, " AND ")));
  }

  std::string event_time() const {
    if (job_.processing_time) return "proctime()";
    if (job_.time) {
      const std::vector<NamedExpr> parts = parse_columns(*job_.time, opt::kTime, columns_, depth_);
      if (parts.size() == 1) return text_of(parts[0].expr);
      throw UsageError("SQL cannot read one time from several columns; join them in {}", opt::kLet);
    }
    std::vector<FieldPath> times =
        rows_.fields().empty() ? std::vector<FieldPath>() : rows_.time_fields();
    for (const auto& marker : {job_.watermark_field, job_.clock_field})
      std::erase_if(
          times, [&](const auto& path) { return marker && same_name(to_string(path), *marker); });
    if (times.size() == 1 && rows_.clock_fields().paths.empty()) return sql_path(times[0]);
    throw UsageError(
        "SQL must name the event time, and the input does not show which it is; add {} COL",
        opt::kTime);
  }

  std::string windowed_table() const {
    if (is(WindowKind::kGlobal) || is(WindowKind::kTrailing)) return table_;
    std::vector<std::string> parts = {"TABLE " + table_, "DESCRIPTOR(" + event_time() + ")"};
    if (is(WindowKind::kSession) && !keys_.empty())
      parts[0] += " PARTITION BY " + (keys_.size() == 1 ? keys_[0] : "(" + sql_list(keys_) + ")");
    if (shape_.slide.is_positive()) parts.push_back(sql_interval(shape_.slide));
    parts.push_back(parts_touching_rows() ? sql_interval_below(shape_.length)
                                          : sql_interval(shape_.length));
    Duration offset = shape_.offset;
    const Duration& step = is(WindowKind::kSliding) ? shape_.slide : shape_.length;
    if (shape_.week_start == WeekStart::kSunday && step.weeks > 0)
      offset.days += 7 * step.weeks - 1;
    if (offset != Duration()) parts.push_back(sql_interval(offset));
    static constexpr const char* kFunctions[] = {"TUMBLE", "HOP", "CUMULATE", "SESSION"};
    return fmt::format("{}({}){}", kFunctions[static_cast<size_t>(shape_.kind)], sql_list(parts),
                       parts_touching_rows() ? "\n  -- The gap is 1ns short, since SESSION also "
                                               "joins rows that are exactly one gap apart."
                                             : "");
  }

  void show_bounds() {
    std::string start = "window_start";
    std::string end = "window_end";
    std::string last = "window_time";
    if (is(WindowKind::kGlobal)) start = end = last = "NULL";
    if (is(WindowKind::kTrailing)) {
      end = event_time();
      start = end + " - " + sql_interval(Duration::exactly(exact_length(shape_.length, {})));
      last = end + " - INTERVAL '1ms'";
      end = "time(" + end + ")";
    }
    if (parts_touching_rows()) {
      for (std::string* bound : {&end, &last}) *bound += " + INTERVAL '1ns'";
    }
    results_ = {{job_.start_field, start}, {job_.end_field, end}};
    if (job_.max_field) results_.emplace_back(*job_.max_field, last);
  }

  void show_keys_and_aggregates() {
    for (size_t key = 0; key < keys_.size(); ++key)
      results_.emplace_back(named_keys_[key].name, keys_[key]);
    std::vector<std::string> lists = job_.aggregates;
    if (lists.empty()) lists = {"count()"};
    if (job_.session_extent) lists.insert(lists.begin(), std::string(kSessionExtent));
    for (const std::string& list : lists) {
      for (const auto& [name, expr] : parse_named_list(list, opt::kAgg, depth_)) {
        std::string text = text_of(expr, true);
        results_.emplace_back(name.empty() ? default_name(expr) : name, std::move(text));
      }
    }
  }

  std::vector<Expr> having() const {
    std::vector<Expr> conditions;
    for (const std::string& text : job_.having)
      conditions.push_back(parse_expression(text, opt::kHaving, depth_));
    return conditions;
  }

  std::string trailing_clauses() const {
    return fmt::format("\nWINDOW w AS ({}{}ORDER BY {} RANGE {} PRECEDING){}",
                       sql_clause("PARTITION BY ", keys_), keys_.empty() ? "" : " ", event_time(),
                       sql_interval_below(shape_.length), condition("QUALIFY", having(), true));
  }

  std::string grouping_clauses() const {
    std::vector<std::string> bounds;
    if (!is(WindowKind::kGlobal)) bounds = {"window_start", "window_end"};
    std::vector<std::string> groups = bounds;
    if (job_.max_field && !bounds.empty()) groups.emplace_back("window_time");
    groups.insert(groups.end(), keys_.begin(), keys_.end());
    std::vector<Expr> conditions = having();
    // With no GROUP BY, SQL gives a result even for no rows.
    if (groups.empty() && !job_.windows.trigger)
      conditions.push_back(parse_expression("count() > 0", {}));
    std::string text = sql_clause("\nGROUP BY ", groups) + condition("HAVING", conditions, true);
    if (!job_.top) return text;
    std::vector<std::string> names;
    for (const auto& [name, shown] : results_) names.push_back(name);
    const TopClause top = parse_top_clause(*job_.top, names, depth_);
    return text + fmt::format("\nQUALIFY {}() OVER ({}{}ORDER BY {} DESC) <= {}",
                              top.keeps_ties ? "rank" : "row_number",
                              sql_clause("PARTITION BY ", bounds), bounds.empty() ? "" : " ",
                              text_of(top.ranked, true), top.count);
  }

  std::string condition(std::string_view keyword, const std::vector<Expr>& all,
                        bool of_results) const {
    std::vector<std::string> texts;
    for (const Expr& one : all) {
      const std::string text = text_of(one, of_results);
      texts.push_back(all.size() > 1 && one.function == "or" ? "(" + text + ")" : text);
    }
    return all.empty() ? "" : fmt::format("\n{} {}", keyword, fmt::join(texts, " AND "));
  }

  /// New texts for ranges of an expression's own text.
  using Edits = std::map<std::pair<size_t, size_t>, std::string>;

  /// The expression as the user wrote it, with its names in quotes where SQL needs them. With
  /// `of_results`, a result's name becomes its expression, since SQL might take it for a column.
  std::string text_of(const Expr& expr, bool of_results = false) const {
    Edits edits;
    find_edits(expr, of_results, edits);
    std::string text(expr.place.text());
    for (const auto& [range, replacement] : std::views::reverse(edits)) {
      const auto [begin, end] = range;
      text.replace(begin - expr.place.begin, end - begin, replacement);
    }
    return text;
  }

  void find_edits(const Expr& expr, bool of_results, Edits& edits) const {
    if (sql::is_field(expr)) {
      std::string& text = edits[{expr.place.begin, expr.place.end}] = sql_path(expr.field);
      for (const auto& [name, shown] : results_) {
        if (!of_results || !same_name(name, to_string(expr.field))) continue;
        const Expr parsed = parse_expression(with_replaced(shown, {{" OVER w", ""}}), {},
                                             kHighestMaxExpressionDepth);
        text = sql::is_field(parsed) || sql::is_aggregate(parsed) ? shown : "(" + shown + ")";
      }
    }
    const bool aggregates = of_results && sql::is_aggregate(expr) && !fills_results(expr.function);
    if (aggregates && is(WindowKind::kTrailing))
      edits[{expr.place.end, expr.place.end}] = " OVER w";
    for (const Expr& argument : expr.arguments)
      find_edits(argument, of_results && !aggregates, edits);
  }

  const Arguments& arguments_;
  const Job job_;
  const WindowShape& shape_;
  const size_t depth_;
  Inputs& rows_;
  std::vector<std::string> columns_;  ///< The input's columns, if known, and then the lets.

  std::vector<std::string> steps_;  ///< The queries of the WITH clause.
  std::string table_;               ///< The input, or the last of those queries.
  std::vector<NamedExpr> named_keys_;
  std::vector<std::string> keys_;
  std::vector<std::pair<std::string, std::string>> results_;  ///< Each name with its expression.
};

}  // namespace

std::string sql_of_flags(Arguments& arguments, Inputs& rows) {
  checked_windowing(job_from(arguments));
  std::string query = QueryWriter(arguments, rows).write();
  // The global window names no time, so aggregates such as `last` still need the option.
  if (!arguments.has(opt::kGlobal)) arguments.options.erase(opt::kTime);
  std::erase_if(arguments.options,
                [](const auto& entry) { return !option_info(entry.first, kSql).is_for(kSql); });
  return query;
}

}  // namespace windrow
