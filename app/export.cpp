#include "skidpad/methods/roads/export.h"

#include "commands.h"
#include "console.h"
#include "skidpad/base/text.h"

namespace skidpad::app {
namespace {

Exit RunExport(const Arguments& arguments) {
  const ExportOptions options{.from = arguments.Text("roads"),
                              .format = arguments.For("format").Choice<ExportFormat>(
                                  "format", kExportFormatNames, ExportFormat::kOpenDrive),
                              .all = arguments.Switch("all"),
                              .overrides = arguments.DomainLayers(),
                              .out = arguments.For("out").Text("out")};
  std::size_t count = 0;
  RoadNotes notes;
  PrintSkipped(ExportRoads(options, [&](const ExportedRoad& road) {
    ++count;
    notes.Print(road.notes);
    if (!arguments.json()) return;
    PrintJson({{"id", road.id},
               {"file", road.files[0].string()},
               {"scenario", road.files.size() > 1 ? Json(road.files[1].string()) : Json()}});
  }));
  if (!arguments.json())
    PrintLine(fmt::format("Wrote {} to {}.", Counted(count, "road"), options.out.string()));
  return Exit::kDone;
}

}  // namespace

Command ExportCommand() {
  std::vector<Flag> flags =
      DomainFlagsWithout({"risk", "oob_tolerance", "jitter", "hazards", "world"});
  flags.resize(flags.size() - AllConditions().size());
  return {"export", "Write roads for other simulators and tools",
          Join({{{"roads", "ROADS",
                  "A run, a case, a folder of cases, or a file or folder of roads", true},
                 {"format", "NAME", "opendrive (with OpenSCENARIO), sbft or sdc (opendrive)"},
                 {"out", "DIR", "A new or empty folder"},
                 {"all", "", "A run's passes as well as its failures"}},
                flags}),
          RunExport};
}

}  // namespace skidpad::app
