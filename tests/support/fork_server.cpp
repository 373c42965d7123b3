// Loading libtorch takes longer than most commands of the tests. Preloaded into the program, this
// lets it start up once and then run its own `main` in a fork for each request.
//
// A request on standard input is strings that each end in a null: the working folder, the files for
// output and errors, the number of variables and those, and the number of arguments and those.
// The answer is a line with the wait status.

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

namespace {

using Main = int (*)(int, char**, char**);
Main programs_main = nullptr;
constexpr unsigned kMostSeconds = 500;

std::string ReadString() {
  std::string text;
  if (!std::getline(std::cin, text, '\0')) std::exit(0);
  return text;
}

std::vector<std::string> ReadList() {
  std::vector<std::string> list(std::stoul(ReadString()));
  for (std::string& text : list) text = ReadString();
  return list;
}

int Serve(int /*argc*/, char** /*argv*/, char** /*variables*/) {
  while (true) {
    const std::string folder = ReadString();
    const std::string out = ReadString();
    const std::string errors = ReadString();
    std::vector<std::string> variables = ReadList();
    std::vector<std::string> arguments = ReadList();
    const pid_t child = fork();
    if (child == 0) {
      if (chdir(folder.c_str()) != 0 || std::freopen("/dev/null", "r", stdin) == nullptr ||
          std::freopen(out.c_str(), "w", stdout) == nullptr ||
          std::freopen(errors.c_str(), "w", stderr) == nullptr) {
        std::abort();
      }
      std::setvbuf(stderr, nullptr, _IONBF, 0);
      clearenv();
      for (std::string& variable : variables) putenv(variable.data());
      std::vector<char*> pointers(arguments.size() + 1);
      for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
      alarm(kMostSeconds);
      std::exit(programs_main(static_cast<int>(arguments.size()), pointers.data(), environ));
    }
    int status = 0;
    if (waitpid(child, &status, 0) != child) std::abort();
    std::cout << status << '\n' << std::flush;
  }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the C library's name
extern "C" int __libc_start_main(Main main, int argc, char** argv, void* init, void* fini,
                                 void* loader_fini, void* stack_end) {
  programs_main = main;
  const auto start =
      reinterpret_cast<decltype(&__libc_start_main)>(dlsym(RTLD_NEXT, "__libc_start_main"));
  return start(Serve, argc, argv, init, fini, loader_fini, stack_end);
}
