#include "skidpad/methods/roads/generator.h"

#include "skidpad/base/text.h"
#include "skidpad/methods/roads/sbft_entrant.h"

namespace skidpad {

std::unique_ptr<RoadGenerator> MakeCrag(const GeneratorTask& task);
std::unique_ptr<RoadGenerator> MakeElites(const GeneratorTask& task);
std::unique_ptr<RoadGenerator> MakeEvoMbt(const GeneratorTask& task);
std::unique_ptr<RoadGenerator> MakeRandom(const GeneratorTask& task);
std::unique_ptr<RoadGenerator> MakeRigaa(const GeneratorTask& task);
std::unique_ptr<RoadGenerator> MakeRoadSign(const GeneratorTask& task);
std::unique_ptr<RoadGenerator> MakeSpirale(const GeneratorTask& task);
std::unique_ptr<RoadGenerator> MakeWogan(const GeneratorTask& task);

std::span<const GeneratorEntry> RoadGenerators() {
  static const std::array kGenerators{
      GeneratorEntry{"elites", MakeElites},           GeneratorEntry{"random", MakeRandom},
      GeneratorEntry{"crag", MakeCrag, true},         GeneratorEntry{"rigaa", MakeRigaa, true},
      GeneratorEntry{"wogan", MakeWogan, true},       GeneratorEntry{"evombt", MakeEvoMbt, true},
      GeneratorEntry{"roadsign", MakeRoadSign, true}, GeneratorEntry{"spirale", MakeSpirale, true},
  };
  return kGenerators;
}

GeneratorEntry FindRoadGenerator(std::string_view name) {
  if (name.find(':') != std::string_view::npos || name.ends_with(".py")) return SbftEntrant(name);
  std::vector<std::string_view> names;
  for (const GeneratorEntry& entry : RoadGenerators()) {
    if (entry.name == NormalName(name)) return entry;
    names.push_back(entry.name);
  }
  throw InputError("generator = '{}': unknown. {}", Excerpt(name), SuggestName(name, names));
}

GeneratorTask GeneratorTask::For(const Subject& subject, const Domain& domain, Budget budget) {
  GeneratorTask task{domain, subject.sees()};
  if (budget.unit == Budget::Unit::kSimulations) {
    task.simulations = static_cast<std::size_t>(budget.amount);
  } else {
    task.seconds = budget.amount;
  }
  task.drive_again = [subject, domain](const RoadTest& road) {
    return DriveRoad({road, domain}, subject);
  };
  return task;
}

RoadTest GeneratorTask::Test(std::vector<Vec2> points, Rng& rng) const {
  for (Vec2& point : points) point = Vec2{std::rint(point.x * 1e4), std::rint(point.y * 1e4)} / 1e4;
  return {std::move(points), domain.DrawConditions(rng)};
}

std::vector<Case> RoadSource::Propose(Rng& rng) {
  batch_ = generator_.Propose(rng);
  observed_ = 0;
  std::vector<Case> cases;
  cases.reserve(batch_.size());
  for (const RoadTest& road : batch_) cases.push_back(ToCase({road, domain_}));
  return cases;
}

void RoadSource::Observe(const Case& /*test*/, const Outcome& outcome) {
  const RoadTest& road = batch_.at(observed_++);
  const RoadResult result = RoadResultFrom(outcome);
  if (onlooker_) onlooker_(road, result);
  generator_.Observe(road, result);
}

}  // namespace skidpad
