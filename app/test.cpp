#include "commands.h"
#include "console.h"
#include "search_summary.h"

namespace skidpad::app {
namespace {

Exit Test(const Arguments& arguments) {
  SubjectName name = arguments.Driver();
  std::ranges::for_each(
      FitIfUnknown(name, arguments.DomainLayers(), {arguments.Threads(), FitProgress()}),
      PrintNote);
  const Subject subject = LoadSubject(name);
  const Domain domain = subject.DomainWith(arguments.DomainLayers());
  const RunSummary summary = RunSearch(arguments, [&](SearchOptions options) {
    options.shrink = !arguments.Switch("no_shrink");
    options.stop_early = arguments.Switch("stop_early");
    return TestSubject(subject, domain, options, !arguments.Switch("no_billboards"));
  });
  return ExitFor(summary.judgement);
}

}  // namespace

Command TestCommand() {
  return {"test",
          "Find roads and billboards that break a driver (dave2 by default), and write a report",
          Join({DriverFlags(/*positional=*/true),
                SearchFlags(),
                LimitFlags(),
                {StopEarlyFlag(),
                 {"no_billboards", "", "Spend the whole budget on roads"},
                 {"no_shrink", "", "Do not shrink the failures"}},
                DomainFlags()}),
          Test};
}

}  // namespace skidpad::app
