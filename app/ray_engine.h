#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "skidpad/base/child_process.h"

namespace skidpad::app {

// The unlisted command that a Ray worker runs for each job.
inline constexpr std::string_view kJobCommand = "ray-job";
inline constexpr std::string_view kSharedDiskAdvice =
    "Every node needs skidpad, the inputs and --out at the same paths, on a shared disk";

// Runs commands on Ray, through ray_runner.py in a child process.
class RayEngine {
 public:
  struct Task {
    std::string name;
    std::vector<std::string> command;
  };

  // With an empty address, starts a local instance of `cpus` CPUs that ends with this object.
  RayEngine(const std::string& address, int cpus);

  // Returns once all have succeeded, and throws the error of the first that cannot.
  void Run(std::span<const Task> tasks, const std::function<void(double share_done)>& on_progress);

 private:
  void AwaitSuccess();

  ChildProcess runner_;
};

}  // namespace skidpad::app
