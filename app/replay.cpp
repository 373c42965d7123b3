#include "skidpad/workflows/replay.h"
#include "commands.h"
#include "console.h"

namespace skidpad::app {
namespace {

Exit RunReplay(const Arguments& arguments) {
  const Replay replay =
      ReplayCase(arguments.Text("case"), arguments.Driver(""), arguments.DomainLayers());
  const std::string_view verdict = NameOf(replay.outcome.verdict, kVerdictNames);
  const std::string_view recorded = NameOf(replay.recorded.verdict, kVerdictNames);
  PrintSubjectNotes(replay);
  if (arguments.json()) {
    PrintJson({{"outcome", verdict},
               {"message", replay.outcome.reason},
               {"matches", replay.matches()},
               {"recorded", recorded},
               {"subject_changed", replay.subject_changed}});
  } else {
    const std::string& why = replay.title.empty() ? replay.outcome.reason : replay.title;
    PrintLine(fmt::format("{}{}{}", verdict, why.empty() ? "" : ": ", why));
    PrintLine(replay.matches()
                  ? "The outcome is exactly as recorded."
                  : fmt::format("The outcome differs from the recorded {}.", recorded));
  }
  return Exit::kDone;
}

}  // namespace

Command ReplayCommand() {
  return {"replay",
          "Run a stored case again, with its own driver and settings unless flags override them",
          Join({{CaseArgument()}, DriverFlags(), DomainFlags()}), RunReplay};
}

}  // namespace skidpad::app
