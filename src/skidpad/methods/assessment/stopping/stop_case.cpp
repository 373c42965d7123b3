#include "skidpad/methods/assessment/stopping/stop_case.h"

namespace skidpad::assessment {

Json ToJson(const Braking& braking) {
  return {{"deceleration", braking.deceleration_mps2}, {"memory", braking.memory_s}};
}

Braking ReadBraking(const Fields& fields, Braking braking) {
  return {fields.Number("deceleration", Braking::kDecelerations, braking.deceleration_mps2),
          fields.Number("memory", Braking::kMemories, braking.memory_s)};
}

// The sign's keys lie at the top, where those that find a moved photo look for them.
Case ToCase(const StopCase& test) {
  Case stored = ToCase(test.sign);
  stored.kind = kStopKind;
  stored.spec.update({{"roadside", NameOf(test.roadside, kRoadsideNames)},
                      {"settings", ToJson(test.settings.FixedAt(test.conditions))},
                      {"world", *test.settings.world->stored},
                      {"braking", ToJson(test.braking)}});
  if (test.conditions.bare) stored.spec["bare"] = true;
  return stored;
}

StopCase ReadStopCase(const Case& test, const std::string& where,
                      std::span<const Fields> overrides) {
  const Fields spec(test.spec, where + ": spec",
                    {"task", "photo", "classes", "counts", "function", "severity", "roadside",
                     "settings", "world", "braking", "bare"});
  Case sign = test;
  for (const char* key : {"roadside", "settings", "world", "braking", "bare"}) sign.spec.erase(key);
  StopCase read{ReadSignCase(sign, where), spec.Choice<Roadside>("roadside", kRoadsideNames),
                StoredDomain(spec, "settings")};
  if (read.sign.function != kUntouched && std::ranges::count(kSignEffects, read.sign.function) == 0)
    spec.Reject("function", "does not lie on the sign itself");
  read.settings.world = OpenWorld(spec);
  read.settings = WithLayers(std::move(read.settings), overrides);
  Rng rng(test.seed, "weather");
  read.conditions = read.settings.DrawConditions(test.seed, rng);
  read.conditions.bare = spec.Flag("bare", false);
  read.braking = ReadBraking(spec.Table("braking", {"deceleration", "memory"}));
  return read;
}

Json ToJson(const StopMeasures& measures) {
  Json stored{{"margin_m", measures.margin_m},
              {"needed_m", measures.needed_m},
              {"seen_in_still", measures.seen_in_still},
              {"frames", measures.frames},
              {"trace", measures.trace}};
  if (measures.first_seen_m) stored["first_seen_m"] = *measures.first_seen_m;
  if (measures.confirmed_m) stored["confirmed_m"] = *measures.confirmed_m;
  return stored;
}

StopMeasures ReadStopMeasures(const Outcome& outcome) {
  const Fields fields(
      outcome.measures, "the case: measures",
      {"margin_m", "needed_m", "first_seen_m", "confirmed_m", "seen_in_still", "frames", "trace"});
  const auto if_given = [&](std::string_view key) {
    return fields.Has(key) ? std::optional(fields.Number(key, kAnyNumber)) : std::nullopt;
  };
  return {fields.Number("margin_m", kAnyNumber),
          fields.Number("needed_m", kAnyNumber),
          if_given("first_seen_m"),
          if_given("confirmed_m"),
          fields.Flag("seen_in_still"),
          fields.Unsigned("frames"),
          fields.Text("trace")};
}

}  // namespace skidpad::assessment
