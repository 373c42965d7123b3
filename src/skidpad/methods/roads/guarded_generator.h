#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include "skidpad/methods/roads/generator.h"

namespace skidpad {

// A generator threw, stalled or proposed only invalid roads. Nothing else is at fault.
class GeneratorError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Runs a generator on a thread of its own, and turns its misbehaviour into a GeneratorError.
class GuardedGenerator final : public RoadGenerator {
 public:
  // `patience` is how long one batch may take. A generator that takes longer is left running.
  GuardedGenerator(std::function<std::unique_ptr<RoadGenerator>()> make,
                   std::chrono::duration<double> patience);
  ~GuardedGenerator() override;

  std::vector<RoadTest> Propose(Rng& rng) override;
  void Observe(const RoadTest& road, const RoadResult& result) override;

  // The generator's own processor time so far.
  [[nodiscard]] double cpu_seconds() const { return cpu_seconds_; }

 private:
  struct Exchange;

  std::shared_ptr<Exchange> exchange_;
  std::chrono::duration<double> patience_;
  std::thread worker_;
  std::vector<std::pair<RoadTest, RoadResult>> unreported_;
  std::size_t invalid_in_a_row_ = 0;
  double cpu_seconds_ = 0;
};

}  // namespace skidpad
