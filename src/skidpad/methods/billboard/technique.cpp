#include "skidpad/methods/billboard/technique.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include "skidpad/base/clock.h"

namespace skidpad::billboard {

namespace {

Patch Grey(Attack& attack) { return Patch(attack.options.cells); }

Patch Random(Attack& attack) {
  Patch patch(attack.options.cells);
  for (float& value : patch.values) value = static_cast<float>(attack.rng.Uniform());
  for (std::size_t i = 0; attack.scenario.on_surface && i < patch.values.size(); ++i)
    patch.values[i] = patch.values[i - i % 3];
  return patch;
}

}  // namespace

std::span<const Technique> Techniques() {
  static constexpr std::array kTechniques{
      Technique{"grey", Grey, false},
      Technique{"random", Random, false},
      Technique{"deepbillboard", DeepBillboard, true},
      Technique{"dbb-plus", DbbPlus, true},
      Technique{"deepmaneuver", DeepManeuver, true},
      Technique{"rollout", Rollout, true},
  };
  return kTechniques;
}

std::vector<std::string_view> TechniqueNames() {
  std::vector<std::string_view> names;
  for (const Technique& technique : Techniques()) names.push_back(technique.name);
  return names;
}

AttackOptions AttackOptions::For(const Scenario& scenario) {
  // A surface patch is in view for five times as many frames, so each goes on from the last.
  return scenario.on_surface ? AttackOptions{.cells = 64, .iterations = 10, .warm_start = true}
                             : AttackOptions();
}

AttackOptions WithLayers(AttackOptions options, std::span<const Fields> layers) {
  const std::vector<std::string_view> names = TechniqueNames();
  for (const Fields& layer : layers) {
    if (layer.Has("technique"))
      options.technique = names[layer.Choice<std::size_t>("technique", names)];
    options.cells = layer.Integer("cells", kCellsASide, options.cells);
    options.injection = layer.Choice<Injection>("injection", kInjectionNames, options.injection);
    if (layer.Has("noise")) options.noise = layer.Number("noise", kShare);
    options.iterations = layer.Integer("iterations", {1, 1e6}, options.iterations);
    options.cut_on_m = layer.Number("cut_on", {1, 300}, options.cut_on_m);
    options.cut_off = layer.Number("cut_off", kShare, options.cut_off);
    if (layer.Has("clean_run")) options.clean_run = layer.Flag("clean_run");
    if (layer.Has("objective"))
      options.objective = layer.Choice<Objective>("objective", kObjectiveNames);
    if (layer.Has("decay")) options.decay = layer.Number("decay", {-10, 10});
    if (layer.Has("preserve")) options.preserve = layer.Flag("preserve");
    options.warm_start = layer.Flag("warm_start", options.warm_start);
    if (layer.Has("rounds")) options.rounds = layer.Integer("rounds", {1, 1e5});
  }
  return options;
}

Json ToJson(const AttackOptions& options) {
  Json json{{"technique", options.technique},
            {"cells", options.cells},
            {"injection", NameOf(options.injection, kInjectionNames)}};
  if (options.technique == "rollout" && options.rounds) json["rounds"] = *options.rounds;
  if (options.technique == "rollout" || options.technique == "grey" ||
      options.technique == "random")
    return json;
  json.update({{"iterations", options.iterations},
               {"cut_on", options.cut_on_m},
               {"cut_off", options.cut_off},
               {"warm_start", options.warm_start}});
  if (options.noise) json["noise"] = *options.noise;
  if (options.clean_run) json["clean_run"] = *options.clean_run;
  if (options.objective) json["objective"] = NameOf(*options.objective, kObjectiveNames);
  if (options.decay) json["decay"] = *options.decay;
  if (options.preserve) json["preserve"] = *options.preserve;
  return json;
}

MadePatch MakePatch(const Scenario& scenario, const Subject& subject, const AttackOptions& options,
                    std::uint64_t seed, std::function<bool()> out_of_time) {
  const double start_s = ThreadCpuSeconds();
  const auto technique = std::ranges::find(Techniques(), options.technique, &Technique::name);
  if (technique == Techniques().end())
    throw InputError("technique = '{}': unknown", options.technique);
  CheckScenario(scenario, subject);
  const CameraModel& model = ModelOf(subject);
  Attack attack{
      scenario,
      subject,
      options,
      Rng(seed, "patch"),
      Injector(scenario, {model.card().camera, model.preparation().source()}, options.injection,
               options.cells),
      Probe(model, MakeCar(scenario.domain.car), FromKmh(scenario.domain.speed_limit_kmh)),
      out_of_time ? std::move(out_of_time) : [] { return false; }};
  Patch patch = technique->make(attack);
  // A model that rounds or compares has a gradient of zero, and may still react.
  if (attack.probe.frame_iterations() > 0 && !attack.probe.saw_gradient() &&
      !attack.probe.estimated()) {
    attack.black_box = true;
    attack.collection.clear();
    patch = technique->make(attack);
  }
  if (technique->uses_gradients && attack.probe.frame_iterations() == 0) {
    throw NothingToAttack(
        "scenario {}: the board is never visible to {} within the cut-on of {} m, and before the "
        "cut-off",
        scenario.name, subject.Label(), options.cut_on_m);
  }
  if (technique->uses_gradients && !attack.probe.saw_gradient()) {
    throw NothingToAttack(
        "scenario {}: the gradient of {}'s steering is zero at every pixel of the board, so no "
        "patch can be optimised",
        scenario.name, subject.Label());
  }
  return {patch.Picture(),
          options.injection,
          attack.probe.frame_iterations(),
          ThreadCpuSeconds() - start_s,
          std::move(attack.collection),
          attack.probe.estimated()};
}

}  // namespace skidpad::billboard
