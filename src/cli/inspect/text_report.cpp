#include "base/text.h"
#include "cli/inspect/report.h"
#include "cli/inspect/spelling.h"
#include "io/format/writer.h"

namespace windrow {
namespace {

class IndentedLines final : public ByteSink {
 public:
  explicit IndentedLines(std::string& out) : out_(out) {}

  void write(std::string_view bytes) override {
    for (const char c : bytes) {
      if (out_.ends_with('\n')) out_ += "  ";
      if (c == '\n') out_.erase(out_.find_last_not_of(' ') + 1);
      out_ += c;
    }
  }
  void commit() override {}

 private:
  std::string& out_;
};

/// A table whose columns are aligned like results on a terminal.
class TextTable {
 public:
  explicit TextTable(std::vector<std::string> names)
      : names_(std::move(names)), table_{.columns = std::vector<Column>(names_.size())} {}

  Value text(std::string_view text) { return Value::of_text(table_.arena.copy(text)); }
  static Value number(uint64_t count) { return Value::of_int(static_cast<int64_t>(count)); }

  void add(const std::vector<Value>& row) {
    for (size_t i = 0; i < row.size(); ++i) table_.columns[i].push_back(row[i]);
    ++table_.rows;
  }

  void append_to(std::string& out) const {
    const auto writer = make_table_writer(std::make_unique<IndentedLines>(out), {});
    writer->begin(Schema::of(names_, Type::mixed()));
    writer->write_now(table_);
    writer->commit();
  }

 private:
  std::vector<std::string> names_;
  Table table_;
};

/// Formats a percentage. A partial share is never rounded to 0% or 100%.
std::string share_of(uint64_t part, uint64_t whole) {
  const double percent = 100.0 * static_cast<double>(part) / static_cast<double>(whole);
  if (part == 0) return "0%";
  if (percent < 0.01) return "<0.01%";
  if (percent > 99.9 && part < whole) return ">99.9%";
  return fmt::format("{:.{}f}%", percent, percent < 1 ? 2 : 1);
}

/// Formats a duration to three significant digits, in the largest unit that does not exceed it.
std::string rough_duration(WideNanos length) {
  constexpr std::pair<Nanos, std::string_view> kUnits[] = {
      {kDay, "d"},    {kHour, "h"},         {kMinute, "m"},
      {kSecond, "s"}, {kMillisecond, "ms"}, {kMicrosecond, "us"}};
  for (const auto& [unit, symbol] : kUnits) {
    const double count = static_cast<double>(length) / static_cast<double>(unit);
    if (count >= 100) return fmt::format("{:.0f}{}", count, symbol);
    if (count >= 1) return fmt::format("{:.3g}{}", count, symbol);
  }
  return fmt::format("{}ns", static_cast<Nanos>(length));
}

std::string values_of(const ColumnFacts& column) {
  std::string values = column.least.empty()              ? column.example
                       : column.least == column.greatest ? column.least
                                                         : column.least + " to " + column.greatest;
  return column.spelling.empty() ? values : fmt::format("{} ({})", values, column.spelling);
}

void append_columns(std::string& out, const Findings& findings) {
  TextTable table({"column", "type", "nulls", "distinct", "range or example"});
  bool has_estimates = false;
  for (const ColumnFacts& column : findings.columns) {
    has_estimates |= !column.distinct_is_exact;
    table.add({table.text(to_string(column.path)), table.text(family_of(column.type)),
               TextTable::number(column.nulls),
               column.distinct_is_exact ? TextTable::number(column.distinct)
                                        : table.text(fmt::format("~{}", column.distinct)),
               table.text(values_of(column))});
  }
  out += '\n';
  table.append_to(out);
  if (has_estimates) out += "  ~ is an estimate, mostly within 2%.\n";
  const Schema schema = findings.schema();
  if (schema.size() > 0) out += "\nSchema: " + printable(to_string(schema)) + "\n";
}

std::string order_in_words(const Findings& findings) {
  const OrderFacts& order = findings.time->order;
  switch (order.pattern) {
    case OrderFacts::Pattern::kInOrder: return "oldest first, so no --delay loses a row";
    case OrderFacts::Pattern::kNewestFirst: return "newest first";
    case OrderFacts::Pattern::kSortedByKey:
      return fmt::format("by {}, then by time", quote(to_string(findings.columns[order.key].path)));
    case OrderFacts::Pattern::kOutOfOrder: break;
  }
  return 2 * order.out_of_order < findings.time->rows ? "mostly oldest first" : "not by time";
}

void append_losses(std::string& out, const Findings& findings) {
  const EventTimeFacts& time = *findings.time;
  const std::string window = "--fixed " + to_string(*findings.suggestion.window);
  TextTable table({"--delay", "behind the watermark", "lost by " + window});
  const size_t width = with_commas(time.order.out_of_order).size();
  const auto cell = [&](uint64_t rows) {
    return table.text(
        fmt::format("{:>6}  {:>{}}", share_of(rows, time.rows), with_commas(rows), width));
  };
  for (const DelayLoss& loss : time.order.losses) {
    const Duration delay{.days = loss.delay / kDay, .nanos = loss.delay % kDay};
    table.add({table.text(to_string(delay)), cell(loss.behind), cell(loss.late)});
  }
  out += '\n';
  table.append_to(out);
  out +=
      "  Only rows behind the watermark can be lost, whatever the window.\n"
      "  Input that ends needs no --delay, and without one no row is lost.\n";
  if (findings.inputs > 1) {
    out += "  Each input is held to its own watermark here; read together, they may lose fewer.\n";
  }
}

void append_time(std::string& out, const Findings& findings) {
  const EventTimeFacts& time = *findings.time;
  const ColumnFacts& column = findings.columns[time.column];
  std::vector<std::string> parts;
  for (const size_t part : time.parts)
    parts.push_back(quote(to_string(findings.columns[part].path)));
  out += fmt::format("\nEvent time: {} ({})\n", join_words(parts), printable(column.spelling));
  out += fmt::format("Range: {} to {} ({})\n", column.least, column.greatest,
                     rough_duration(WideNanos{time.last} - time.first));
  out += fmt::format("Order{}: {}\n", findings.inputs > 1 ? " within each input" : "",
                     order_in_words(findings));
  const OrderFacts& order = time.order;
  if (order.out_of_order == 0) return;
  out += fmt::format("Out of order: {} ({}), by about {} at the median and {} at worst\n",
                     count_of(order.out_of_order, "row"), share_of(order.out_of_order, time.rows),
                     rough_duration(order.median_lag), rough_duration(order.worst_lag));
  append_losses(out, findings);
}

}  // namespace

std::string text_report(const Findings& findings, std::span<const std::string> command) {
  std::string out = "Format: " + join_words(findings.formats);
  if (findings.inputs > 1) out += ", in " + count_of(findings.inputs, "input");
  out += fmt::format("\nRows: {}, {} bad\n", with_commas(findings.rows),
                     findings.bad_rows == 0 ? "none" : with_commas(findings.bad_rows));
  if (findings.bad_rows > 0) out += "First bad row: " + findings.first_bad_row + "\n";
  if (!findings.columns.empty()) append_columns(out, findings);
  if (findings.time) append_time(out, findings);
  if (!findings.notes.empty()) out += '\n';
  for (const std::string& note : findings.notes) out += "Note: " + note + "\n";
  return out + "\nTry:\n  " + shell_line(command) + "\n";
}

}  // namespace windrow
