#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/print_text.h"

namespace windrow {
namespace {

/// What a shell can offer as a value.
struct Offer {
  enum Kind { kNothing, kWords, kFiles, kFolders } kind = kNothing;
  std::string words;  ///< With spaces between them.
};

/// The plain words of a list such as `a (default), b or any other; more`.
std::string words_listed_in(std::string_view help) {
  const std::string list =
      with_replaced(help.substr(0, help.find(';')), {{" (default)", ""}, {" or ", ","}});
  std::string words;
  for (const std::string_view piece : split(list, ',')) {
    const std::string_view item = trim(piece);
    if (item.find(' ') == std::string_view::npos) words.append(item).push_back(' ');
  }
  return std::string(trim(words));
}

Offer offer_for(std::string_view value, std::string_view help) {
  if (value.starts_with("FILE") || value == "INPUT" || value == "PIPELINE") return {Offer::kFiles};
  if (value == "DIR") return {Offer::kFolders};
  if (value == "FORMAT" || value == "MODE" || value == "SHELL") {
    return {Offer::kWords, words_listed_in(help)};
  }
  if (value.find('|') == std::string_view::npos) return {};
  return {Offer::kWords, with_replaced(value, {{"|", " "}})};
}

Offer offer_for(const CommandInfo& command) {
  const OperandInfo operand = operand_of(command.command);
  return offer_for(operand.name, operand.help);
}

std::vector<OptionInfo> options_taken_by(const CommandInfo& command) {
  std::vector<OptionInfo> taken;
  for (const OptionGroup& group : option_groups()) {
    for (const OptionInfo& option : group.options) {
      if ((option.commands & command.command) != 0) taken.push_back(option);
    }
  }
  taken.push_back({"--help", "", command.command, "List the options"});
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
      options += fmt::format("{} ", option.name);
      if (option.value.empty()) continue;
      cases += fmt::format("        {}) {} ;;\n", either_name(option.name, option.short_name, '|'),
                           bash_action(offer_for(option.value, option.help)));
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

/// For a place between single quotes, and within that between brackets or colons.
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
  std::string text =
      fmt::format(" \\\n      '{}{}{}[{}]", option.value.ends_with("...") ? "*" : "", name,
                  option.value.empty() || name != option.name ? "" : "=", zsh_text(option.help));
  if (!option.value.empty()) {
    text += fmt::format(":{}:{}", zsh_text(option.value),
                        zsh_action(offer_for(option.value, option.help)));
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
      cases += zsh_specification(option.name, option);
      if (!option.short_name.empty()) cases += zsh_specification(option.short_name, option);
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
      script += fmt::format("{} -l {} -d {}", start, option.name.substr(2), fish_text(option.help));
      if (!option.short_name.empty()) script += fmt::format(" -s {}", option.short_name.substr(1));
      if (!option.value.empty()) {
        script += " -r " + fish_action(offer_for(option.value, option.help));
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
