#include "skidpad/nn/hub.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <optional>
#include <system_error>
#include <vector>

#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/text.h"

namespace skidpad::nn {
namespace {

namespace fs = std::filesystem;

constexpr int kNoClient = 127;

// Prints the folder, or else the reason. The client draws its own progress on a terminal.
constexpr std::string_view kDownloadScript = R"(
import sys
try:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars
except ImportError:
    sys.exit(127)
if not sys.stderr.isatty():
    disable_progress_bars()
try:
    print(snapshot_download(sys.argv[1], allow_patterns=sys.argv[2:]))
except Exception as error:
    print(type(error).__name__ + ": " + str(error).strip().partition("\n")[0])
    sys.exit(1)
)";

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// By the same variables, in the same order, as the client.
fs::path CacheFolder() {
  for (const auto& [name, below] : {std::pair{"HF_HUB_CACHE", ""},
                                    {"HUGGINGFACE_HUB_CACHE", ""},
                                    {"HF_HOME", "/hub"},
                                    {"XDG_CACHE_HOME", "/huggingface/hub"}}) {
    if (!Variable(name).empty()) return Variable(name) + below;
  }
  return Variable("HOME") + "/.cache/huggingface/hub";
}

bool Holds(const fs::path& folder, std::string_view file) {
  std::error_code ignored;
  return fs::is_regular_file(folder / file, ignored);
}

bool HoldsModel(const fs::path& folder) {
  return Holds(folder, kHubConfig) && Holds(folder, kHubWeights);
}

// timm keeps the preparation in its config, and transformers in a file of its own.
bool HoldsPreparation(const fs::path& folder) {
  return Holds(folder, kHubPreparation) ||
         ReadFile(folder / kHubConfig, 64 * kMegabyte).find("pretrained_cfg") != std::string::npos;
}

std::optional<fs::path> FindCached(std::string name) {
  name.replace(name.find('/'), 1, "--");
  const fs::path repository = CacheFolder() / ("models--" + name);
  if (!Holds(repository, "refs/main")) return std::nullopt;
  const fs::path folder =
      repository / "snapshots" / Trim(ReadFile(repository / "refs/main", kMegabyte));
  return HoldsModel(folder) ? std::optional(folder) : std::nullopt;
}

struct Finished {
  int exit_code = kNoClient;
  std::string last_line;
};

Finished RunProgram(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const bool started =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(ends[0], block.data(), block.size())) != 0;) {
    if (size < 0 && errno != EINTR) break;
    if (size > 0) output.append(block.data(), static_cast<std::size_t>(size));
  }
  close(ends[0]);
  if (!started) return {};
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  const std::string_view text = Trim(output);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 1,
          std::string(text.substr(text.rfind('\n') + 1))};
}

Finished RunClient(const std::string& name) {
  for (const char* python : {SKIDPAD_BUILD_PYTHON, "python3"}) {
    // -I keeps the current folder and PYTHONPATH from supplying modules.
    Finished client =
        RunProgram({python, "-I", "-c", std::string(kDownloadScript), name, std::string(kHubConfig),
                    std::string(kHubWeights), std::string(kHubPreparation)});
    if (client.exit_code != kNoClient) return client;
  }
  return {kNoClient, "no python3 with the package huggingface_hub was found"};
}

fs::path Checked(const fs::path& folder, const std::string& model) {
  for (const std::string_view file : {kHubConfig, kHubWeights}) {
    if (!Holds(folder, file)) {
      throw InputError("{}: has no {}. A pretrained model is a folder with {} and {}", model, file,
                       kHubConfig, kHubWeights);
    }
  }
  return folder;
}

}  // namespace

bool IsHubName(std::string_view name) {
  const auto is_word = [](std::string_view word) {
    return !word.empty() && word[0] != '.' && word[0] != '-' &&
           std::ranges::all_of(word, [](unsigned char letter) {
             return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_';
           });
  };
  const std::size_t slash = name.find('/');
  return slash != std::string_view::npos && is_word(name.substr(0, slash)) &&
         is_word(name.substr(slash + 1));
}

fs::path FindHubModel(const std::string& model) {
  std::error_code ignored;
  if (fs::is_directory(model, ignored)) return Checked(model, model);
  if (!IsHubName(model)) {
    throw InputError("'{}' is neither a folder nor a Hugging Face name such as microsoft/resnet-50",
                     model);
  }
  const std::optional<fs::path> cached = FindCached(model);
  if (cached && HoldsPreparation(*cached)) return *cached;
  const Finished client = RunClient(model);
  if (client.exit_code == 0) return Checked(client.last_line, model);
  if (cached) return *cached;
  throw InputError(
      "{0} is no folder, is not in Hugging Face's cache ({1}) and could not be downloaded:\n  {2}\n"
      "To supply it, run this on a machine with a network:\n"
      "  hf download {0} --include '*.json' --include {3} --local-dir {4}\n"
      "Then copy the folder {4} here, and give its path in place of the name.",
      model, CacheFolder().string(), client.last_line, kHubWeights,
      model.substr(model.find('/') + 1));
}

}  // namespace skidpad::nn
