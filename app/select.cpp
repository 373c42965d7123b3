#include "commands.h"
#include "console.h"
#include "selector_flags.h"
#include "skidpad/base/escape.h"

namespace skidpad::app {
namespace {

using namespace selection;

std::vector<RoadRecord> SuiteOf(const Arguments& arguments) {
  std::vector<RoadRecord> suite = ReadSuite(arguments.Text("roads"));
  if (arguments.Switch("ignore_durations")) {
    for (RoadRecord& road : suite) road.duration_s.reset();
  }
  return suite;
}

Ranker RankerOf(const Arguments& arguments) {
  Ranker ranker = ReadRanker(arguments);
  ranker.on_defects = [](const auto& reasons) { PrintSkipped(reasons, "Not scored"); };
  return ranker;
}

void Print(const std::vector<Ranked>& ranking, Suite suite, bool json) {
  for (const Ranked& ranked : ranking) {
    const RoadRecord& road = suite[ranked.index];
    if (json) {
      PrintJson({{"id", IdOf(road)}, {"score", ranked.score}});
    } else {
      PrintLine(fmt::format("{:.3f}  {}", ranked.score, Printable(road.id)));
    }
  }
}

Exit Prioritize(const Arguments& arguments) {
  const std::vector<RoadRecord> suite = SuiteOf(arguments);
  Print(RankerOf(arguments).Prioritize(suite), suite, arguments.json());
  return Exit::kDone;
}

Exit Select(const Arguments& arguments) {
  Quota quota;
  if (arguments.Has("count")) quota.count = arguments.For("count").Integer("count", {1, 2e9});
  if (const std::optional<Budget> budget = arguments.GivenBudget()) {
    if (budget->unit == Budget::Unit::kSeconds) {
      quota.seconds = budget->amount;
    } else {
      quota.count =
          std::min(quota.count.value_or(SIZE_MAX), static_cast<std::size_t>(budget->amount));
    }
  }
  const std::vector<RoadRecord> suite = SuiteOf(arguments);
  const std::vector<Ranked> chosen = RankerOf(arguments).Select(suite, quota);
  if (chosen.empty()) PrintNote("No road is quick enough for this budget.");
  Print(chosen, suite, arguments.json());
  return Exit::kDone;
}

std::vector<Flag> SharedFlags() {
  return Join({{RoadsArgument(),
                HistoryFlag(),
                {"ignore_durations", "", "Order by score alone, even if the roads have durations"}},
               SelectorFlags()});
}

}  // namespace

Command PrioritizeCommand() {
  return {"prioritize", "Order a suite of roads, likeliest failures first", SharedFlags(),
          Prioritize};
}

Command SelectCommand() {
  return {"select", "Choose the roads of a suite that are most worth running",
          Join({{{"count", "N", "At most this many (as many as are expected to fail)"},
                 {"budget", "BUDGET", "A count too, or the time that they may take, such as 3h"}},
                SharedFlags()}),
          Select};
}

}  // namespace skidpad::app
