// MAP-Elites over curvature profiles. A child changes the road shortly before the place where its
// parent failed or nearly did, and ends soon after it, so no drive is spent on road that is safe.
#include "skidpad/methods/roads/generator.h"
#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/road/overlap.h"
#include "skidpad/search/elite_archive.h"

namespace skidpad {
namespace {

constexpr std::size_t kBatch = 32;
constexpr int kStepsAfter = 7;  // Of kProfileStepM: what a camera sees from the critical place.

struct Parent {
  CurvatureProfile profile;
  Conditions conditions;
  double heading_rad;
  int critical_step;
  int other_step;  // Of a stretch that passes close by, and otherwise the critical one.
};

int Bin(double value, double width) { return static_cast<int>(std::floor(value / width)); }

class ElitesGenerator final : public RoadGenerator {
 public:
  explicit ElitesGenerator(const Domain& domain) : domain_(domain), space_(domain.Roads()) {}

  std::vector<RoadTest> Propose(Rng& rng) override {
    std::vector<RoadTest> batch(kBatch);
    for (RoadTest& test : batch) test = NextRoad(rng);
    return batch;
  }

  void Observe(const RoadTest& road, const RoadResult& result) override {
    if (!result.WasDriven() || result.excused) return;
    const CriticalMoment& critical = result.critical;
    const Situation situation(critical, road.conditions);
    const std::vector<int> niche{static_cast<int>(situation.bend),
                                 situation.bends_left,
                                 situation.after_opposite_bend,
                                 situation.towards_left,
                                 situation.beside_road,
                                 situation.at_dusk,
                                 situation.in_fog};
    const Road built(road.points);
    Parent parent{
        ProfileOf(built), road.conditions, Angle(built.direction(0)),
        std::max(0, Bin(critical.along_m, kProfileStepM)),
        std::max(0, Bin(critical.other_stretch_m.value_or(critical.along_m), kProfileStepM))};
    if (result.IsFailure()) {
      const Features& features = critical.features;
      failures_.Offer(niche,
                      {Bin(features.direction_coverage, 0.05), Bin(features.max_curvature, 0.005),
                       Bin(features.steering_std_deg, 10), Bin(features.mean_lane_position_m, 0.1)},
                      -critical.along_m, std::move(parent));
    } else {
      near_misses_.Offer(niche, {Bin(critical.bend_before, 0.025)}, -result.min_margin_m,
                         std::move(parent));
    }
  }

 private:
  RoadTest NextRoad(Rng& rng) {
    if (!(failures_.empty() && near_misses_.empty()) &&
        rng.Chance(failures_.empty() ? 0.7 : 0.88)) {
      const bool from_failure = near_misses_.empty() || (!failures_.empty() && rng.Chance(0.6));
      const Parent& parent = from_failure ? failures_.PickSparse(rng)
                                          : near_misses_.PickFit(rng, 1 << rng.Integer(2, 7));
      // A failure that comes from what the camera sees rarely survives a large change.
      const bool gently = rng.Chance(parent.other_step != parent.critical_step ? 0.7 : 0.25);
      for (int attempt = 0; attempt < 20; ++attempt) {
        if (std::optional<RoadTest> child = Breed(parent, gently, rng)) return *child;
      }
    }
    return {FreshRoad(rng).points(), domain_.DrawConditions(rng)};
  }

  // Roads that pass close to themselves are rare by chance, and confuse cameras.
  Road FreshRoad(Rng& rng) const {
    for (int tries = rng.Chance(0.7) ? 40 : 0;; --tries) {
      Road road = RandomRoad(space_, rng);
      if (tries == 0 || OtherStretchNear(road, 0, road.length_m(), space_.bounds.width_m + 2.5))
        return road;
    }
  }

  std::optional<RoadTest> Breed(Parent child, bool gently, Rng& rng) const {
    Crop(child, /*keep_start=*/gently, rng);
    if (gently) {
      Nudge(child, rng);
    } else {
      for (int edits = rng.Integer(1, 3); edits > 0; --edits) Mutate(child, rng);
      child.profile[0] = child.profile[1] = 0;  // Where the car is placed.
      EaseProfile(child.profile, space_.min_radius_m);
    }
    const std::optional<Road> road = PlaceOnMap(child.profile, space_, rng, child.heading_rad);
    return road ? std::optional(RoadTest{road->points(), child.conditions}) : std::nullopt;
  }

