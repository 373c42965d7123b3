#include "search_summary.h"

#include "console.h"
#include "skidpad/stats/intervals.h"

namespace skidpad::app {

std::vector<Flag> LimitFlags() {
  return {
      {"max_failures", "N", "How many distinct failures still pass (0)"},
      {"max_crossings", "SHARE", "Of the ordinary roads, on which it may cross the line (0.1)"},
      {"min_speed", "KMH", "The least mean speed on ordinary roads (half the limit, up to 15)"}};
}

TestLimits ReadLimits(const Arguments& arguments) {
  TestLimits limits;
  if (arguments.Has("max_failures"))
    limits.max_failures = arguments.For("max_failures").Unsigned("max_failures");
  limits.max_crossings =
      arguments.For("max_crossings").Number("max_crossings", kShare, limits.max_crossings);
  if (arguments.Has("min_speed"))
    limits.min_speed_kmh = arguments.For("min_speed").Number("min_speed", {0, 300});
  return limits;
}

RunSummary RunSearch(const Arguments& arguments,
                     const std::function<RunSummary(const SearchOptions&)>& search) {
  SearchOptions options{.seed = arguments.Seed(),
                        .budget = arguments.GivenBudget(),
                        .limits = ReadLimits(arguments),
                        .run = {arguments.Text("out"), arguments.Threads()},
                        .on_start = PrintForecast};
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
    const Interval interval = WilsonInterval(summary.random.failures, summary.random.judged());
    Json line{{"verdict", summary.is_gate ? Json(summary.judgement.name()) : Json()},
              {"reason", summary.judgement.reason},
              {"causes", Json::array()},
              {"untested", summary.untested},
              {"simulations", summary.total.simulations},
              {"failures", summary.total.failures},
              {"distinct_failures", summary.distinct.size()},
              {"excused_failures", summary.total.excused},
              {"errors", summary.total.errors},
              {"random_roads",
               {{"simulations", summary.random.simulations},
                {"judged", summary.random.judged()},
                {"failures", summary.random.failures},
                {"crossings", summary.crossings},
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
    for (const Cause& cause : summary.causes) line["causes"].push_back(ToJson(cause));
    if (summary.checkup) line["doctor"] = ToJson(*summary.checkup);
    PrintJson(line);
    return;
  }
  PrintLine(summary.is_gate ? summary.judgement.Line() : summary.judgement.reason);
  std::ranges::for_each(summary.caveats, PrintLine);
  if (summary.checkup && !summary.checkup->ok()) {
    for (const std::string& finding : summary.checkup->findings) PrintLine("  " + finding);
  }
  for (const Cause& cause : summary.causes) {
    PrintLine(fmt::format("  {}{}.\n    {}\n    Smallest case: {}", cause.attack ? "Attack: " : "",
                          cause.title, cause.Extent(), cause.file.string()));
  }
  for (const auto& [title, count] :
       summary.causes.empty() ? summary.distinct : decltype(summary.distinct)()) {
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
  if (summary.random.judged() > 0)
    PrintLine(fmt::format("Failure rate on {} ordinary roads: {}. {} more have a line crossing.",
                          summary.random.judged(), RateText(summary.random), summary.crossings));
  std::ranges::for_each(summary.untested, PrintLine);
  PrintLine("Report: " + summary.report.string());
}

}  // namespace skidpad::app
