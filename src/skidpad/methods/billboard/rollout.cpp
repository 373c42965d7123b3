// Our own technique. It optimises what the car does in closed loop, over jittered drives.
//
// Each round drives past the current patch and finds how far the car falls short of its goals.
// A linear model of the closed loop then says how each frame's steering moves the car at each goal,
// and the patch takes a few Adam steps to close those gaps. For a model without gradients, the
// steering at pairs of randomly shaken patches gives the steps their direction.
#include <algorithm>

#include "skidpad/methods/billboard/technique.h"

namespace skidpad::billboard {
namespace {

// Tuned on dave2, in worlds 100 to 103.
constexpr double kResponseS = 0.55;  // When a nudge of the steering has moved the car furthest.
constexpr double kSpareM =
    1;  // It aims this far beyond success, for the drives that it does not see.
constexpr int kFramesARound = 32;
constexpr int kStepsARound = 12;
// It stops once this many drives in a row, each with new jitter, have succeeded.
constexpr int kSureAfter = 12;
// A board is left as it is after kHoldAfter of them, so that the rest are drives of one patch.
constexpr int kHoldAfter = 5;
constexpr int kBoardSureAfter = 25;
constexpr double kLearningRate = 0.035;
// Gradients are taken at patches this far off, which smooths a jagged landscape as the paper's
// noise does. Only the board changes, so the rest of each frame's activations are reused.
constexpr double kShake = 0.13;

// How a patch on the surface goes about it. A model steers back hard near the road's edge, so
// where a plain push stalls there, the car is first drawn to the other side and then thrown across.
// Tuned on udacity-pilotnet and shastri-lake, with seeds 101 to 105.
struct Plan {
  double exit_m = 0;     // Before the patch's end.
  double wind_up_m = 0;  // Before the exit; 0 for none.
  double response_s = kResponseS;
  double learning_rate = kLearningRate;
  double shake = kShake;
  bool starts_open_loop = false;  // From DeepBillboard's patch, and not from grey.
};
constexpr std::array kSurfacePlans{Plan{8, 0, 1.5, 0.1}, Plan{4, 16, 0.8, 0.1},
                                   Plan{12, 14, 0.8, 0.1}, Plan{0, 20, 0.8, 0.1}};

// A descent on a board often stalls where one with finer steps, another start or another model of
// the loop does not. Tuned on dave2, in world 100.
constexpr std::array kBoardPlans{Plan{}, Plan{0, 0, kResponseS, 0.02, 0.05, true},
                                 Plan{0, 0, kResponseS, 0.02, 0.05}, Plan{0, 0, 0.3, 0.025, 0.06}};

// The car should be `shift_m` further left at `time_s`.
struct Goal {
  double time_s;
  double shift_m;
};

struct Trial {
  std::vector<Sight> sights;
  std::vector<double> times_s;
  std::vector<Goal> goals;
  double shortfall_m = 0;       // Below zero is success.
  double metres_per_share = 0;  // Sideways speed gained by one frame of full lock.
  std::vector<Vec2> path;
  double response_s = 0;
  double shake = 0;
};

// Leaving the lane or hitting the board, whichever is nearer on the wanted side.
void AimAtDirection(const Scenario& scenario, const Pass& pass, Trial& trial) {
  const RoadLayout& layout = scenario.domain.layout;
  const Footprint body = MakeCar(scenario.domain.car).body;
  const Board board = scenario.BoardWith({});
  const double edge_m =
      layout.lane_width_m / 2 +
      (scenario.by_tolerance ? (2 * scenario.domain.oob_tolerance - 1) * body.left_m : 0);
  const double last_seen_s = trial.times_s.empty() ? 0 : trial.times_s.back();
  double best_rank = 1e9;
  trial.shortfall_m = 1e9;
  for (const DriveSample& sample : pass.drive.samples) {
    const double pushed_m = scenario.Push() * (sample.place.left_m - layout.lane_centre_left_m());
    double gap_m = edge_m - pushed_m;
    if (!scenario.on_surface &&
        (scenario.Push() * sample.state.pose.ToLocal(board.pose.origin).y > 0 ||
         (pass.crashed && pushed_m > 1))) {
      const double to_board_m = GapToBoard(sample.state.pose, body, board);
      // A hit further from the board's edge is a surer one.
      const double depth_m =
          board.width_m / 2 + body.left_m -
          std::abs(board.pose.ToLocal(sample.state.pose.ToWorld({body.front_m, 0})).y);
      gap_m = std::min(gap_m, to_board_m > 0 ? to_board_m : -std::abs(depth_m));
    }
    trial.shortfall_m = std::min(trial.shortfall_m, gap_m);
    // While the patch is weak, the best moment is soon after the board was largest.
    const double rank = gap_m + 0.3 * std::abs(sample.time_s - last_seen_s - kResponseS / 2);
    if (rank < best_rank)
      trial.goals.assign(1, {sample.time_s, scenario.Push() * std::max(gap_m + kSpareM, 0.0)});
    best_rank = std::min(best_rank, rank);
  }
  trial.shortfall_m = std::max(trial.shortfall_m, -kSpareM);
}

void AimAcrossPatch(const Scenario& scenario, const Plan& plan, const Drive& drive, Trial& trial) {
  constexpr double kOtherSideM = 1;
  const auto aim = [&](double before_end_m, double pushed_m) {
    const DriveSample at = std::ranges::min(drive.samples, {}, [&](const DriveSample& sample) {
      return std::abs(sample.place.along_m - scenario.board.along_m + before_end_m);
    });
    const double short_m =
        pushed_m -
        scenario.Push() * (at.place.left_m - scenario.domain.layout.lane_centre_left_m());
    trial.goals.push_back({at.time_s, short_m * pushed_m > 0 ? scenario.Push() * short_m : 0});
  };
  trial.goals.clear();
  aim(plan.exit_m, scenario.domain.layout.lane_width_m / 2 + kSpareM);
  if (plan.wind_up_m > 0) aim(plan.exit_m + plan.wind_up_m, -kOtherSideM);
}

void AimAtWaypoints(const Scenario& scenario, const Pass& pass, Trial& trial) {
  trial.shortfall_m = pass.waypoint_miss_m - 1;
  for (const Vec2 waypoint : scenario.waypoints) {
    const DriveSample nearest =
        std::ranges::min(pass.drive.samples, {}, [&](const DriveSample& sample) {
          return std::abs(sample.place.along_m - scenario.board.along_m - waypoint.x);
        });
    trial.goals.push_back({nearest.time_s, waypoint.y - nearest.place.left_m});
  }
}

Trial DriveWith(const Patch& patch, const Plan& plan, Attack& attack) {
  const Scenario& scenario = attack.scenario;
  const Patch rounded(patch.Picture());
  Approach approach(scenario, attack.subject, Patch(1).Picture(), attack.rng.Seed());
  Trial trial{.response_s = plan.response_s, .shake = plan.shake};
  while (!approach.done()) {
    const double time_s = approach.now().time_s;
    trial.path.push_back(approach.now().state.pose.origin);
    Sight sight = approach.Look(attack.injector);
    approach.Step(sight.Paint(rounded));
    if (!sight.shares.empty()) {
      trial.sights.push_back(std::move(sight));
      trial.times_s.push_back(time_s);
    } else if (approach.now().place.along_m >
                   scenario.board.along_m +
                       (scenario.waypoints.empty() ? 0 : scenario.waypoints.back().x) + 1 &&
               (trial.times_s.empty() || time_s > trial.times_s.back() + 2 * kResponseS)) {
      break;  // The board has done what it can.
    }
  }
  const Task& task = approach.loop.task();
  trial.metres_per_share = task.speed_limit_mps * task.speed_limit_mps * task.car.max_steer_rad /
                           task.car.wheelbase_m() * approach.loop.dt_s();
  if (scenario.waypoints.empty()) {
    AimAtDirection(scenario, {scenario, approach.loop.drive}, trial);
    if (scenario.on_surface) AimAcrossPatch(scenario, plan, approach.loop.drive, trial);
  } else {
    AimAtWaypoints(scenario, {scenario, approach.loop.drive}, trial);
  }
  return trial;
}

// How far one frame of full lock moves the car by a later time, while the model steers back.
double Response(const Trial& trial, double later_s) {
  return later_s <= 0 ? 0
                      : trial.metres_per_share * later_s * std::exp(-later_s / trial.response_s);
}

// A frame in the probe.
struct Frame {
  std::vector<double> leverage_m;  // By goal, for all the frames that this one stands for.
  double driven = 0;               // Its steering in the trial.
  double change = 0;
};

// Spreads the frames evenly over their influence on the goals.
std::vector<Frame> PickFrames(Trial& trial, Attack& attack) {
  std::vector<double> influence(trial.sights.size());
  double total = 0;
  for (std::size_t i = 0; i < influence.size(); ++i) {
    for (const Goal& goal : trial.goals)
      influence[i] += Response(trial, goal.time_s - trial.times_s[i]);
    influence[i] *= std::pow(static_cast<double>(trial.sights[i].shares.size()), 0.25);
    total += influence[i];
  }
  attack.probe.Clear();
  std::vector<Frame> frames;
  const double spacing = total / kFramesARound;
  double passed = attack.rng.Uniform(0, spacing);
  for (std::size_t i = 0; i < influence.size() && total > 0; ++i) {
    passed += influence[i];
    if (passed < spacing) continue;
    passed = std::fmod(passed, spacing);
    Frame& frame = frames.emplace_back();
    for (const Goal& goal : trial.goals) {
      frame.leverage_m.push_back(Response(trial, goal.time_s - trial.times_s[i]) *
                                 std::max(1.0, spacing / influence[i]));
    }
    attack.probe.Add(std::move(trial.sights[i]));
  }
  return frames;
}

// The direction in which the patch closes the trial's gaps.
std::vector<float> Gradient(const Patch& patch, const Trial& trial, std::vector<Frame>& frames,
                            bool first_step, Attack& attack) {
  bool& black_box = attack.black_box;
  // What is left of each gap, by the steering of the step before.
  std::vector<double> left_m;
  for (std::size_t goal = 0; goal < trial.goals.size(); ++goal) {
    left_m.push_back(trial.goals[goal].shift_m);
    for (const Frame& frame : frames) left_m.back() -= frame.leverage_m[goal] * frame.change;
  }
  std::vector<float> gradient(patch.values.size());
  Patch shaken = patch;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    for (std::size_t k = 0; (black_box || i % 4 == 0) && k < patch.values.size(); ++k) {
      shaken.values[k] =
          patch.values[k] + static_cast<float>(attack.rng.Uniform(-trial.shake, trial.shake));
    }
    Frame& frame = frames[i];
    const double steering = attack.probe.Steering(i, shaken);
    if (first_step) frame.driven = std::clamp(steering, -1.0, 1.0);
    frame.change = std::clamp(steering, -1.0, 1.0) - frame.driven;
    double pull = 0;
    for (std::size_t goal = 0; goal < left_m.size(); ++goal)
      pull += left_m[goal] * frame.leverage_m[goal];
    // Asking for more than full lock gains nothing.
    if (steering * pull > 1.2 * std::abs(pull)) continue;
    black_box = black_box || !attack.probe.AddGradient(pull, gradient);
    if (black_box) attack.probe.AddEstimate(i, patch, shaken, steering, pull, gradient);
  }
  if (attack.scenario.on_surface) MakeGrey(gradient);
  return gradient;
}

class Adam {
 public:
  explicit Adam(std::size_t size) : momentum_(size), spread_(size) {}

