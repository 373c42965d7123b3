#include "search_summary.h"

#include "console.h"
#include "skidpad/workflows/ordinary_roads.h"

namespace skidpad::app {

std::vector<Flag> LimitFlags() {
  return {
      {"max_failures", "N", "How many distinct failures still pass (0)"},
      {"max_crossings", "SHARE", "Of the ordinary roads, on which it may cross the line (0.1)"},
      {"min_speed", "KMH", "The least mean speed on ordinary roads (half the limit, up to 15)"}};
}

void PrintSummary(const RunSummary& summary, bool json) {
  PrintResumed(summary.resumed);
  if (json) {
    PrintJson(ToJson(summary));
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
  for (const auto& one : summary.causes.empty() ? summary.distinct : decltype(summary.distinct)()) {
    PrintLine(fmt::format("{:6} x {}", one.count, one.title));
    if (!one.shrunk.empty()) PrintLine(fmt::format("{:9}What matters: {}.", "", one.what_matters));
  }
  for (const std::string& note : summary.notes) PrintLine(note);
  if (summary.total.excused > 0)
    PrintLine(fmt::format("Not counted: {} drives that a careful driver fails too.",
                          summary.total.excused));
  if (const std::size_t strays = summary.OfStage(kRecordedStage).errors;
      summary.total.errors > strays)
    PrintLine(fmt::format("Not judged: {} drives in which the simulator broke down.",
                          summary.total.errors - strays));
  if (summary.random.judged() > 0)
    PrintLine(fmt::format("Failure rate on {} ordinary roads: {}. {} more have a line crossing.",
                          summary.random.judged(), RateText(summary.random), summary.crossings));
  std::ranges::for_each(summary.untested, PrintLine);
  PrintLine("Report: " + summary.report.string());
}

}  // namespace skidpad::app
