#include "base/text.h"
#include "cli/commands.h"
#include "cli/print_text.h"

namespace windrow {
namespace {

constexpr std::string_view kManualStart = R"(.SH NAME
windrow \- event-time windows over files and streams
.SH SYNOPSIS
.B windrow
.I COMMAND
.RI [ OPTION ...]
.RI [ INPUT ...]
.br
.B windrow
.BR \-\-help " | " \-\-version
.SH DESCRIPTION
windrow puts rows into windows by the time at which they happened, and aggregates each window and key.
A job is given as options, as SQL or as a job file.
It reads CSV, JSON, logs, Parquet, Avro and Arrow from files, pipes, S3, Kafka and HTTP.
With a file of your own, start with
.BR "windrow inspect" .
.PP
A duration is written as in 300ms, 1.5h or 2h45m, or in the calendar units d, w, mo and y.
An option whose value ends in three dots may be given more than once.
)";

constexpr std::string_view kManualEnd = R"(.SH EXIT STATUS
.TP
.B 0
Done, a service was stopped, or the reader of the output has gone.
.TP
.B 1
Bad data, or a failed run.
.TP
.B 2
Wrong usage.
.SH SEE ALSO
The whole manual is in share/doc/windrow, beside the program's bin folder.
Start with README.md.
)";

/// Escapes text so that roff prints it verbatim, and a command can be copied from the page.
std::string roff_text(std::string_view text) {
  return "\\&" +
         with_replaced(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"\n", "\n\\&"}});
}

std::string manual_entry(const CommandInfo& command) {
  std::string text = fmt::format(".SS windrow {}", roff_text(command.name));
  if (const std::string_view operand = operand_of(command.command).name; !operand.empty()) {
    text += fmt::format(" {}", operand);
  }
  text += fmt::format("\n{}.\n", roff_text(command.summary));
  if (!command.alias.empty()) text += fmt::format("Alias:\n.BR {} .\n", command.alias);
  return text + fmt::format(".PP\n.EX\n{}\n.EE\n", roff_text(command.examples));
}

std::string manual_entry(const OptionInfo& option) {
  std::string text = ".TP\n";
  if (!option.short_flag.empty()) text += fmt::format("\\fB{}\\fR, ", roff_text(option.short_flag));
  text += fmt::format("\\fB{}\\fR", roff_text(flag_of(option.id)));
  if (!option.value.is_switch()) text += fmt::format(" \\fI{}\\fR", roff_text(option.value.name));
  std::vector<std::string> takers;
  for (const CommandInfo& command : commands()) {
    if (option.is_for(command.command)) takers.emplace_back(command.name);
  }
  return text +
         fmt::format("\n{}.\nFor {}.\n", roff_text(option.help()), roff_text(join_words(takers)));
}

}  // namespace

void print_manual() {
  std::string page = ".TH WINDROW 1 \"\" \"windrow " WINDROW_VERSION "\"\n.nh\n.ad l\n";
  page.append(kManualStart).append(".SH COMMANDS\n");
  for (const CommandInfo& command : commands()) page += manual_entry(command);
  page += ".SH OPTIONS\n";
  for (const OptionGroup& group : option_groups()) {
    page += fmt::format(".SS {}\n", roff_text(group.title));
    for (const OptionInfo& option : group.options) page += manual_entry(option);
  }
  print_text(page.append(kManualEnd));
}

}  // namespace windrow
