#pragma once

#include <functional>

#include "skidpad/methods/billboard/approach.h"
#include "skidpad/methods/billboard/probe.h"

namespace skidpad::billboard {

enum class Objective { kDirectional, kMse, kMae };
inline constexpr std::array<std::string_view, 3> kObjectiveNames{"directional", "mse", "mae"};

// What is left unset follows the technique and the maneuver, as in the paper.
struct AttackOptions {
  std::string technique = "rollout";
  int cells = 10;
  Injection injection = Injection::kRendered;

  std::optional<double> noise;  // Its standard deviation.
  int iterations = 400;
  double cut_on_m = 28;
  double cut_off = 0.62;  // The least share of the reachable set that must be on the road.
  std::optional<bool> clean_run;
  std::optional<Objective> objective;
  std::optional<double> decay;   // Frame i has the weight i to the power of minus this.
  std::optional<bool> preserve;  // Equation 1's term that keeps past frames at their actuation.
  bool warm_start = false;

  std::optional<int> rounds;  // Of rollout.

  static AttackOptions For(const Scenario& scenario);
};

AttackOptions WithLayers(AttackOptions options, std::span<const Fields> layers);
// Only what its technique uses.
Json ToJson(const AttackOptions& options);

// What a technique works with.
struct Attack {
  const Scenario& scenario;
  const Subject& subject;
  const AttackOptions& options;
  Rng rng;
  Injector injector;
  Probe probe;
  std::function<bool()> out_of_time;
  std::vector<Vec2> collection;  // For the report: the drive during which the patch was made.
  bool black_box = false;        // Gradients are estimated, and not asked for.
};

Patch DeepManeuver(Attack& attack);
Patch DeepBillboard(Attack& attack);
Patch DbbPlus(Attack& attack);
Patch Rollout(Attack& attack);

struct Technique {
  std::string_view name;
  Patch (*make)(Attack& attack);
  bool uses_gradients;
};

std::span<const Technique> Techniques();
std::vector<std::string_view> TechniqueNames();

struct MadePatch {
  Image picture;
  Injection injection = Injection::kRendered;  // What it was optimised for.
  std::int64_t frame_iterations = 0;
  double cpu_seconds = 0;
  std::vector<Vec2> collection;
  bool black_box = false;
};

inline constexpr std::string_view kBlackBoxNote =
    "The model gives no gradients, so the attack was black-box: it estimated them from the "
    "steering alone. That is weaker, and may miss patches that work.";

// Runs on the calling thread. Throws NothingToAttack, and never returns a patch that no gradient
// has shaped as if it were a result. Only rollout heeds `out_of_time`.
MadePatch MakePatch(const Scenario& scenario, const Subject& subject, const AttackOptions& options,
                    std::uint64_t seed, std::function<bool()> out_of_time = {});

}  // namespace skidpad::billboard
