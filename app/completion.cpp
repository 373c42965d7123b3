#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "commands.h"
#include "console.h"
#include "skidpad/base/escape.h"

namespace skidpad::app {
namespace {

enum class Shell { kBash, kZsh, kFish };
constexpr std::array<std::string_view, 3> kShellNames{"bash", "zsh", "fish"};

// A value that is no listed word falls back to file names.
constexpr std::string_view kBashScript = R"(_skidpad() {
  local typed="${COMP_WORDS[*]:1:$((COMP_CWORD - 1))}" current=${COMP_WORDS[COMP_CWORD]} known=
  case "$typed " in
@CASES@  esac
  COMPREPLY=($(compgen -W "$known" -- "$current"))
}
complete -o default -F _skidpad skidpad)";

constexpr std::string_view kZshPreamble =
    R"((( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }
autoload -Uz bashcompinit && bashcompinit)";

constexpr std::string_view kFishPreamble = R"(function __skidpad_after
    set -l words (commandline -opc)
    string match -q -- $argv[1] "$words[2..] "
end)";

std::string Hyphenated(std::string key) {
  std::ranges::replace(key, '_', '-');
  return key;
}

// The commands that can follow "", "roads " and so on.
std::map<std::string, std::vector<std::string>> NextWords(const std::vector<Command>& commands) {
  std::map<std::string, std::vector<std::string>> next;
  for (const Command& command : commands) {
    const std::size_t space = command.name.find(' ');
    const std::string first = command.name.substr(0, space);
    if (std::ranges::count(next[""], first) == 0) next[""].push_back(first);
    if (space != std::string::npos) next[first + ' '].push_back(command.name.substr(space + 1));
  }
  return next;
}

std::string BashCompletion(const std::vector<Command>& commands) {
  std::string cases;
  for (const auto& [typed, words] : NextWords(commands)) {
    cases += fmt::format("    '{}') known='{} --help{}' ;;\n", typed.empty() ? " " : typed,
                         fmt::join(words, " "), typed.empty() ? " --version" : "");
  }
  for (const Command& command : commands) {
    std::string options = "--help";
    for (const Flag& flag : command.flags) {
      if (!flag.positional) options += " --" + Hyphenated(flag.key);
    }
    cases +=
        fmt::format("    '{} '*) [[ $current == -* ]] && known='{}' ;;\n", command.name, options);
  }
  std::string script(kBashScript);
  constexpr std::string_view kPlace = "@CASES@";
  return script.replace(script.find(kPlace), kPlace.size(), cases);
}

std::string FishCompletion(const std::vector<Command>& commands) {
  std::string script(kFishPreamble);
  for (const auto& [typed, words] : NextWords(commands)) {
    script += fmt::format("\ncomplete -c skidpad -n \"__skidpad_after '{}'\" -f -a '{}'",
                          typed.empty() ? " " : typed, fmt::join(words, " "));
  }
  for (const Command& command : commands) {
    for (const Flag& flag : command.flags) {
      if (flag.positional) continue;
      script += fmt::format("\ncomplete -c skidpad -n \"__skidpad_after '{} *'\" -l {}{} -d {}",
                            command.name, Hyphenated(flag.key),
                            flag.value_name.empty() ? "" : " -r", ShellQuote(flag.help));
    }
  }
  return script;
}

}  // namespace

Command CompletionCommand(const std::vector<Command>& all) {
  const auto print = [&all](const Arguments& arguments) {
    const auto shell = arguments.For("shell").Choice<Shell>("shell", kShellNames);
    std::vector<Command> listed = all;
    std::erase_if(listed, [](const Command& command) { return command.help.empty(); });
    if (shell == Shell::kZsh) PrintLine(kZshPreamble);
    PrintLine(shell == Shell::kFish ? FishCompletion(listed) : BashCompletion(listed));
    return Exit::kDone;
  };
  return {"completion",
          "Print a script that completes commands and options in a shell",
          {{"shell", "SHELL", "bash, zsh or fish", true}},
          print};
}

}  // namespace skidpad::app
