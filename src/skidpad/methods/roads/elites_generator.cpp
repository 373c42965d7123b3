// MAP-Elites over curvature profiles. A child changes the road shortly before the place where its
// parent failed or nearly did, and ends soon after it, so no drive is spent on road that is safe.
#include "skidpad/methods/roads/generator.h"
#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/search/elite_archive.h"

namespace skidpad {
namespace {

constexpr std::size_t kBatch = 32;
constexpr int kStepsAfter = 7;  // Of kProfileStepM: what a camera sees from the critical place.

struct Parent {
  CurvatureProfile profile;
  Conditions conditions;
  int critical_step;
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
    const std::vector<int> niche{static_cast<int>(situation.bend), situation.bends_left, situation.after_opposite_bend,
                                 situation.towards_left, situation.at_dusk, situation.in_fog};
    Parent parent{ProfileOf(Road(road.points)), road.conditions, std::max(0, Bin(critical.along_m, kProfileStepM))};
    if (result.IsFailure()) {
      const Features& features = critical.features;
      failures_.Offer(niche, {Bin(features.direction_coverage, 0.05), Bin(features.max_curvature, 0.005),
                              Bin(features.steering_std_deg, 10), Bin(features.mean_lane_position_m, 0.1)},
                      -critical.along_m, std::move(parent));
    } else {
      near_misses_.Offer(niche, {Bin(critical.bend_before, 0.025)}, -result.min_margin_m, std::move(parent));
    }
  }

 private:
  RoadTest NextRoad(Rng& rng) {
    for (int attempt = 0; attempt < 20 && !(failures_.empty() && near_misses_.empty()) && rng.Chance(0.92); ++attempt) {
      const bool from_failure = near_misses_.empty() || (!failures_.empty() && rng.Chance(0.6));
      Parent child = from_failure ? failures_.PickSparse(rng) : near_misses_.PickFit(rng, 10);
      Crop(child, rng);
      for (int edits = rng.Integer(1, 3); edits > 0; --edits) Mutate(child, rng);
      child.profile[0] = child.profile[1] = 0;  // Where the car is placed.
      EaseProfile(child.profile, space_.min_radius_m);
      if (const auto road = PlaceOnMap(child.profile, space_, rng)) return {road->points(), child.conditions};
    }
    return {RandomRoad(space_, rng).points(), domain_.DrawConditions(rng)};
  }

  // Keeps a run-up that is long enough to reach the speed limit.
  void Crop(Parent& child, Rng& rng) const {
    const double speed_mps = FromKmh(domain_.speed_limit_kmh);
    const int run_up = Bin(std::min(45 + speed_mps * speed_mps / 6, space_.bounds.map_size_m / 2), kProfileStepM) + rng.Integer(0, 3);
    CurvatureProfile cropped;
    for (int step = child.critical_step - run_up; step < child.critical_step + kStepsAfter; ++step) {
      cropped.push_back(step >= 0 && step < std::ssize(child.profile) ? child.profile[step] : 0);
    }
    child.profile = std::move(cropped);
    child.critical_step = run_up;
  }

  void Mutate(Parent& child, Rng& rng) const {
    CurvatureProfile& profile = child.profile;
    const double limit = 1 / space_.min_radius_m;
    const int first = std::clamp(child.critical_step + rng.Integer(-7, 2), 1, static_cast<int>(profile.size()) - 1);
    const auto start = profile.begin() + first;
    const std::span stretch(start, std::min<std::size_t>(rng.Integer(1, 5), profile.size() - first));
    const auto nudge = [&](double value, Interval range) {
      return std::clamp(value + 0.3 * (range.high - range.low) * rng.Normal(), range.low, range.high);
    };

    enum class Edit { kReplace, kSharpest, kShift, kScale, kLengthen, kShorten, kMirror, kWeather, kWorld };
    constexpr std::array kWeights{3.0, 2.0, 2.0, 2.0, 1.0, 1.0, 0.3, 1.5, 0.7};
    switch (static_cast<Edit>(rng.Weighted(kWeights))) {
      case Edit::kReplace:
        std::ranges::fill(stretch, rng.Uniform(-limit, limit));
        break;
      case Edit::kSharpest:
        std::ranges::fill(stretch, rng.Sign() * limit);
        break;
      case Edit::kShift:
        std::ranges::for_each(stretch, [by = 0.25 * limit * rng.Normal()](double& curvature) { curvature += by; });
        break;
      case Edit::kScale:
        std::ranges::for_each(profile, [by = rng.Uniform(0.75, 1.3)](double& curvature) { curvature *= by; });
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
        child.conditions.dusk = nudge(child.conditions.dusk, domain_.dusk);
        child.conditions.fog = nudge(child.conditions.fog, domain_.fog);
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

std::unique_ptr<RoadGenerator> MakeElitesGenerator(const Domain& domain) { return std::make_unique<ElitesGenerator>(domain); }

}  // namespace skidpad
