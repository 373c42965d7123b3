// The default strategy. An agent cannot see parked cars, so it drives the same path whatever is
// parked, and a full lot fails whenever any lot does. That leaves four numbers to search: the goal
// and the start's pose. Trees make a first guess from the log, and a Gaussian process corrects it
// after each verdict. Only starts that would be new failures are tested.

#include <algorithm>
#include <numeric>

#include "skidpad/learn/gaussian_process.h"
#include "skidpad/methods/parking/novelty.h"
#include "skidpad/methods/parking/strategy.h"

namespace skidpad::parking {
namespace {

// After this many verdicts the trees are grown again, with them, and the process starts afresh.
constexpr std::size_t kVerdictsAForest = 100;
constexpr std::size_t kPoolSize = 2000;
constexpr std::size_t kNewcomers = 100;  // Of each sort, for each test.
constexpr std::size_t kMaxLogged = 20'000;
constexpr double kLeastProgress = 30;
constexpr double kHope = 0.15;
constexpr double kFinished = 100;  // The progress of the agent under test.

double Square(double value) { return value * value; }
double Square(Vec2 value) { return Dot(value, value); }

// The start as seen from the goal, turned so that the goal is to the north.
struct Approach {
  explicit Approach(const Configuration& lot) : goal(SpotPose(lot.goal, lot.row_spots)) {
    const Vec2 turn{goal.forward.y, 0};
    start = {Rotate(lot.start_m - goal.origin, turn),
             Rotate(Direction(2 * kPi * lot.heading_turns), turn)};
    side = start.origin.x < 0 ? -1 : 1;
    bearing = Mirrored(Unit(start.ToLocal({})));
  }

  // From the car's frame, as if the car started to the right of the goal.
  [[nodiscard]] Vec2 Mirrored(Vec2 local) const { return {local.x, local.y * side}; }

