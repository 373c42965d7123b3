// Commands whose work is done in the Python package. Their flags are read here, like all others.
#include <nlohmann/json.hpp>

#include "commands.h"
#include "console.h"
#include "skidpad/base/child_process.h"
#include "skidpad/base/python.h"

namespace skidpad::app {
namespace {

[[noreturn]] void HandToPython(std::string_view module, const Json& settings) {
  std::vector<std::string> words = PythonCommand(module);
  words.push_back(ToText(settings));
  BecomeProcess(words);
}

Json TextOrNull(const Arguments& arguments, std::string_view key) {
  return arguments.Has(key) ? Json(arguments.Text(key)) : Json();
}

Json CountOrNull(const Arguments& arguments, std::string_view key) {
  return arguments.Has(key) ? Json(arguments.For(key).Integer(key, {1, 2e9})) : Json();
}

Exit RunSbftGenerator(const Arguments& arguments) {
  constexpr std::array<std::string_view, 3> kExecutors{"mock", "beamng", "dave2"};
  if (arguments.Has("time_budget") == arguments.Has("simulations"))
    throw InputError("'sbft' needs either --time-budget or --simulations");
  Json settings{
      {"executor",
       kExecutors[arguments.For("executor").Choice<std::size_t>("executor", kExecutors, 0)]},
      {"time_budget", CountOrNull(arguments, "time_budget")},
      {"simulations", CountOrNull(arguments, "simulations")},
      {"map_size", arguments.For("map_size").Integer("map_size", {100, 1000}, 200)},
      {"oob_tolerance", arguments.For("oob_tolerance").Number("oob_tolerance", kShare, 0.95)},
      {"speed_limit", arguments.For("speed_limit").Integer("speed_limit", {10, 300}, 70)},
      {"seed", arguments.Has("seed") ? Json(arguments.Seed()) : Json()}};
  for (const char* key : {"module_name", "class_name"})
    settings[key] = arguments.For(key).Text(key);
  for (const char* key : {"module_path", "dave2_model", "beamng_home", "beamng_user", "log_to"})
    settings[key] = TextOrNull(arguments, key);
  for (const char* key : {"visualize_tests", "debug", "json"})
    settings[key] = arguments.Switch(key);
  HandToPython("skidpad._sbft.competition", settings);
}

Exit RunConfirm(const Arguments& arguments) {
  Json beamng = Json::object();
  for (const char* key : {"host", "home", "user", "level", "material"}) {
    if (arguments.Has(key)) beamng[key] = arguments.Text(key);
  }
  if (arguments.Has("port")) beamng["port"] = arguments.For("port").Integer("port", {1, 65535});
  for (const auto& [key, allowed] : {std::pair{"timeout_s", Interval{0.01, 1e6}},
                                     {"load_timeout_s", {0.01, 1e6}},
                                     {"ground_m", {-1e4, 1e4}}}) {
    if (arguments.Has(key)) beamng[key] = arguments.For(key).Number(key, allowed);
  }
  HandToPython("skidpad._confirm", {{"run", arguments.Text("run")},
                                    {"driver", TextOrNull(arguments, "driver")},
                                    {"limit", CountOrNull(arguments, "limit")},
                                    {"json", arguments.json()},
                                    {"beamng", beamng}});
}

}  // namespace

Command SbftCommand() {
  return {"sbft",
          "Run a generator that was written for the SBFT pipeline, in place of competition.py",
          {{"module_name", "TEXT", "The generator's module"},
           {"class_name", "TEXT", "Its class"},
           {"module_path", "DIR", "Where the module is (the working folder)"},
           {"time_budget", "S", "Whole seconds, generation included"},
           {"simulations", "N", "In place of a time budget"},
           {"executor", "NAME", "beamng or mock for the planner, or dave2 for a network (mock)"},
           {"dave2_model", "FILE", "dave2, pilotnet, or a model with its card"},
           {"map_size", "M", "(200)"},
           {"oob_tolerance", "T", "(0.95)"},
           {"speed_limit", "KMH", "(70)"},
           {"seed", "N", "Also seeds random and numpy.random (they are left alone)"},
           {"log_to", "FILE", "Append the log to this file too"},
           {"visualize_tests", "", "Plot each road"},
           {"debug", "", "Log more"},
           {"beamng_home", "DIR", "Ignored"},
           {"beamng_user", "DIR", "Ignored"}},
          RunSbftGenerator};
}

Command ConfirmCommand() {
  return {"confirm",
          "Replay a run's failures in BeamNG.tech, and report how many fail there too",
          {{"run", "RUN", "A run folder", true},
           {"driver", "DRIVER", "(the run's own; BeamNG's AI in place of the planner)"},
           {"limit", "N", "Only this many failures, evenly spread (all)"},
           {"host", "TEXT", "(127.0.0.1)"},
           {"port", "N", "(25252)"},
           {"home", "DIR", "Where BeamNG.tech is installed, to start it if it is not running"},
           {"user", "DIR", "Its user folder"},
           {"level", "TEXT", "A flat one (smallgrid)"},
           {"ground_m", "M", "The height of its ground (0)"},
           {"material", "TEXT", "Of the road (track_editor_C_center)"},
           {"timeout_s", "S", "For each call (30)"},
           {"load_timeout_s", "S", "For starting it and loading a road (300)"}},
          RunConfirm};
}

}  // namespace skidpad::app
