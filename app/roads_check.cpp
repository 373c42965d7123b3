#include "commands.h"
#include "console.h"
#include "skidpad/base/escape.h"
#include "skidpad/methods/roads/road_suite.h"

namespace skidpad::app {
namespace {

void Print(const RoadRecord& record, const RoadCheck& check, bool json) {
  const bool valid = check.message.empty();
  if (json) {
    Json line{{"id", IdOf(record)}, {"valid", valid}, {"message", check.message}};
    if (check.shape) {
      line["node_count"] = check.shape->node_count;
      line["road_length"] = check.shape->length_m;
      line["direction_coverage"] = check.shape->direction_coverage;
      line["max_curvature"] = check.shape->max_curvature;
    }
    PrintJson(line);
  } else if (valid && check.shape) {
    PrintLine(fmt::format("valid   {}  {:.0f} m, curvature up to {:.4f}/m", Printable(record.id),
                          check.shape->length_m, check.shape->max_curvature));
  } else {
    PrintLine(fmt::format("INVALID {}  {}", Printable(record.id), check.message));
  }
}

Exit Check(const Arguments& arguments) {
  const bool json = arguments.json();
  std::size_t valid = 0;
  std::size_t invalid = 0;
  std::size_t unread = 0;
  RoadNotes notes;
  CheckRoads(arguments.Text("roads"),
             {WithLayers({}, arguments.DomainLayers()), arguments.DomainLayers()},
             arguments.Threads(), [&](const RoadRecord& record, const RoadCheck& check) {
               notes.Print(record.notes);
               unread += record.problem.empty() ? 0 : 1;
               Print(record, check, json);
               ++(check.message.empty() ? valid : invalid);
             });
  if (!json) PrintLine(fmt::format("{} valid, {} invalid.", valid, invalid));
  if (unread == valid + invalid) throw InputError("no road could be read, so none was checked");
  return Exit::kDone;
}

}  // namespace

Command RoadsCheckCommand() {
  return {"roads check", "Check roads against the validity rules",
          Join({{RoadsArgument(), ThreadsFlag()}, RoadRuleFlags()}), Check};
}

}  // namespace skidpad::app