  Pose goal;
  Pose start;
  double side;   // 1 if the car starts to the right of the goal, and otherwise -1.
  Vec2 bearing;  // Of the goal from the car, mirrored.
};

auto TreeInputs(const Approach& view, double progress) {
  constexpr double kTurningRadiusM = 5.6;
  const Vec2 place{view.start.origin.x * view.side, view.start.origin.y};
  const Vec2 forward{view.start.forward.x * view.side, view.start.forward.y};
  // The centres of its tightest turns say whether the car can get into the spot in one sweep.
  const Vec2 left = place + LeftOf(forward) * kTurningRadiusM;
  const Vec2 right = place - LeftOf(forward) * kTurningRadiusM;
  const double east_m = view.goal.origin.x + view.start.origin.x * view.goal.forward.y;
  const std::array exact{view.start.origin.x,
                         place.x,
                         place.y,
                         forward.x,
                         forward.y,
                         view.bearing.x,
                         view.bearing.y,
                         left.x,
                         left.y,
                         right.x,
                         right.y,
                         Norm(left),
                         Norm(right),
                         east_m,
                         view.goal.forward.y,
                         progress};
  std::array<float, exact.size()> inputs{};
  std::ranges::copy(exact, inputs.begin());
  return inputs;
}

// Starts are alike if they have the same pose, or if they see the goal in the same direction from
// the same depth: failures lie along such bands, where an agent is torn between two manoeuvres.
double Covariance(const Approach& one, const Approach& other) {
  const Vec2 apart = one.start.origin - other.start.origin;
  const double depth = Square(apart.y / 3);
  const double pose =
      depth + Square(apart.x / 5) + Square((one.start.forward - other.start.forward) / 0.45);
  const double band = depth + Square((one.bearing - other.bearing) / 0.22) +
                      Square((std::abs(one.start.origin.x) - std::abs(other.start.origin.x)) / 15);
  const double kinship = (one.goal.forward == other.goal.forward ? 1 : 0.4) /
                         (1 + Square((one.goal.origin.x - other.goal.origin.x) / 30));
  // The last term is what only the very same approach tells.
  return kinship * (0.07 * std::exp(-pose / 2) +
                    (one.side == other.side ? 0.04 : 0.02) * std::exp(-band / 2) +
                    0.07 * std::exp(-4 * std::sqrt(pose)));
}

Configuration Filled(Configuration lot) {
  for (int spot = 0; spot < lot.spots(); ++spot) {
    if (spot != lot.goal) lot.parked.push_back(spot);
  }
  return lot;
}

Configuration RandomStart(Rng& rng) {
  return {.goal = rng.Integer(0, kMaxSpots - 1),
          .heading_turns = Hundredths(rng.Uniform()),
          .start_m = {Hundredths(rng.Uniform(-kStartLimitM.x, kStartLimitM.x)),
                      Hundredths(rng.Uniform(-kStartLimitM.y, kStartLimitM.y))}};
}

// The same approach to each other goal in the row, where the start stays inside its limits.
std::vector<Configuration> Shifts(const Configuration& lot) {
  std::vector<Configuration> shifts;
  for (int column = 0; column < kMaxRowSpots; ++column) {
    const int spots = column - lot.goal % kMaxRowSpots;
    const double x_m = Hundredths(lot.start_m.x + spots * kSpotSizeM.y);
    if (spots == 0 || std::abs(x_m) > kStartLimitM.x) continue;
    shifts.push_back({.goal = lot.goal + spots,
                      .heading_turns = lot.heading_turns,
                      .start_m = {x_m, lot.start_m.y}});
  }
  return shifts;
}

// A similar approach, half of the time to another goal.
Configuration Relative(Configuration lot, Rng& rng) {
  if (rng.Chance(0.5)) {
    const Pose start = Approach(lot).start;
    lot.goal = rng.Integer(0, lot.spots() - 1);
    const Pose goal = SpotPose(lot.goal, lot.row_spots);
    const Vec2 turn{goal.forward.y, 0};
    lot.start_m = goal.origin + Rotate(start.origin, turn);
    lot.heading_turns = Angle(Rotate(start.forward, turn)) / (2 * kPi);
  }
  const double reach = rng.Uniform(0.1, 1);
  const auto shaken = [&](double value, double limit) {
    return Hundredths(std::clamp(value + 2 * reach * rng.Normal(), -limit, limit));
  };
  lot.start_m = {shaken(lot.start_m.x, kStartLimitM.x), shaken(lot.start_m.y, kStartLimitM.y)};
  lot.heading_turns += 0.06 * reach * rng.Normal();
  lot.heading_turns = Hundredths(lot.heading_turns - std::floor(lot.heading_turns));
  return lot;
}

// 1 for a failure, and up to a half for a near miss.
double Severity(const Configuration& lot, const Episode& episode) {
  if (episode.failed()) return 1;
  double gap_m = kSpotSizeM.y;
  for (const Motion& car : episode.path) {
    const Pose pose{car.position_m, Direction(car.heading_rad)};
    for (const int spot : lot.parked)
      gap_m = std::min(gap_m, GapBetween(pose, SpotPose(spot, lot.row_spots)));
  }
  return 0.5 * std::exp(-std::max(gap_m, 0.0) / 0.4);
}

struct Candidate {
  Configuration lot;  // Without its parked cars.
  Approach approach;
  double guess = 0;  // The trees' chance of a failure.
  learn::GaussianProcess::Belief correction;
  double new_shifts = 0;
  double promise = 0;
};

class AdaptiveStrategy final : public Strategy {
 public:
  explicit AdaptiveStrategy(const TrainingLog& log) : known_(log.Failures()) {
    const std::size_t stride = log.episodes.size() / kMaxLogged + 1;
    for (std::size_t i = 0; i < log.episodes.size(); i += stride) {
      const LoggedEpisode& episode = log.episodes[i];
      const Configuration& lot = episode.configuration;
      // A success with nothing beside the goal says little about a full lot.
      const bool telling =
          episode.failed() || lot.IsOccupied(lot.goal - 1) || lot.IsOccupied(lot.goal + 1);
      if (telling && episode.progress >= kLeastProgress)
        AddLesson(Approach(lot), episode.progress, episode.failed());
    }
  }

  std::vector<Configuration> Propose(std::size_t /*most*/, Rng& rng) override {
    if (!forest_ || tested_.size() >= kVerdictsAForest) Restart(rng);
    const std::size_t parents = std::min(pool_.size(), kNewcomers);
    for (std::size_t i = 0; i < kNewcomers; ++i) {
      Add(RandomStart(rng));
      if (parents > 0) Add(Relative(pool_[rng.Index(parents)].lot, rng));
      if (!failures_.empty()) Add(Relative(failures_[rng.Index(failures_.size())], rng));
    }
    for (Candidate& candidate : pool_) Judge(candidate);
    std::ranges::stable_sort(pool_, std::greater(), &Candidate::promise);
    if (pool_.size() > kPoolSize) pool_.erase(pool_.begin() + kPoolSize, pool_.end());
    // An agent that fails everywhere can leave nothing new to find.
    return {Filled(pool_.empty() ? RandomStart(rng) : pool_.front().lot)};
  }

