#include <nlohmann/json.hpp>

#include "commands.h"
#include "console.h"
#include "skidpad/base/python.h"
#include "skidpad/methods/roads/pipeline_process.h"
#include "skidpad/methods/roads/road_suite.h"
#include "skidpad/methods/roads/sbft_results.h"

namespace skidpad::app {
namespace {

Json SbftSettings(const Arguments& arguments) {
  constexpr std::array<std::string_view, 3> kExecutors{"mock", "beamng", "dave2"};
  if (arguments.Has("time_budget") == arguments.Has("simulations"))
    throw InputError("'sbft' needs either --time-budget or --simulations");
  Json settings{
      {"mode", "competition"},
      {"executor",
       kExecutors[arguments.For("executor").Choice<std::size_t>("executor", kExecutors, 0)]},
      {"time_budget", arguments.CountOrNull("time_budget")},
      {"simulations", arguments.CountOrNull("simulations")},
      {"map_size", arguments.For("map_size").Integer("map_size", {100, 1000}, 200)},
      {"oob_tolerance", arguments.For("oob_tolerance").Number("oob_tolerance", kShare, 0.95)},
      {"speed_limit", arguments.For("speed_limit").Integer("speed_limit", {10, 300}, 70)},
      {"seed", arguments.Has("seed") ? Json(arguments.Seed()) : Json()}};
  for (const char* key : {"module_name", "class_name"})
    settings[key] = arguments.For(key).Text(key);
  for (const char* key : {"module_path", "dave2_model", "beamng_home", "beamng_user", "log_to"})
    settings[key] = arguments.TextOrNull(key);
  for (const char* key : {"visualize_tests", "debug"}) settings[key] = arguments.Switch(key);
  return settings;
}

Subject SbftSubject(const Json& settings) {
  if (settings["executor"] != "dave2") return LoadSubject({"planner"});
  if (settings["dave2_model"].is_null())
    throw InputError("--executor dave2 needs --dave2-model: a model's file, or pilotnet-sbft");
  return LoadSubject({settings["dave2_model"].get<std::string>()});
}

Exit RunSbftGenerator(const Arguments& arguments) {
  const Json settings = SbftSettings(arguments);
  const Subject subject = SbftSubject(settings);
  Json set_up{{"rules", "sbft"}, {"dusk", 0}};
  for (const char* key : {"map_size", "oob_tolerance", "speed_limit"}) set_up[key] = settings[key];
  const Domain domain = subject.DomainWith(std::array{Fields(set_up, "", DomainKeys())});
  const std::string who = arguments.Text("class_name");
  PipelineProcess process(ChosenPython(arguments.Text("python")), settings);
  Scorekeeper keeper(Scorekeeper::kPipelineStretches);
  Json last;
  Json question = process.Next(who);
  for (; !question.contains("result"); question = process.Next(who)) {
    if (question.contains("road_points")) {
      const RoadTest road =
          InItsWorld(PointsFromJson(question["road_points"], who), domain, arguments.Seed());
      last = SbftTestOf(road, ExamineRoad({road, domain}, subject), domain);
      process.Answer(last);
    } else if (question.contains("count_last")) {
      // Apart from driving it, because a test that ends after the budget does not count.
      ScoreSbftTest(last, "the last test", domain.rules, keeper);
      process.Answer(true);
    } else {
      process.Answer(OobStatsOf(keeper.Result()));
    }
  }
  const Json& line = question["result"];
  if (arguments.json()) {
    PrintJson(line);
  } else {
    PrintLine(fmt::format("{} tests, {} valid, {} failed.", PlainText(line["test_generated"]),
                          PlainText(line["test_valid"]), PlainText(line["test_failed"])));
    PrintLine("Results: " + PlainText(line["results"]));
  }
  return Exit::kDone;
}

}  // namespace

Command SbftCommand() {
  return {
      "sbft",
      "Run a generator that was written for the SBFT pipeline, in place of competition.py",
      {{"module_name", "TEXT", "The generator's module"},
       {"class_name", "TEXT", "Its class"},
       {"module_path", "DIR", "Where the module is (the working folder)"},
       {"python", "FILE", "The generator's own interpreter, from 3.9, with NumPy"},
       {"time_budget", "S", "Whole seconds, generation included"},
       {"simulations", "N", "In place of a time budget"},
       {"executor", "NAME", "beamng or mock for the planner, or dave2 for a network (mock)"},
       {"dave2_model", "FILE", "A bundled network such as pilotnet-sbft, or a model with its card"},
       {"map_size", "M", "(200)"},
       {"oob_tolerance", "T", "(0.95)"},
       {"speed_limit", "KMH", "(70)"},
       {"seed", "N", "Also seeds random, numpy.random and torch (they are left alone)"},
       {"log_to", "FILE", "Append the log to this file too"},
       {"visualize_tests", "", "Plot each road"},
       {"debug", "", "Log more"},
       {"beamng_home", "DIR", "Ignored"},
       {"beamng_user", "DIR", "Ignored"}},
      RunSbftGenerator};
}

}  // namespace skidpad::app
