#include "search_summary.h"

#include "console.h"
#include "skidpad/stats/intervals.h"

namespace skidpad::app {

RunSummary RunSearch(const Arguments& arguments,
                     const std::function<RunSummary(const SearchOptions&)>& search) {
  SearchOptions options{.seed = arguments.Seed(),
                        .budget = arguments.GivenBudget(),
                        .max_failures = MaxFailures(arguments),
                        .run = {arguments.Text("out"), arguments.Threads()}};
  const RunSummary summary = [&] {
    ProgressBar progress;
    options.run.on_progress = [&](double share_done, const Tally& tally) {
      progress.Update(share_done,
                      fmt::format("{} drives, {} failed", tally.simulations, tally.failures));
    };
    return search(options);
  }();
  if (summary.resumed > 0)
    PrintNote(fmt::format("Resumed: {} cases were already in the run folder.", summary.resumed));
  PrintSummary(summary, arguments.json());
  return summary;
}

void PrintSummary(const RunSummary& summary, bool json) {
  if (json) {
    const Interval interval =
        WilsonInterval(summary.random.failures, summary.random.simulations - summary.random.errors);
    Json line{{"simulations", summary.total.simulations},
              {"failures", summary.total.failures},
              {"distinct_failures", summary.distinct.size()},
              {"excused_failures", summary.total.excused},
              {"errors", summary.total.errors},
              {"random_roads",
               {{"simulations", summary.random.simulations},
                {"failures", summary.random.failures},
                {"interval", {interval.low, interval.high}}}},
              {"cases", summary.cases},
              {"shrunk", Json::array()},
              {"caveats", summary.caveats},
              {"report", summary.report.string()}};
    for (const auto& [title, shrunk] : summary.shrunk) {
      line["shrunk"].push_back({{"title", title},
                                {"what_matters", shrunk.what_matters},
                                {"case", shrunk.file.string()}});
    }
    if (summary.checkup) line["doctor"] = ToJson(*summary.checkup);
    PrintJson(line);
    return;
  }
  PrintLine(summary.verdict + ".");
  std::ranges::for_each(summary.caveats, PrintLine);
  if (summary.checkup && !summary.checkup->ok()) {
    for (const std::string& finding : summary.checkup->findings) PrintLine("  " + finding);
  }
  for (const auto& [title, count] : summary.distinct) {
    PrintLine(fmt::format("{:6} x {}", count, title));
    if (const auto shrunk = summary.shrunk.find(title); shrunk != summary.shrunk.end())
      PrintLine(fmt::format("{:9}What matters: {}.", "", shrunk->second.what_matters));
  }
  for (const std::string& note : summary.notes) PrintLine(note);
  if (summary.total.excused > 0)
    PrintLine(fmt::format("Not counted: {} drives that a careful driver fails too.",
                          summary.total.excused));
  if (summary.total.errors > 0)
    PrintLine(fmt::format("Not judged: {} drives in which the simulator broke down.",
                          summary.total.errors));
  if (summary.random.simulations > 0)
    PrintLine(fmt::format("Failure rate on {} random roads: {}.", summary.random.simulations,
                          RateText(summary.random)));
  PrintLine("Report: " + summary.report.string());
}

}  // namespace skidpad::app
