#include "commands.h"
#include "console.h"

namespace skidpad::app {
namespace {

Exit RunDoctor(const Arguments& arguments) {
  const DoctorResult result =
      Doctor(arguments.Driver(), arguments.DomainLayers(), DoctorOptionsOf(arguments));
  const Checkup& checkup = result.checkup;
  if (arguments.json()) {
    PrintJson(ToJson(result));
  } else {
    PrintLine(checkup.ok() ? "OK: the driver is ready to be tested."
                           : "NOT OK: the driver is not ready to be tested.");
    for (const std::string& finding : checkup.findings) PrintLine("  " + finding);
    std::ranges::for_each(result.caveats, PrintLine);
    if (result.fitted_card) PrintLine("Its complete card: " + result.fitted_card->string());
    if (result.input_image) {
      PrintLine(fmt::format("The model receives {}, made from {}.", result.input_image->string(),
                            result.camera_image->string()));
    }
    if (result.decoded_image) PrintLine("Its path: " + result.decoded_image->string());
  }
  return checkup.ok() ? Exit::kDone : Exit::kGateFailed;
}

}  // namespace

Command DoctorCommand() {
  return {"doctor", "Check that a model can drive here, and fit what its card does not know",
          Join({DriverFlags(/*positional=*/true),
                {{"data", "LOG",
                  "A driving_log.csv from the model's own world, to check the card against"},
                 {"out", "DIR", "Where the pictures and the fitted card go (skidpad-runs/doctor)"},
                 {"no_fit", "", "Only check the card as it stands"},
                 ThreadsFlag()},
                DomainFlags()}),
          RunDoctor};
}

}  // namespace skidpad::app
