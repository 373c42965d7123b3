#include "commands.h"
#include "console.h"
#include "skidpad/base/escape.h"

namespace skidpad::app {
namespace {

void Print(const RoadRecord& record, const RoadResult& result, bool json) {
  const std::string_view verdict = NameOf(result.verdict, kVerdictNames);
  if (json) {
    PrintJson(ToJson(record, result));
  } else if (result.WasDriven()) {
    PrintLine(fmt::format("{:7} {}  {:.1f} s, margin {:.2f} m, up to {:.0f}% outside{}{}", verdict,
                          Printable(record.id), result.sim_seconds, result.min_margin_m,
                          100 * result.max_oob_share, result.reason.empty() ? "" : ": ",
                          result.reason));
  } else {
    PrintLine(fmt::format("{:7} {}  {}", verdict, Printable(record.id), result.reason));
  }
}

Exit DriveAll(const Arguments& arguments) {
  const Subject subject = LoadSubject(arguments.Driver());
  std::ranges::for_each(subject.Caveats(), PrintNote);
  const bool json = arguments.json();
  std::array<std::size_t, kVerdictNames.size()> counts{};
  RoadNotes notes;
  std::string first_problem;
  DriveRoads(arguments.Text("roads"), subject, arguments.DomainLayers(), SuiteOptionsOf(arguments),
             [&](const RoadRecord& record, const RoadResult& result) {
               notes.Print(record.notes);
               if (first_problem.empty()) first_problem = result.reason;
               Print(record, result, json);
               ++counts[static_cast<std::size_t>(result.verdict)];
             });
  if (!json)
    PrintLine(fmt::format("{} passed, {} failed, {} invalid, {} {}.", counts[0], counts[1],
                          counts[2], counts[3], arguments.Has("roads") ? "errors" : "not judged"));
  if (counts[0] + counts[1] == 0 && arguments.Has("roads"))
    throw InputError("no road was judged. The first: {}", first_problem);
  return Exit::kDone;
}

}  // namespace

Command DriveCommand() {
  return {"drive", "Drive given roads, or those of a recorded --world, and print each verdict",
          Join({{RoadsArgument()},
                DriverFlags(),
                {{"no_validate", "", "Drive roads that break the validity rules too"},
                 SeedFlag(),
                 ThreadsFlag()},
                DomainFlags()}),
          DriveAll};
}

}  // namespace skidpad::app
