#include "console.h"

#include <unistd.h>

#include <indicators/progress_bar.hpp>

#include "skidpad/base/host.h"
#include "skidpad/stats/intervals.h"

namespace skidpad::app {

void PrintLine(std::string_view text) { fmt::print("{}\n", text); }
void PrintNote(std::string_view text) { fmt::print(stderr, "{}\n", text); }

void PrintJson(const Json& object) {
  if (const Host* host = CurrentHost()) {
    host->take_result(object);
  } else {
    PrintLine(ToText(object));
  }
}

void PrintSkipped(const std::vector<std::string>& reasons, std::string_view fate) {
  constexpr std::size_t kShown = 5;
  for (std::size_t i = 0; i < std::min(kShown, reasons.size()); ++i)
    PrintNote(fmt::format("{}: {}", fate, reasons[i]));
  if (reasons.size() > kShown)
    PrintNote(fmt::format("{}: {} more.", fate, reasons.size() - kShown));
}

Json OrNull(std::optional<double> value) { return value ? Json(*value) : Json(); }

void FlushResults() {
  if (std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the results");
}

Json IdOf(const RoadRecord& record) {
  return record.id_is_number ? ParseJson(record.id, "id") : Json(record.id);
}

struct ProgressBar::Bar {
  indicators::ProgressBar bar{indicators::option::BarWidth{24},
                              indicators::option::ShowPercentage{true},
                              indicators::option::Stream{std::cerr}};
  std::chrono::steady_clock::time_point last_drawn;
};

ProgressBar::ProgressBar() : bar_(isatty(STDERR_FILENO) != 0 ? std::make_unique<Bar>() : nullptr) {}

ProgressBar::~ProgressBar() {
  if (bar_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::Update(double share_done, const std::string& status) {
  const auto now = std::chrono::steady_clock::now();
  if (!bar_ || now - bar_->last_drawn < std::chrono::milliseconds(100)) return;
  bar_->last_drawn = now;
  bar_->bar.set_option(indicators::option::PostfixText{status});
  // At 100 the library would end the line.
  bar_->bar.set_progress(static_cast<std::size_t>(std::min(99.0, 100 * share_done)));
}

std::size_t MaxFailures(const Arguments& arguments) {
  return arguments.Has("max_failures") ? arguments.For("max_failures").Unsigned("max_failures") : 0;
}

std::optional<double> LearningRate(const Arguments& arguments) {
  if (!arguments.Has("learning_rate")) return std::nullopt;
  return arguments.For("learning_rate").Number("learning_rate", {1e-8, 1});
}

std::shared_ptr<const DrivingLog> GivenLog(const Arguments& arguments) {
  if (!arguments.Has("data")) return nullptr;
  auto log =
      std::make_shared<DrivingLog>(ReadDrivingLog(arguments.Text("data"), arguments.Threads()));
  PrintSkipped(log->skipped);
  return log;
}

void PrintSubjectNotes(const Replay& replay) {
  if (replay.subject_changed && CurrentHost() == nullptr)
    PrintNote("The model or its card is not the one that this case was recorded with.");
  std::ranges::for_each(replay.caveats, PrintNote);
}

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
