#include "api/boundary.h"
#include "api/results_state.h"
#include "base/text.h"
#include "io/format/writer.h"
#include "windrow/host_files.h"

namespace windrow::detail {
namespace {

class GatheredText final : public ByteSink {
 public:
  explicit GatheredText(std::string& text) : text_(text) {}

  void write(std::string_view bytes) override { text_ += bytes; }
  void commit() override {}

 private:
  std::string& text_;
};

std::unique_ptr<Sink> begin_lines(const BlockTable& table, const v1::TextStyle& style,
                                  bool continues, std::string& text) {
  const Format format = parse_format(style.format, opt::kFormat, Direction::kOutput);
  if (format != Format::kCsv && format != Format::kTsv && format != Format::kJsonLines) {
    throw UsageError("{} is not made of lines, as a host's files must be; use csv, tsv or jsonl",
                     opt::kFormat.with(style.format));
  }
  const Arguments arguments{.options = {{opt::kTimeOutput, {style.time_output}}}};
  const FormulaGuard guard = style.guard_formulas < 0   ? FormulaGuard::kOff
                             : style.guard_formulas > 0 ? FormulaGuard::kLookAlikes
                                                        : FormulaGuard::kFormulas;
  auto sink = open_writer(std::make_unique<GatheredText>(text),
                          {.format = format,
                           .times = time_style_from(arguments, table.style.times.zone),
                           .is_live = true,
                           .formula_guard = guard,
                           .continues = continues,
                           .input_zone = table.style.input_zone});
  sink->begin(table.schema);
  return sink;
}

}  // namespace
}  // namespace windrow::detail

namespace windrow::v1 {

std::string header_line(const Results& results, const TextStyle& style) {
  std::string text;
  detail::publicly([&] {
    detail::begin_lines(detail::ResultsState::of(results).table, style, false, text)->commit();
  });
  return text;
}

std::string to_lines(const Results& results, const TextStyle& style) {
  const BlockTable& table = detail::ResultsState::of(results).table;
  std::string text;
  detail::publicly([&] {
    const std::unique_ptr<Sink> sink = detail::begin_lines(table, style, true, text);
    for (const auto& block : table.blocks) sink->write_now(block->cells());
    sink->commit();
  });
  return text;
}

}  // namespace windrow::v1
