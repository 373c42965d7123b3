#include "commands.h"
#include "program.h"

int main(int argc, char** argv) {
  using namespace skidpad::app;
  RunProgram(argc, argv, [] {
    std::vector<Command> commands = Commands();
    // These take over the process, so the Python module has none of them.
    commands.insert(commands.end(), {ServeCommand(), SbftCommand(), ConfirmCommand(),
                                     MergeCommand(), RayJobCommand(), CompletionCommand(commands)});
    return commands;
  });
}
