#include "commands.h"
#include "console.h"
#include "search_summary.h"
#include "skidpad/methods/roads/generator.h"

namespace skidpad::app {
namespace {

Exit Search(const Arguments& arguments) {
  const Subject subject = LoadSubject(arguments.Driver());
  const Domain domain = subject.DomainWith(arguments.DomainLayers());
  RunSearch(arguments, [&](const SearchOptions& options) {
    return SearchRoads(subject, domain, arguments.Text("generator", "elites"), options);
  });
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
