#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/print_text.h"

namespace windrow {
namespace {

/// What a shell can offer as a value.
struct Offer {
  enum Kind { kNothing, kWords, kFiles, kFolders } kind = kNothing;
  std::string words;  ///< Separated by spaces.
};

Offer offer_for(std::string_view value, std::string_view words) {
  if (value.starts_with("FILE") || value == "INPUT" || value == "JOB") return {Offer::kFiles};
  if (value == "DIR") return {Offer::kFolders};
  return words.empty() ? Offer() : Offer{Offer::kWords, with_replaced(words, {{"|", " "}})};
}

Offer offer_for(const OptionInfo& option) {
  return offer_for(option.value.name, option.value.words);
}

Offer offer_for(const CommandInfo& command) {
  const OperandInfo operand = operand_of(command.command);
  return offer_for(operand.name, operand.words);
}

std::vector<OptionInfo> options_taken_by(const CommandInfo& command) {
  std::vector<OptionInfo> taken = options_of(command.command);
  taken.push_back({Option("help"), {OptionType::kSwitch}, command.command, "List the options"});
  return taken;
}

std::string either_name(std::string_view name, std::string_view other, char between) {
  return other.empty() ? std::string(name) : fmt::format("{}{}{}", name, between, other);
}

std::string bash_action(const Offer& offer) {
  switch (offer.kind) {
    case Offer::kWords: return fmt::format("words='{}'", offer.words);
    case Offer::kFiles: return "compopt -o default";
    case Offer::kFolders: return "compopt -o dirnames";
    default: return ":";
  }
}

std::string bash_completions() {
  std::string names;
  std::string cases;
  for (const CommandInfo& command : commands()) {
    names += fmt::format("{} ", command.name);
    cases += fmt::format("    {})\n      case $previous in\n",
                         either_name(command.name, command.alias, '|'));
    std::string options;
    for (const OptionInfo& option : options_taken_by(command)) {
      options += fmt::format("{} ", flag_of(option.id));
      if (option.value.is_switch()) continue;
      cases += fmt::format("        {}) {} ;;\n",
                           either_name(flag_of(option.id), option.short_flag, '|'),
                           bash_action(offer_for(option)));
    }
    cases += fmt::format("        *) if [[ $typed == -* ]]; then words='{}'; else {}; fi ;;\n",
                         trim(options), bash_action(offer_for(command)));
    cases += "      esac ;;\n";
  }
  return fmt::format(R"sh(_windrow() {{
  local typed=$2 previous=$3 words=
  # Bash cuts --name=value into three words.
  if [[ $previous == = ]]; then previous=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  else
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -F _windrow windrow
)sh",
                     names, cases);
}

/// Escapes text for use in single quotes, and within those between brackets or colons.
std::string zsh_text(std::string_view text) {
  return with_replaced(text, {{"'", "'\\''"}, {"[", "\\["}, {"]", "\\]"}, {":", "\\:"}});
}

std::string zsh_action(const Offer& offer) {
  switch (offer.kind) {
    case Offer::kWords: return fmt::format("({})", offer.words);
    case Offer::kFiles: return "_files";
    case Offer::kFolders: return "_files -/";
    default: return " ";
  }
}

std::string zsh_specification(std::string_view name, const OptionInfo& option) {
  std::string text = fmt::format(" \\\n      '{}{}{}[{}]", option.value.repeats() ? "*" : "", name,
                                 option.value.is_switch() || name != flag_of(option.id) ? "" : "=",
                                 zsh_text(option.help()));
  if (!option.value.is_switch()) {
    text += fmt::format(":{}:{}", zsh_text(option.value.name), zsh_action(offer_for(option)));
  }
  return text + "'";
}

std::string zsh_completions() {
  std::string names;
  std::string cases;
  for (const CommandInfo& command : commands()) {
    names += fmt::format("    '{}:{}'\n", command.name, zsh_text(command.summary));
    cases += fmt::format("    {}) _arguments", either_name(command.name, command.alias, '|'));
    for (const OptionInfo& option : options_taken_by(command)) {
      cases += zsh_specification(flag_of(option.id), option);
      if (!option.short_flag.empty()) cases += zsh_specification(option.short_flag, option);
    }
    if (const std::string_view operand = operand_of(command.command).name; !operand.empty()) {
      cases += fmt::format(" \\\n      '*:{}:{}'", operand, zsh_action(offer_for(command)));
    }
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef windrow
_windrow() {{
  local -a names=(
{}  )
  if ((CURRENT == 2)); then
    if [[ $PREFIX == -* ]]; then compadd -- --help --version; else _describe command names; fi
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _windrow ]]; then _windrow "$@"; else compdef _windrow windrow; fi
)sh",
                     names, cases);
}

std::string fish_text(std::string_view text) {
  return "'" + with_replaced(text, {{"\\", "\\\\"}, {"'", "\\'"}}) + "'";
}

std::string fish_action(const Offer& offer) {
  switch (offer.kind) {
    case Offer::kWords: return "-f -a " + fish_text(offer.words);
    case Offer::kFiles: return "-F";
    case Offer::kFolders: return "-f -a '(__fish_complete_directories)'";
    default: return "-f";
  }
}

std::string fish_completions() {
  std::string script = R"sh(function __windrow_command_is
  set -l words (commandline -opc)
  contains -- "$words[2]" $argv
end
complete -c windrow -n __fish_use_subcommand -f -l help -l version
)sh";
  for (const CommandInfo& command : commands()) {
    script += fmt::format("complete -c windrow -n __fish_use_subcommand -f -a {} -d {}\n",
                          command.name, fish_text(command.summary));
    const std::string start = fmt::format("complete -c windrow -n '__windrow_command_is {}'",
                                          either_name(command.name, command.alias, ' '));
    script += fmt::format("{} {}\n", start, fish_action(offer_for(command)));
    for (const OptionInfo& option : options_taken_by(command)) {
      script += fmt::format("{} -l {} -d {}", start, option.id.name(), fish_text(option.help()));
      if (!option.short_flag.empty()) script += fmt::format(" -s {}", option.short_flag.substr(1));
      if (!option.value.is_switch()) {
        script += " -r " + fish_action(offer_for(option));
      }
      script += '\n';
    }
  }
  return script;
}

}  // namespace

void print_completions(const Arguments& arguments) {
  const std::string shell = arguments.inputs.size() == 1 ? arguments.inputs[0] : "";
  if (shell == "bash") {
    print_text(bash_completions());
  } else if (shell == "zsh") {
    print_text(zsh_completions());
  } else if (shell == "fish") {
    print_text(fish_completions());
  } else {
    throw UsageError("completions needs one shell; name {}", operand_of(kCompletions).help);
  }
}

}  // namespace windrow
