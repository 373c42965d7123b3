// The product's side of bench/parking.py. Each benchmark reports items a second on one thread.
#include <benchmark/benchmark.h>

#include <cstdlib>

#include "skidpad/drivers/parking_agent.h"

namespace skidpad::parking {
namespace {

// Whole episodes in random lots under random actions, with an observation after each step.
void ParkingSteps(benchmark::State& state) {
  Rng rng(1, "bench");
  std::int64_t steps = 0;
  while (state.KeepRunning()) {
    Lot lot(RandomConfiguration(rng));
    while (lot.ending() == Ending::kUnfinished) {
      benchmark::DoNotOptimize(lot.Step({rng.Uniform(-1, 1), rng.Uniform(-1, 1)}));
      benchmark::DoNotOptimize(lot.Observe());
    }
    steps += lot.steps();
  }
  state.SetItemsProcessed(steps);
}

void ParkingEpisodes(benchmark::State& state) {
  const char* chosen = std::getenv("SKIDPAD_BENCH_AGENT");
  const Agent agent({chosen != nullptr ? chosen : std::string(kBundledAgent)});
  Rng rng(1, "bench");
  while (state.KeepRunning())
    benchmark::DoNotOptimize(agent.Play(RandomConfiguration(rng), Collisions::kExact));
  state.SetItemsProcessed(state.iterations());
}

BENCHMARK(ParkingSteps);
BENCHMARK(ParkingEpisodes);

}  // namespace
}  // namespace skidpad::parking
