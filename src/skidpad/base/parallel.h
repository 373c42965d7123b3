#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace skidpad {

// The CPUs that this process may use, by its affinity mask and its container's quota.
int AvailableThreads();

// Calls `work(i)` for each i below `count` on up to `threads` threads, and `commit(i)` one at a
// time in the order of i. Once `commit` returns false nothing more is started or committed.
// If `work(i)` throws, everything before i is committed and then the exception is passed on.
// So what is committed never depends on the number of threads.
void ParallelFor(std::size_t count, int threads, const std::function<void(std::size_t)>& work,
                 const std::function<bool(std::size_t)>& commit);

// As ParallelFor, handing each result of `work(i)` to `commit(i, result)`.
template <class Work, class Commit>
void ParallelStream(std::size_t count, int threads, const Work& work, const Commit& commit) {
  std::vector<std::optional<std::invoke_result_t<Work, std::size_t>>> results(count);
  ParallelFor(
      count, threads, [&](std::size_t i) { results[i].emplace(work(i)); },
      [&](std::size_t i) { return commit(i, std::exchange(results[i], std::nullopt).value()); });
}

template <class Work>
auto ParallelMap(std::size_t count, int threads, const Work& work) {
  std::vector<std::invoke_result_t<Work, std::size_t>> results;
  results.reserve(count);
  ParallelStream(count, threads, work, [&](std::size_t, auto result) {
    results.push_back(std::move(result));
    return true;
  });
  return results;
}

}  // namespace skidpad
