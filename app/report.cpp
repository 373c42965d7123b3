#include "commands.h"
#include "console.h"
#include "search_summary.h"
#include "skidpad/workflows/folder_report.h"

namespace skidpad::app {
namespace {

Exit Report(const Arguments& arguments) {
  PrintSummary(RewriteReport(arguments.Text("run"),
                             {arguments.Driver(""), arguments.Threads(), ReadLimits(arguments)}),
               arguments.json());
  return Exit::kDone;
}

}  // namespace

Command ReportCommand() {
  return {"report", "Write a run's report again, even if the run is unfinished or has moved",
          Join({{RunArgument()}, DriverFlags(), LimitFlags(), {ThreadsFlag()}}), Report};
}

}  // namespace skidpad::app
