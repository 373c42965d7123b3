#include "skidpad/base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>
#include <fstream>
#include <mutex>
#include <thread>

#include "skidpad/base/host.h"

namespace skidpad {

int AvailableThreads() {
  cpu_set_t allowed;
  int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                  ? CPU_COUNT(&allowed)
                  : static_cast<int>(std::thread::hardware_concurrency());
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    count = std::min(count, static_cast<int>(std::ceil(quota / period)));
  }
  return std::max(count, 1);
}

void ParallelFor(std::size_t count, int threads, const std::function<void(std::size_t)>& work,
                 const std::function<bool(std::size_t)>& commit) {
  std::atomic<std::size_t> next_to_start = 0;
  std::mutex mutex;  // Guards all below.
  std::size_t next_to_commit = 0;
  std::vector<bool> finished(count);
  std::vector<std::exception_ptr> errors(count);
  std::exception_ptr first_error;

  const auto stop = [&] { next_to_start = next_to_commit = count; };
  const auto worker = [&, host = CurrentHost()] {
    const HostScope scope(host);
    for (std::size_t i = next_to_start++; i < count; i = next_to_start++) {
      std::exception_ptr error;
      try {
        StopIfInterrupted();
        work(i);
      } catch (...) {
        error = std::current_exception();
      }
      const std::scoped_lock lock(mutex);
      finished[i] = true;
      errors[i] = error;
      try {
        while (next_to_commit < count && finished[next_to_commit]) {
          if (errors[next_to_commit]) std::rethrow_exception(errors[next_to_commit]);
          if (!commit(next_to_commit++)) stop();
        }
      } catch (...) {
        first_error = std::current_exception();
        stop();
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; i < count && std::cmp_less(i, threads); ++i)
      helpers.emplace_back(worker);
    worker();
  }
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace skidpad
