// The program with its main command alone, which builds much sooner.
#include "commands.h"
#include "program.h"

int main(int argc, char** argv) {
  skidpad::app::RunProgram(argc, argv, [] { return std::vector{skidpad::app::TestCommand()}; });
}
