#include "options.h"

#include "console.h"

namespace skidpad::app {

TestLimits ReadLimits(const Arguments& arguments) {
  TestLimits limits;
  if (arguments.Has("max_failures"))
    limits.max_failures = arguments.For("max_failures").Unsigned("max_failures");
  limits.max_crossings =
      arguments.For("max_crossings").Number("max_crossings", kShare, limits.max_crossings);
  if (arguments.Has("min_speed"))
    limits.min_speed_kmh = arguments.For("min_speed").Number("min_speed", {0, 300});
  return limits;
}

SearchOptions SearchOptionsOf(const Arguments& arguments) {
  return {.seed = arguments.Seed(),
          .budget = arguments.GivenBudget(),
          .limits = ReadLimits(arguments),
          .run = {arguments.Text("out"), arguments.Threads()},
          .batch = arguments.Has("batch")
                       ? std::optional(arguments.For("batch").Integer("batch", {1, 256}))
                       : std::nullopt,
          .shrink = !arguments.Switch("no_shrink"),
          .billboards = !arguments.Switch("no_billboards"),
          .stop_early = arguments.Switch("stop_early"),
          .on_note = PrintNote,
          .on_fit_progress = StageProgress("Fitting the card")};
}

RegressOptions RegressOptionsOf(const Arguments& arguments) {
  const auto number = [&](std::string_view key, Interval allowed, double usual) {
    return arguments.For(key).Number(key, allowed, usual);
  };
  const Tolerances usual;
  RegressOptions options{.baseline = arguments.Text("run"),
                         .subject = arguments.Driver(""),
                         .overrides = arguments.DomainLayers(),
                         .tolerances = {number("max_margin_loss", {0, 10}, usual.margin_m),
                                        number("max_new_crossings", kShare, usual.crossings),
                                        number("max_speed_loss", kShare, usual.speed)},
                         .budget = arguments.GivenBudget(),
                         .stop_early = arguments.Switch("stop_early"),
                         .seed = arguments.Seed(),
                         .run = {arguments.Text("out"), arguments.Threads()}};
  if (arguments.Has("passes")) options.passes = arguments.For("passes").Unsigned("passes");
  if (arguments.Has("max_new_failures"))
    options.max_new_failures = arguments.For("max_new_failures").Unsigned("max_new_failures");
  return options;
}

DoctorOptions DoctorOptionsOf(const Arguments& arguments) {
  return {arguments.Text("out", kDoctorFolder), GivenLog(arguments), !arguments.Switch("no_fit"),
          arguments.Threads(), StageProgress("Fitting the card")};
}

SuiteOptions SuiteOptionsOf(const Arguments& arguments) {
  return {arguments.Seed(), arguments.Threads(), !arguments.Switch("no_validate")};
}

}  // namespace skidpad::app
