// Its work is done in the Python package. Its flags are read here, like all others.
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
                                    {"driver", arguments.TextOrNull("driver")},
                                    {"limit", arguments.CountOrNull("limit")},
                                    {"json", arguments.json()},
                                    {"beamng", beamng}});
}

}  // namespace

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