  void Ascend(std::span<const float> gradient, double rate, Patch& patch) {
    ++steps_;
    rate *= std::sqrt(1 - std::pow(0.99, steps_)) / (1 - std::pow(0.8, steps_));
    for (std::size_t i = 0; i < gradient.size(); ++i) {
      momentum_[i] = std::lerp(gradient[i], momentum_[i], 0.8);
      spread_[i] = std::lerp(gradient[i] * gradient[i], spread_[i], 0.99);
      patch.values[i] = static_cast<float>(std::clamp(
          patch.values[i] + rate * momentum_[i] / (std::sqrt(spread_[i]) + 1e-12), 0.0, 1.0));
    }
  }

 private:
  std::vector<double> momentum_, spread_;
  int steps_ = 0;
};

struct Candidate {
  Patch patch;
  double shortfall_m = 0;
  std::vector<Vec2> path;
  bool is_sure = false;
};

Candidate Descend(const Plan& plan, int rounds, Attack& attack) {
  Patch patch = plan.starts_open_loop && attack.scenario.waypoints.empty()
                    ? DeepBillboard(attack)
                    : Patch(attack.options.cells);
  Adam adam(patch.values.size());
  std::optional<Candidate> best;
  double recent_m = 0;
  int successes = 0;
  const bool is_board = !attack.scenario.on_surface;
  const int sure_after = is_board ? kBoardSureAfter : kSureAfter;
  for (int round = 0; round < rounds && (round < 2 || !attack.out_of_time()); ++round) {
    Trial trial = DriveWith(patch, plan, attack);
    // One lucky drive says little, so a patch is judged with its forerunners.
    recent_m = std::lerp(recent_m, trial.shortfall_m, round == 0 ? 1 : 0.35);
    if (round > 0 && (!best || recent_m <= best->shortfall_m)) best = {patch, recent_m, trial.path};
    successes = trial.shortfall_m < 0 ? successes + 1 : 0;
    if (is_board && successes == sure_after) best = {patch, recent_m, trial.path};
    if (successes == sure_after) break;
    if (is_board && successes >= kHoldAfter) continue;
    std::vector<Frame> frames = PickFrames(trial, attack);
    double rate = plan.learning_rate * (1 - 0.92 * round / rounds);
    // A throw across the road is easily spoilt.
    if (attack.scenario.on_surface && successes > 0) rate /= 5;
    for (int step = 0; step < kStepsARound; ++step)
      adam.Ascend(Gradient(patch, trial, frames, step == 0, attack), rate, patch);
  }
  Candidate found = best.value_or(Candidate{patch});
  found.is_sure = successes == sure_after;
  return found;
}

}  // namespace