  // Keeps a run-up that is long enough to reach the speed limit, and any stretch that passes by.
  // The scenery is laid out from the start, so it stays the same only if that does.
  void Crop(Parent& child, bool keep_start, Rng& rng) const {
    const double speed_mps = FromKmh(domain_.speed_limit_kmh);
    const int run_up =
        Bin(std::min(45 + speed_mps * speed_mps / 6, space_.bounds.map_size_m / 2), kProfileStepM) +
        rng.Integer(0, 3);
    const int first =
        keep_start ? 0 : std::min(child.critical_step - run_up, std::max(0, child.other_step - 3));
    CurvatureProfile cropped;
    for (int step = first; step < std::max(child.critical_step, child.other_step) + kStepsAfter;
         ++step) {
      cropped.push_back(step >= 0 && step < std::ssize(child.profile) ? child.profile[step] : 0);
    }
    child.profile = std::move(cropped);
    child.critical_step -= first;
  }

  void Nudge(Parent& child, Rng& rng) const {
    const double limit = 0.96 / space_.min_radius_m;
    for (int i = 0; i < std::ssize(child.profile); ++i) {
      const double size = i < child.critical_step - 3 ? 0.015 : 0.2;
      child.profile[i] = std::clamp(child.profile[i] + size * limit * rng.Normal(), -limit, limit);
    }
    if (rng.Chance(0.4)) ChangeWeather(child.conditions, rng);
    if (rng.Chance(0.15)) child.conditions.seed = rng.Seed();
  }

  void ChangeWeather(Conditions& conditions, Rng& rng) const {
    const auto moved = [&](double value, Interval range) {
      return std::clamp(value + 0.3 * (range.high - range.low) * rng.Normal(), range.low,
                        range.high);
    };
    conditions.dusk = moved(conditions.dusk, domain_.dusk);
    conditions.fog = moved(conditions.fog, domain_.fog);
  }

  void Mutate(Parent& child, Rng& rng) const {
    CurvatureProfile& profile = child.profile;
    const double limit = 1 / space_.min_radius_m;
    const int first = std::clamp(child.critical_step + rng.Integer(-7, 2), 1,
                                 static_cast<int>(profile.size()) - 1);
    const auto start = profile.begin() + first;
    const std::span stretch(start,
                            std::min<std::size_t>(rng.Integer(1, 5), profile.size() - first));

    enum class Edit {
      kReplace,
      kSharpest,
      kShift,
      kScale,
      kLengthen,
      kShorten,
      kMirror,
      kWeather,
      kWorld
    };
    constexpr std::array kWeights{3.0, 2.0, 2.0, 2.0, 1.0, 1.0, 0.3, 1.5, 0.7};
    switch (static_cast<Edit>(rng.Weighted(kWeights))) {
      case Edit::kReplace:
        std::ranges::fill(stretch, rng.Uniform(-limit, limit));
        break;
      case Edit::kSharpest:
        std::ranges::fill(stretch, rng.Sign() * limit);
        break;
      case Edit::kShift:
        std::ranges::for_each(
            stretch, [by = 0.25 * limit * rng.Normal()](double& curvature) { curvature += by; });
        break;
      case Edit::kScale:
        std::ranges::for_each(
            profile, [by = rng.Uniform(0.75, 1.3)](double& curvature) { curvature *= by; });
        break;
      case Edit::kLengthen:
        profile.insert(start, profile[first - 1]);
        break;
      case Edit::kShorten:
        profile.erase(start);
        break;
      case Edit::kMirror:
        for (double& curvature : profile) curvature = -curvature;
        break;
      case Edit::kWeather:
        ChangeWeather(child.conditions, rng);
        break;
      case Edit::kWorld:
        child.conditions.seed = rng.Seed();
        break;
    }
  }

  Domain domain_;
  RoadSpace space_;
  EliteArchive<Parent> failures_;
  EliteArchive<Parent> near_misses_;
};

}  // namespace

std::unique_ptr<RoadGenerator> MakeElitesGenerator(const Domain& domain) {
  return std::make_unique<ElitesGenerator>(domain);
}

}  // namespace skidpad
