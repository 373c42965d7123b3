// Each generator's own time, without its drives. Items are proposed roads.
#include <benchmark/benchmark.h>

#include <chrono>

#include "skidpad/methods/roads/generator.h"

namespace skidpad {
namespace {

void Generate(benchmark::State& state, const GeneratorEntry& entry) {
  const Subject planner = LoadSubject({"planner"});
  const GeneratorTask task{{.speed_limit_kmh = 70, .risk = 1.4, .oob_tolerance = 0.85}};
  std::int64_t proposed = 0;
  while (state.KeepRunning()) {
    std::chrono::duration<double> own{};
    const auto timed = [&](const auto& action) {
      const auto start = std::chrono::steady_clock::now();
      action();
      own += std::chrono::steady_clock::now() - start;
    };
    const auto generator = entry.make(task);
    Rng rng(1);
    for (std::size_t simulations = 0; simulations < task.simulations;) {
      std::vector<RoadTest> batch;
      timed([&] { batch = generator->Propose(rng); });
      for (const RoadTest& road : batch) {
        const RoadResult result = ExamineRoad({road, task.domain}, planner).result;
        timed([&] { generator->Observe(road, result); });
        simulations += result.WasDriven() ? 1 : 0;
      }
      proposed += std::ssize(batch);
    }
    state.SetIterationTime(own.count());
  }
  state.SetItemsProcessed(proposed);
}

const bool kRegistered = [] {
  for (const GeneratorEntry& entry : RoadGenerators()) {
    benchmark::RegisterBenchmark("Generate/" + std::string(entry.name), Generate, entry)
        ->Iterations(1)
        ->UseManualTime();
  }
  return true;
}();

}  // namespace
}  // namespace skidpad
