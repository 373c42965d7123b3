// The program with its main command alone, which builds in half the time.
#include "commands.h"
#include "program.h"

int main(int argc, char** argv) {
  skidpad::app::RunProgram(argc, argv, [] { return std::vector{skidpad::app::TestCommand()}; });
}
