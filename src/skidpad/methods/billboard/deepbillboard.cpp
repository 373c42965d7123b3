// The DeepManeuver paper's two baselines: one optimisation over the frames of a clean drive.
#include "skidpad/methods/billboard/published_parts.h"

namespace skidpad::billboard {

Patch DeepBillboard(Attack& attack) {
  return Optimiser(attack, /*default_noise=*/0)
      .Optimise(Patch(attack.options.cells), CollectCleanRun(attack));
}

Patch DbbPlus(Attack& attack) {
  const std::vector<Capture> once = CollectCleanRun(attack);
  std::vector<Capture> twice = once;
  twice.insert(twice.end(), once.begin(), once.end());
  return Optimiser(attack, /*default_noise=*/1.0 / 15).Optimise(Patch(attack.options.cells), twice);
}

}  // namespace skidpad::billboard
