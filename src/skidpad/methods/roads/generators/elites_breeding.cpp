#include "skidpad/methods/roads/generators/elites_breeding.h"

#include <algorithm>

#include "skidpad/road/overlap.h"

namespace skidpad::elites {
namespace {

constexpr int kStepsAfter = 7;  // What a camera sees from the critical place.

int StepAt(double along_m) { return std::max(0, static_cast<int>(along_m / kProfileStepM)); }

// Long enough to reach the speed limit.
int RunUpSteps(const Domain& domain) {
  const double speed_mps = FromKmh(domain.speed_limit_kmh);
  return StepAt(std::min(45 + speed_mps * speed_mps / 6, domain.map_size_m / 2));
}

// Keeps a run-up, and any stretch that passes by. The scenery is laid out from the start, so it
// stays the same only if that does.
void Crop(Design& child, bool keep_start, const Domain& domain, Rng& rng) {
  const int run_up = RunUpSteps(domain) + rng.Integer(0, 3);
  const int first =
      keep_start ? 0 : std::min(child.critical_step - run_up, std::max(0, child.other_step - 3));
  CurvatureProfile cropped;
  for (int step = first; step < std::max(child.critical_step, child.other_step) + kStepsAfter;
       ++step)
    cropped.push_back(child.CurvatureAt(step - child.critical_step));
  child.profile = std::move(cropped);
  child.critical_step -= first;
}

void ChangeWeather(Conditions& conditions, const GeneratorTask& task, Rng& rng) {
  const std::vector<const Condition*> occasional = task.domain.Occasional();
  std::vector<const Condition*> present;
  for (const Condition& condition : AllConditions()) {
    const auto [low, high] = task.domain.Range(condition);
    if (std::ranges::count(occasional, &condition) > 0) {
      if (conditions[condition] == condition.harmless) continue;
      present.push_back(&condition);
    }
    if (condition.is_weather || high > low)
      conditions.levels[condition.name] =
          std::clamp(conditions[condition] + 0.3 * (high - low) * rng.Normal(), low, high);
  }
  const std::vector<const Condition*> hazards = HazardsOf(task);
  if (hazards.empty()) return;
  // No more at once than ordinary drives often have.
  if (present.size() > 1 && rng.Chance(0.5)) {
    conditions.levels.erase(present[rng.Index(present.size())]->name);
  } else if (present.size() < 3) {
    MakeWorst(*hazards[rng.Index(hazards.size())], task.domain, conditions, rng);
  }
}

void Nudge(Design& child, const GeneratorTask& task, Rng& rng) {
  const double limit = 0.96 / task.domain.min_radius_m;
  for (int i = 0; i < std::ssize(child.profile); ++i) {
    const double size = i < child.critical_step - 3 ? 0.015 : 0.2;
    child.profile[i] = std::clamp(child.profile[i] + size * limit * rng.Normal(), -limit, limit);
  }
  if (rng.Chance(0.4)) ChangeWeather(child.conditions, task, rng);
  if (rng.Chance(0.15)) child.conditions.seed = rng.Seed();
}

enum class Edit {
  kReplace,
  kSharpest,
  kShift,
  kScale,
  kLengthen,
  kShorten,
  kMirror,
  kNewEnding,
  kStraightRunUp,
  kNoRunUp,
  kWeather,
  kWorld
};

void Mutate(Design& child, const GeneratorTask& task, Rng& rng) {
  CurvatureProfile& profile = child.profile;
  const double limit = 1 / task.domain.min_radius_m;
  const auto at = [&](int low, int high) {
    return profile.begin() + std::clamp(child.critical_step + rng.Integer(low, high), 1,
                                        static_cast<int>(profile.size()) - 1);
  };
  const auto start = at(-9, 3);
  const std::span stretch(start, std::min<std::size_t>(rng.Integer(1, 5), profile.end() - start));
  const double sees = task.has_camera ? 1 : 0;
  const std::array weights{3.0, 2.0, 2.0, 2.0, 1.0,        1.0,
                           0.5, 3.0, 0.5, 0.7, 1.5 * sees, 0.7 * sees};
  switch (static_cast<Edit>(rng.Weighted(weights))) {
    case Edit::kReplace:
      std::ranges::fill(stretch, rng.Uniform(-limit, limit));
      break;
    case Edit::kSharpest:
      std::ranges::fill(stretch, rng.Sign() * limit);
      break;
    case Edit::kShift:
      std::ranges::for_each(stretch, [by = 0.25 * limit * rng.Normal()](double& k) { k += by; });
      break;
    case Edit::kScale:
      std::ranges::for_each(profile, [by = rng.Uniform(0.7, 1.3)](double& k) { k *= by; });
      break;
    case Edit::kLengthen:
      child.critical_step += start - profile.begin() < child.critical_step - 3 ? 1 : 0;
      profile.insert(start, start[-1]);
      break;
    case Edit::kShorten:
      child.critical_step -= start - profile.begin() < child.critical_step - 3 ? 1 : 0;
      profile.erase(start);
      break;
    case Edit::kMirror:
      for (double& curvature : profile) curvature = -curvature;
      break;
    case Edit::kNewEnding: {
      const auto from = at(0, 3);
      std::fill(from, profile.end(), rng.Chance(0.3) ? 0 : rng.Uniform(-limit, limit));
      break;
    }
    case Edit::kStraightRunUp:
      std::fill(profile.begin(), at(-10, -3), 0);
      break;
    case Edit::kNoRunUp: {
      const auto first = at(-8, -2) - 1;
      child.critical_step -= static_cast<int>(first - profile.begin());
      profile.erase(profile.begin(), first);
      break;
    }
    case Edit::kWeather:
      ChangeWeather(child.conditions, task, rng);
      break;
    case Edit::kWorld:
      child.conditions.seed = rng.Seed();
      break;
  }
}

// Mostly a run-up, and then bends near the limit.
CurvatureProfile BoldProfile(const Domain& domain, Rng& rng) {
  CurvatureProfile profile(rng.Chance(0.2) ? 0 : rng.Integer(0, RunUpSteps(domain)));
  for (int bends = rng.Integer(2, 4); bends > 0; --bends) {
    const double curvature = rng.Sign() * rng.Uniform(0.6, 1.1) / domain.min_radius_m;
    profile.insert(profile.end(), rng.Integer(2, 8), curvature);
  }
  profile.insert(profile.end(), 4, 0);
  EaseProfile(profile, domain.min_radius_m);
  return profile;
}

}  // namespace

Design Design::Of(const RoadTest& road, const CriticalMoment& critical) {
  const Road built(road.points);
  return {ProfileOf(built), road.conditions, Angle(built.direction(0)), StepAt(critical.along_m),
          StepAt(critical.other_stretch_m.value_or(critical.along_m))};
}

Design Breed(Design parent, const GeneratorTask& task, Rng& rng) {
  // A failure that comes from what a camera sees rarely survives a large change.
  const bool gently = rng.Chance(!task.has_camera                            ? 0.1
                                 : parent.other_step != parent.critical_step ? 0.7
                                                                             : 0.25);
  if (!task.has_camera) parent.other_step = parent.critical_step;
  const bool near_start = parent.critical_step < 8;
  Crop(parent, /*keep_start=*/gently || rng.Chance(near_start ? 0.85 : 0.3), task.domain, rng);
  if (gently) {
    Nudge(parent, task, rng);
    return parent;
  }
  for (int edits = rng.Integer(1, 3); edits > 0; --edits) Mutate(parent, task, rng);
  EaseProfile(parent.profile, task.domain.min_radius_m);
  return parent;
}

Design Transplant(const Design& parent, const GeneratorTask& task, Rng& rng) {
  const double limit = 1 / task.domain.min_radius_m;
  const auto append_arcs = [&](CurvatureProfile& profile, int steps) {
    const std::size_t size = profile.size() + steps;
    while (profile.size() < size)
      profile.insert(profile.end(), rng.Integer(2, 6),
                     limit * std::clamp(rng.Uniform(-1.6, 1.6), -1.0, 1.0));
    profile.resize(size);
  };
  Design child = parent;
  child.profile.clear();
  // A failure can depend on how far the car has come.
  if (rng.Chance(0.3)) child.critical_step = rng.Integer(2, 30);
  const int before = std::min(child.critical_step, rng.Integer(0, 3));
  const int changed = std::min(child.critical_step - before, 7);
  for (int step = -child.critical_step; step < -before - changed; ++step)
    child.profile.push_back(parent.CurvatureAt(step) / 2);
  append_arcs(child.profile, changed);
  for (int step = -before, after = rng.Integer(0, 2); step <= after; ++step)
    child.profile.push_back(parent.CurvatureAt(step));
  append_arcs(child.profile, kStepsAfter);
  EaseProfile(child.profile, task.domain.min_radius_m);
  return child;
}

std::vector<const Condition*> HazardsOf(const GeneratorTask& task) {
  std::vector<const Condition*> hazards = task.domain.Occasional();
  std::erase_if(hazards,
                [&](const Condition* hazard) { return !hazard->Affects(task.has_camera); });
  return hazards;
}

void MakeWorst(const Condition& hazard, const Domain& domain, Conditions& conditions, Rng& rng) {
  const auto [low, high] = domain.Range(hazard);
  conditions.levels[hazard.name] =
      rng.Weighted(std::array{hazard.Size(low), hazard.Size(high)}) == 0 ? low : high;
}

Road FreshRoad(const GeneratorTask& task, Rng& rng) {
  const RoadSpace space = task.domain.Roads();
  // Roads that pass close to themselves are rare by chance, and confuse cameras.
  for (int tries = task.has_camera && rng.Chance(0.6) ? 40 : 0; tries > 0; --tries) {
    Road road = RandomRoad(space, rng);
    if (OtherStretchNear(road, 0, road.length_m(), space.bounds.width_m + 2.5)) return road;
  }
  for (int tries = rng.Chance(0.7) ? 5 : 0; tries > 0; --tries) {
    if (std::optional<Road> road = PlaceOnMap(BoldProfile(task.domain, rng), space, rng))
      return std::move(*road);
  }
  return RandomRoad(space, rng);
}

}  // namespace skidpad::elites
