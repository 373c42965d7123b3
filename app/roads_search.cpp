#include "commands.h"
#include "console.h"
#include "search_summary.h"
#include "skidpad/methods/roads/generator.h"

namespace skidpad::app {
namespace {

Exit Search(const Arguments& arguments) {
  const Subject subject = LoadSubject(arguments.Driver());
  const Domain domain = subject.DomainWith(arguments.DomainLayers());
  const RunSummary summary =
      SearchRoads(subject, domain, arguments.Generator(arguments.Text("generator", "elites")),
                  WithProgress(SearchOptionsOf(arguments)));
  PrintSummary(summary, arguments.json());
  if (summary.total.simulations == summary.total.errors)
    throw InputError("no road was judged: none was valid and driven within the budget");
  return Exit::kDone;
}

}  // namespace

Command RoadsSearchCommand() {
  std::string generators;
  for (const GeneratorEntry& entry : RoadGenerators())
    generators += fmt::format("{}, ", entry.name);
  return {
      "roads search", "Search for failures with one road generator",
      Join({{{"generator", "NAME", generators + "or an SBFT generator as file.py:Class (elites)"}},
            DriverFlags(),
            SearchFlags(),
            DomainFlags()}),
      Search};
}

}  // namespace skidpad::app
