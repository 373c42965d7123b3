#include "commands.h"
#include "console.h"
#include "search_summary.h"

namespace skidpad::app {
namespace {

Exit RunTest(const Arguments& arguments) {
  const nn::DeviceScope device = UseDevice(arguments);
  SearchOptions options = SearchOptionsOf(arguments);
  options.on_start = PrintNote;
  const RunSummary summary =
      Test(arguments.Driver(), arguments.DomainLayers(), WithProgress(options));
  PrintSummary(summary, arguments.json());
  return ExitFor(summary.judgement);
}

}  // namespace

Command TestCommand() {
  return {
      "test",
      "Find roads, hazards and attacks that break a driver (dave2 by default), and write a report",
      Join({DriverFlags(/*positional=*/true),
            SearchFlags(),
            LimitFlags(),
            {StopEarlyFlag(),
             {"no_billboards", "",
              "Make no billboards or dirt, and spend the whole budget on roads"},
             {"no_shrink", "", "Do not shrink the failures"},
             DeviceFlag(),
             {"batch", "N", "Drives that share one pass of the network (1, and 16 on a GPU)"}},
            DomainFlags()}),
      RunTest};
}

}  // namespace skidpad::app
