#pragma once

#include <span>
#include <string_view>

namespace windrow {

/// A bit each, so that an option can name several.
enum Command : unsigned {
  kAggregate = 1,
  kAssign = 2,
  kExplain = 4,
  kInspect = 8,
  kCheck = 16,
  kRun = 32,
  kServeUdf = 64,
  kCompletions = 128,
  kManual = 256
};

struct CommandInfo {
  Command command;
  std::string_view name;
  std::string_view alias;
  std::string_view summary;
  std::string_view examples;
};

/// What a command takes beside its options. The name is empty if it takes nothing.
struct OperandInfo {
  std::string_view name;
  std::string_view help;
};

struct OptionInfo {
  std::string_view name;
  std::string_view
      value;  ///< What help calls it; empty for a switch. `...` at its end: may repeat.
  unsigned commands;
  std::string_view help;
  std::string_view short_name;
};

struct OptionGroup {
  std::string_view title;
  std::span<const OptionInfo> options;
};

/// The command line, as data for the parser, the help, the manual and the completions.
std::span<const CommandInfo> commands();
OperandInfo operand_of(Command command);
std::span<const OptionGroup> option_groups();

}  // namespace windrow
