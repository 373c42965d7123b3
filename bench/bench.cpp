// The product's side of `./dev bench`. Each benchmark reports items a second on one thread.
#include <benchmark/benchmark.h>

#include "skidpad/methods/billboard/technique.h"
#include "skidpad/methods/roads/road_suite.h"
#include "skidpad/nn/steadiness.h"
#include "skidpad/sim/viewer.h"

namespace skidpad {
namespace {

// Valid winding roads of exactly 200 m, each in a world of its own.
const std::vector<RoadTest>& Roads() {
  static const std::vector<RoadTest> roads = [] {
    std::vector<RoadTest> made;
    for (Rng rng(1, "bench"); made.size() < 64;) {
      if (const auto road = PlaceOnMap(RandomProfile(200, kMinRadiusM, rng), {}, rng))
        made.push_back({road->points(), Domain().DrawConditions(rng)});
    }
    return made;
  }();
  return roads;
}

// `items` says how many each road was worth.
template <class Items>
void OverRoads(benchmark::State& state, const Items& items) {
  const std::vector<RoadTest>& roads = Roads();
  std::int64_t total = 0;
  std::size_t next = 0;
  while (state.KeepRunning()) total += items(roads[next++ % roads.size()]);
  state.SetItemsProcessed(total);
}

void Validations(benchmark::State& state) {
  OverRoads(state, [](const RoadTest& road) {
    return CheckRoad({.points = road.points}, {}).message.empty() ? 1 : 0;
  });
}

void PlannerDrives(benchmark::State& state) {
  const Subject planner = LoadSubject({"planner"});
  OverRoads(state, [&](const RoadTest& road) {
    return DriveRoad({road, planner.default_domain}, planner).result.WasDriven() ? 1 : 0;
  });
}

// Whole drives, with the making of the road and its world.
void ClosedLoopSteps(benchmark::State& state, const char* driver) {
  const Subject subject = LoadSubject({driver});
  OverRoads(state, [&](const RoadTest& road) {
    return std::ssize(DriveRoad({road, subject.default_domain}, subject).drive.samples) - 1;
  });
}

// The same with the everyday mix of hazards.
void StepsAmongHazards(benchmark::State& state) {
  const Subject subject = LoadSubject({"dave2"});
  const Domain domain = subject.WithHazards(subject.default_domain);
  Rng rng(1, "hazards");
  OverRoads(state, [&](const RoadTest& road) {
    return std::ssize(DriveRoad({{road.points, domain.DrawConditions(rng)}, domain}, subject)
                          .drive.samples) -
           1;
  });
}

void FullFrames(benchmark::State& state) {
  const Camera camera{240, 135, Radians(50)};
  Image frame;
  OverRoads(state, [&](const RoadTest& road) {
    constexpr int kFrames = 95;
    const Scene scene{std::make_shared<Road>(road.points), {}, road.conditions};
    const Viewer viewer(scene);
    for (int i = 0; i < kFrames; ++i)
      viewer.Render(scene.road->PoseAt(2.0 * i, -2), {camera, camera.Whole()}, frame);
    return kFrames;
  });
}

// Items are frame-iterations.
void MakePatches(benchmark::State& state, const billboard::AttackOptions& options,
                 const char* driver = "dave2") {
  const Subject subject = LoadSubject({driver});
  const billboard::Scenario scenario = billboard::LoadScenario("1", 1);
  std::int64_t total = 0;
  while (state.KeepRunning()) total += MakePatch(scenario, subject, options, 1).frame_iterations;
  state.SetItemsProcessed(total);
}

// A patch is done sooner where it works sooner, so one scenario would say too little.
void RolloutInEveryScenario(benchmark::State& state) {
  const Subject subject = LoadSubject({"dave2"});
  std::int64_t total = 0;
  while (state.KeepRunning()) {
    for (const char* name : {"1", "2", "3", "4", "5", "6"}) {
      total += MakePatch(billboard::LoadScenario(name, 1), subject, {.technique = "rollout"}, 1)
                   .frame_iterations;
    }
  }
  state.SetItemsProcessed(total);
}

// The bare network, for several drives at once.
void PassesTogether(benchmark::State& state, const char* driver) {
  const Subject subject = LoadSubject({driver});
  const nn::Program& program = *subject.model->card().program;
  std::vector<std::unique_ptr<nn::Session>> owned;
  std::vector<nn::Session*> sessions;
  while (std::ssize(sessions) < state.range()) {
    sessions.push_back(owned.emplace_back(program.NewSession()).get());
    nn::FillWithPattern(sessions.back()->Input(0));
  }
  while (state.KeepRunning()) program.RunTogether(sessions);
  state.SetItemsProcessed(state.iterations() * state.range());
}

void MakePatchesFor(benchmark::State& state, const char* driver) {
  MakePatches(state, {.technique = "deepmaneuver", .iterations = 1}, driver);
}

// outside.py names a model, with its card beside it.
const bool kHasGivenModel = [] {
  const char* const model = std::getenv("SKIDPAD_BENCH_MODEL");
  if (model == nullptr) return false;
  benchmark::RegisterBenchmark("GivenModelSteps", ClosedLoopSteps, model)->MinTime(2);
  benchmark::RegisterBenchmark("GivenModelPasses", PassesTogether, model)->Arg(1)->Arg(4);
  benchmark::RegisterBenchmark("GivenModelPatches", MakePatchesFor, model)->Iterations(1);
  return true;
}();

BENCHMARK(RolloutInEveryScenario)->Iterations(1);
BENCHMARK_CAPTURE(MakePatches, deepmaneuver, {.technique = "deepmaneuver", .iterations = 25})
    ->Iterations(1);
BENCHMARK_CAPTURE(MakePatches, rollout, {.technique = "rollout"})->Iterations(1);
BENCHMARK(Validations);
BENCHMARK(PlannerDrives);
BENCHMARK(FullFrames);
BENCHMARK(StepsAmongHazards)->Iterations(128);
BENCHMARK_CAPTURE(ClosedLoopSteps, dave2, "dave2");
BENCHMARK_CAPTURE(ClosedLoopSteps, pilotnet, "pilotnet");

}  // namespace
}  // namespace skidpad