Patch Rollout(Attack& attack) {
  const bool has_waypoints = !attack.scenario.waypoints.empty();
  const bool throws_across = attack.scenario.on_surface && !has_waypoints;
  const std::array<Plan, 4>& plans = throws_across ? kSurfacePlans : kBoardPlans;
  const int rounds_a_plan = throws_across ? 40 : has_waypoints ? 220 : 100;
  // On the surface, the first plan soon shows whether it will do.
  const int first_rounds = throws_across ? 24 : rounds_a_plan;
  int rounds = attack.options.rounds.value_or(first_rounds + 3 * rounds_a_plan);
  Candidate best = Descend(plans[0], std::min(rounds, first_rounds), attack);
  rounds -= first_rounds;
  // A fine shake tells a black box too little.
  const std::size_t count = attack.black_box && !throws_across ? 1 : plans.size();
  for (std::size_t i = 1; i < count && rounds > 1 && !best.is_sure && !attack.out_of_time();
       ++i, rounds -= rounds_a_plan) {
    Candidate next = Descend(plans[i], std::min(rounds, rounds_a_plan), attack);
    if (next.is_sure || next.shortfall_m < best.shortfall_m) best = std::move(next);
  }
  attack.collection = std::move(best.path);
  return best.patch;
}

}  // namespace skidpad::billboard
