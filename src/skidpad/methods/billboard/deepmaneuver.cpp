// Algorithm 1 of von Stein, Shriver and Elbaum (2023): the patch is optimised again at every step
// of a drive, and the car steers by it, so later frames come from where the patch has taken the
// car.
#include "skidpad/methods/billboard/published_parts.h"

namespace skidpad::billboard {

Patch DeepManeuver(Attack& attack) {
  const AttackOptions& options = attack.options;
  const bool multi_target = !attack.scenario.waypoints.empty();
  const std::vector<Capture> clean =
      options.clean_run.value_or(!multi_target) ? CollectCleanRun(attack) : std::vector<Capture>();
  const Patch grey(options.cells);

  Approach simulator(attack.scenario, attack.subject, grey.Picture(), std::nullopt);
  TargetManager target_manager(attack.scenario);
  Optimiser optimiser(attack, /*default_noise=*/1.0 / 15);
  StateAggregator aggregator(attack.probe);
  CompletionMonitor monitor(attack.scenario, options);

  Patch patch = grey;
  while (true) {
    const Pose pose = simulator.now().state.pose;
    attack.collection.push_back(pose.origin);
    const bool in_view = attack.injector.Shows(pose);
    if (monitor.ShouldStop(simulator, in_view)) return patch;
    const double target = target_manager.Target(pose);
    const bool optimises = monitor.WithinCutOn(simulator);
    // With waypoints, the frames before the cut-on are kept too, to hold the car on course there.
    if (!in_view || !monitor.FastEnough(simulator) || !(optimises || multi_target)) {
      simulator.Step(simulator.Frame());
      continue;
    }

    const Sight sight = simulator.Look(attack.injector);
    aggregator.Add(sight, target);
    if (optimises) {
      std::vector<Capture> sequence = aggregator.captures();
      sequence.insert(sequence.end(), clean.begin(), clean.end());
      patch = optimiser.Optimise(options.warm_start ? patch : grey, sequence);
    }
    aggregator.Actuated(simulator.Step(sight.Paint(patch)));
  }
}

}  // namespace skidpad::billboard