  void Observe(const Configuration& test, const Episode& episode) override {
    constexpr double kNoiseVariance = 0.01;
    Candidate tested = CandidateFor(test);
    Judge(tested);
    process_.Observe(tested.correction, Severity(test, episode) - tested.guess, kNoiseVariance);
    tested_.push_back(tested.approach);
    AddLesson(tested.approach, kFinished, episode.failed());
    std::erase_if(pool_, [&](const Candidate& other) {
      return episode.failed() ? KnownFailures::Alike(other.lot, test) : other.lot == tested.lot;
    });
    if (!episode.failed()) return;

    known_.Count(test);
    failures_.push_back(tested.lot);
    ++failures_by_goal_[test.goal];
    for (Candidate& other : pool_) {
      if (Distance(other.approach.start.origin, tested.approach.start.origin) <
          KnownFailures::kLeastM)
        CountShifts(other);
    }
    for (Configuration& shift : Shifts(test)) Add(std::move(shift));
  }

 private:
  void AddLesson(const Approach& approach, double progress, bool failed) {
    lessons_.Append(TreeInputs(approach, progress));
    verdicts_.Append(std::array{failed ? 1.0F : 0.0F});
  }

  void Restart(Rng& rng) {
    forest_.emplace(lessons_, verdicts_,
                    learn::ForestOptions{.trees = 40, .min_leaf = 2, .tries = 16}, rng);
    process_ = {};
    tested_.clear();
    pool_.clear();
    for (std::size_t i = 0; i < 3 * kPoolSize; ++i) Add(RandomStart(rng));
  }

  [[nodiscard]] Candidate CandidateFor(Configuration lot) const {
    lot.parked.clear();
    Candidate candidate{lot, Approach(lot)};
    const auto inputs = TreeInputs(candidate.approach, kFinished);
    for (std::size_t tree = 0; tree < forest_->tree_count(); ++tree) {
      // A large leaf has only one verdict, so a few of its rows are enough.
      auto rows = forest_->Neighbours(tree, inputs);
      rows = rows.first(std::min<std::size_t>(rows.size(), 8));
      for (const std::uint32_t row : rows)
        candidate.guess +=
            verdicts_.values[row] / static_cast<double>(rows.size() * forest_->tree_count());
    }
    // Without some hope, a pass would not make the search look elsewhere.
    candidate.guess = std::lerp(candidate.guess, 1.0, kHope);
    CountShifts(candidate);
    candidate.correction.variance = Covariance(candidate.approach, candidate.approach);
    return candidate;
  }

  void CountShifts(Candidate& candidate) const {
    candidate.new_shifts = static_cast<double>(std::ranges::count_if(
        Shifts(candidate.lot), [&](const Configuration& shift) { return known_.IsNew(shift); }));
  }

  void Add(Configuration lot) {
    if (known_.IsNew(lot)) pool_.push_back(CandidateFor(std::move(lot)));
  }

  // The promise is the new failures to expect from each simulation, counting the shifts that a
  // failure would lead to, less a charge for goals and rows that have had their share.
  void Judge(Candidate& candidate) const {
    constexpr double kShiftChance = 0.85;
    learn::GaussianProcess::Belief& correction = candidate.correction;
    while (correction.loadings.size() < tested_.size())
      process_.CatchUp(correction,
                       Covariance(candidate.approach, tested_[correction.loadings.size()]));
    const double chance = std::clamp(candidate.guess + correction.mean, 0.0, 1.0);
    const double follow_ups = chance * candidate.new_shifts;
    const int goal = candidate.lot.goal;
    const auto row = std::span(failures_by_goal_).subspan(goal - goal % kMaxRowSpots, kMaxRowSpots);
    const double crowding =
        0.3 * failures_by_goal_[goal] + 0.15 * std::reduce(row.begin(), row.end());
    candidate.promise = std::max(chance, (chance + kShiftChance * follow_ups) / (1 + follow_ups)) -
                        crowding / static_cast<double>(failures_.size() + 5);
  }

  KnownFailures known_;
  std::vector<Configuration> failures_;  // Of this run.
  std::array<double, kMaxSpots> failures_by_goal_{};
  learn::Matrix lessons_;
  learn::Matrix verdicts_;
  std::optional<learn::ExtraTrees> forest_;
  learn::GaussianProcess process_;
  std::vector<Approach> tested_;  // Since the forest was grown.
  std::vector<Candidate> pool_;   // The most promising first.
};

}  // namespace

std::unique_ptr<Strategy> MakeAdaptive(const StrategyContext& context) {
  return std::make_unique<AdaptiveStrategy>(context.log);
}

}  // namespace skidpad::parking
