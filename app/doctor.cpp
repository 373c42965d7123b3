#include "commands.h"
#include "console.h"

namespace skidpad::app {
namespace {

Exit RunDoctor(const Arguments& arguments) {
  const auto [checkup, pictures, caveats] =
      Doctor(arguments.Driver(), arguments.DomainLayers(), GivenLog(arguments).get(),
             arguments.Text("out", kDoctorFolder), arguments.Threads());
  if (arguments.json()) {
    Json line = ToJson(checkup);
    line["input_image"] = pictures.empty() ? Json() : Json(pictures[0].string());
    line["camera_image"] = pictures.empty() ? Json() : Json(pictures[1].string());
    line["caveats"] = caveats;
    PrintJson(line);
  } else {
    PrintLine(checkup.ok() ? "OK: the driver is ready to be tested."
                           : "NOT OK: the driver is not ready to be tested.");
    for (const std::string& finding : checkup.findings) PrintLine("  " + finding);
    for (const std::string& caveat : caveats) PrintLine(caveat);
    if (!pictures.empty())
      PrintLine(fmt::format("The model receives {}, made from {}.", pictures[0].string(),
                            pictures[1].string()));
  }
  return checkup.ok() ? Exit::kDone : Exit::kGateFailed;
}

}  // namespace

Command DoctorCommand() {
  return {"doctor",
          "Check that a model and its card can drive here; writes a starting card if there is none",
          Join({DriverFlags(/*positional=*/true),
                {{"data", "LOG",
                  "A driving_log.csv from the model's own world, to check the card against"},
                 {"out", "DIR", "Where the pictures go (skidpad-runs/doctor)"},
                 ThreadsFlag()},
                DomainFlags()}),
          RunDoctor};
}

}  // namespace skidpad::app
