#include <algorithm>

#include "skidpad/methods/billboard/billboard_case.h"
#include "skidpad/workflows/harden.h"
#include "skidpad/workflows/kinds.h"

namespace skidpad {
namespace {

constexpr std::size_t kMostSpotsAKey = 2000;

// The next attack brings another patch, so the model must learn to ignore them all.
Image VariedPatch(Image picture, Rng& rng) {
  const double share = rng.Chance(0.5) ? 0 : rng.Uniform();
  for (std::uint8_t& level : picture.bytes) {
    if (rng.Chance(share)) level = rng.Chance(0.5) ? 0 : 255;
  }
  return picture;
}

}  // namespace

void WeakSpots::ByKey::Add(const Json& key, Spot spot) {
  ++count;
  if (spots[key].size() < kMostSpotsAKey) spots[key].push_back(std::move(spot));
}

const WeakSpots::Spot& WeakSpots::ByKey::Draw(Rng& rng) const {
  const std::vector<Spot>& alike =
      std::next(spots.begin(), static_cast<std::ptrdiff_t>(rng.Index(spots.size())))->second;
  return alike[rng.Index(alike.size())];
}

void WeakSpots::AddRun(const std::filesystem::path& folder, const Subject& subject) {
  const DrivingRunner runner(subject);
  JournalReader journal(folder);
  while (const std::optional<JournalEntry> entry = journal.Next()) {
    if (!entry->outcome.IsFailure()) continue;
    const std::string where = fmt::format("{}, case {}", folder.string(), entry->index);
    const Json key = runner.Describe(entry->test, entry->outcome).key;
    if (entry->test.kind == billboard::kBillboardKind) {
      const billboard::BillboardCase test = billboard::BillboardCaseFrom(entry->test, where);
      const billboard::Scenario& scenario = test.scenario;
      billboards_.Add(key, {scenario.SceneWith(test.picture),
                            scenario.domain.car,
                            {scenario.board.along_m - scenario.start_m, scenario.board.along_m}});
    } else {
      const auto [road, settings] = RoadCaseFrom(entry->test, where);
      const CriticalMoment critical = RoadResultFrom(entry->outcome).critical;
      roads_.Add(key, {settings.SceneOf(std::make_shared<Road>(road.points, settings.rules),
                                        road.conditions),
                       settings.car,
                       {critical.along_m - 5 - 2 * critical.speed_mps, critical.along_m + 3}});
    }
  }
}

LessonWorld WeakSpots::Draw(const Domain& domain, Rng& rng) const {
  const std::size_t kind = rng.Weighted(
      std::array{0.4, roads_.count > 0 ? 0.4 : 0.0, billboards_.count > 0 ? 0.2 : 0.0});
  if (kind == 0) return {LessonScene(domain, rng), domain.car};
  Spot spot = (kind == 1 ? roads_ : billboards_).Draw(rng);
  if (rng.Chance(0.8)) {
    const Conditions failed_in = std::exchange(spot.scene.conditions, domain.DrawConditions(rng));
    for (const auto& [hazard, level] : failed_in.Active()) {
      if (hazard->IsHazard()) spot.scene.conditions.levels[hazard->name] = level;
    }
  }
  if (kind == 2) {
    const bool on_surface = spot.scene.patch.has_value();
    Image& shown = on_surface ? spot.scene.patch->picture : spot.scene.boards[0].picture;
    const Image picture = shown = VariedPatch(shown, rng);
    if (rng.Chance(0.7)) {
      const billboard::Scenario other =
          (on_surface ? billboard::RandomDirtyRoad : billboard::RandomScenario)(domain, rng);
      spot = {other.SceneWith(picture),
              domain.car,
              {other.board.along_m - other.start_m, other.board.along_m}};
    }
  }
  return {std::move(spot.scene), spot.car, spot.along_m};
}

}  // namespace skidpad
