#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/option_ids.h"
#include "exec/identity/state_use.h"

namespace windrow {

/// Each command is one bit, so that an option can belong to several.
enum Command : unsigned {
  kAggregate = 1,
  kAssign = 2,
  kExplain = 4,
  kInspect = 8,
  kCheck = 16,
  kRun = 32,
  kServeUdf = 64,
  kCompletions = 128,
  kManual = 256,
  kSql = 512,
  kState = 1024
};

/// An extra bit that marks the options that C++, C, Python and Java take too.
constexpr unsigned kLibrary = 2048;

struct CommandInfo {
  Command command;
  std::string_view name;
  std::string_view alias;
  std::string_view summary;
  std::string_view examples;
};

/// A command's positional argument. The name is empty if the command has none.
struct OperandInfo {
  std::string_view name;
  std::string_view help;
  std::string_view words;  ///< Its choices, with `|` between them, if it has any.
};

enum class OptionType {
  kSwitch,
  kText,
  kChoice,
  kDuration,       ///< It may be in calendar units.
  kExactDuration,  ///< It has no months or years.
  kPeriod,         ///< It is exact, and above zero.
  kCount,
  kSize
};

/// The values that an option takes.
struct OptionValue {
  OptionType type;
  /// The value's placeholder in the help. It ends in `...` if the option may be given more than
  /// once.
  std::string_view name;
  /// Words separated by `|`: all values of a choice, with the default first, or the usual values of
  /// a text option.
  std::string_view words;
  uint64_t least = 0;
  uint64_t most = 0;
  std::string_view default_text;  ///< Empty if there is no default, or it depends on the job.

  constexpr OptionValue by_default(std::string_view text) const {
    return {type, name, words, least, most, text};
  }
  bool is_switch() const { return type == OptionType::kSwitch; }
  bool repeats() const { return name.ends_with("..."); }
  std::vector<std::string> choices() const;
};

/// The only declaration of an option. An id has a second row only where it means something else to
/// another command.
struct OptionInfo {
  Option id;
  OptionValue value;
  unsigned takers;                ///< The Command bits that accept it, and kLibrary.
  std::string_view help_pattern;  ///< `{}` stands for the default.
  /// The option's path in a job file: its mapping and its name. For a switch that is set by writing
  /// `false`, it ends in `: false`. It is empty if job files have no such field.
  std::string_view field;
  /// This is for options that say how rows are read or written. The others are judged by what they
  /// do to the bound plan, or to the styles of its columns.
  StateUse state = StateUse::kFree;
  std::string_view short_flag;

  bool is_for(unsigned taker) const { return (takers & taker) != 0; }
  std::string help() const;
};

struct OptionGroup {
  std::string_view title;
  std::span<const OptionInfo> options;
};

// The table of commands and options. Flags, help, the manual, completions, the fields and schema of
// job files and the libraries' options all come from it.

std::span<const CommandInfo> commands();
const CommandInfo& command_info(Command command);
OperandInfo operand_of(Command command);

std::span<const OptionGroup> option_groups();
/// Returns the options that any of `takers` accepts, in the order of the help.
std::vector<OptionInfo> options_of(unsigned takers);
/// Returns the option's row for `command`. If that command does not accept it, returns the row for
/// `aggregate`, or else any other.
const OptionInfo& option_info(Option id, Command command = kAggregate);

/// Throws a UsageError that shows how a query says what the option does, if it can.
void refuse_if_sql_spells(Option option);

}  // namespace windrow
