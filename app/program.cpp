#include "program.h"

#include <sys/mman.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "console.h"
#include "skidpad/base/escape.h"
#include "skidpad/base/text.h"
#include "skidpad/base/version.h"

namespace skidpad::app {
namespace {

std::string OptionName(const Flag& flag) {
  std::string name = "--" + flag.key;
  std::ranges::replace(name, '_', '-');
  return name;
}

CLI::App* AddCommand(const Command& command, CLI::App& root, Json& given) {
  const std::size_t space = command.name.find(' ');
  CLI::App* parent =
      space == std::string::npos ? &root : root.get_subcommand(command.name.substr(0, space));
  CLI::App* parser = parent->add_subcommand(command.name.substr(space + 1), command.help);
  if (command.help.empty()) parser->group("");  // Not for people, so not listed.
  for (const Flag& flag : command.flags) {
    if (flag.value_name.empty()) {
      parser->add_flag_callback(
          OptionName(flag), [&given, key = flag.key] { given[key] = true; }, flag.help);
    } else {
      const std::string names =
          flag.positional    ? flag.key + (flag.key == "driver" ? ",--driver" : "")
          : flag.letter != 0 ? fmt::format("-{},{}", flag.letter, OptionName(flag))
                             : OptionName(flag);
      parser
          ->add_option_function<std::string>(
              names, [&given, key = flag.key](const std::string& text) { given[key] = text; },
              flag.help)
          ->type_name(flag.value_name);
    }
  }
  return parser;
}

// Names the first word that was not understood, with the nearest one that would be.
void RejectExtras(CLI::App& parser) {
  if (const std::vector<std::string> extras = parser.remaining(); !extras.empty()) {
    const std::string word = extras[0].substr(0, extras[0].find('='));
    std::vector<std::string> known;
    if (word.starts_with('-')) {
      for (const CLI::Option* option :
           parser.get_options([](CLI::Option* one) { return one->nonpositional(); }))
        known.push_back(option->get_name());
    } else {
      for (const CLI::App* command : parser.get_subcommands({}))
        known.push_back(command->get_name());
    }
    if (known.empty())
      throw InputError("'{}': one argument too many for '{}'", Excerpt(word), parser.get_name());
    throw InputError("'{}': unknown to '{}'. {}", Excerpt(word), parser.get_name(),
                     SuggestName(word, std::vector<std::string_view>(known.begin(), known.end())));
  }
  for (CLI::App* command : parser.get_subcommands()) RejectExtras(*command);
}

Exit Main(int argc, char** argv, std::vector<Command> commands) {
  CLI::App root("A test lab for learned driving models.", "skidpad");
  root.set_version_flag("--version", fmt::format("skidpad {}", ProgramVersion()));
  root.allow_extras()->require_subcommand(0, 1);
  root.footer(
      "Exit codes: 0 done, 1 the model failed a gate, 2 bad usage or input, 3 tool error, 4 "
      "inconclusive.");
  root.add_subcommand("roads", "Check and search roads, and compare generators");
  root.add_subcommand("billboard", "Make billboards that steer the car");
  root.add_subcommand("parking", "Test a parking agent");
  root.add_subcommand("train", "Train a model");

  Json given = Json::object();
  std::vector<CLI::App*> parsers;
  for (Command& command : commands) {
    command.flags.push_back({"config", "FILE", "A TOML file whose keys are these options' names"});
    command.flags.push_back({"json", "", "Print one JSON object a line, and nothing else"});
    parsers.push_back(AddCommand(command, root, given));
  }
  try {
    root.parse(argc, argv);
  } catch (const CLI::Success& help) {
    root.exit(help);
    return Exit::kDone;
  } catch (const CLI::ParseError& error) {
    throw InputError("{}", error.what());
  }
  RejectExtras(root);

  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (!parsers[i]->parsed()) continue;
    const Arguments arguments(given, commands[i].flags);
    for (const Flag& flag : commands[i].flags) {
      if (flag.positional && flag.value_name != "DRIVER" && flag.key != "corpus" &&
          !(commands[i].name == "drive" && arguments.Has("world")) && !arguments.Has(flag.key)) {
        throw InputError("'{}' needs {}. {}", commands[i].name, flag.value_name, flag.help);
      }
    }
    const Exit exit = commands[i].run(arguments);
    FlushResults();
    return exit;
  }
  fmt::print(stderr, "{}", root.help());
  return Exit::kBadInput;
}

Exit MainOrMessage(int argc, char** argv, std::vector<Command> (*commands)()) {
  try {
    return Main(argc, argv, commands());
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "skidpad: %s\n", Printable(error.what(), "\n").c_str());
    return dynamic_cast<const InputError*>(&error) != nullptr ? Exit::kBadInput : Exit::kToolError;
  }
}

// LLVM's OpenMP keeps a file for each process, which only its destructors remove. If a killed
// process left an empty one, the next with that id dies of SIGBUS.
void RemoveOpenMpFile() {
  shm_unlink(fmt::format("/__KMP_REGISTERED_LIB_{}_{}", getpid(), getuid()).c_str());
}

}  // namespace

void RunProgram(int argc, char** argv, std::vector<Command> (*commands)()) {
  RemoveOpenMpFile();
  const auto code = static_cast<int>(MainOrMessage(argc, argv, commands));
  // No static object is destroyed: libtorch's take a tenth of a second, and a stalled generator's
  // thread may still use ours.
  std::fflush(nullptr);
  RemoveOpenMpFile();
  _exit(code);
}

}  // namespace skidpad::app
