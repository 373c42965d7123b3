#include "console.h"

#include <unistd.h>

#include <indicators/progress_bar.hpp>

#include "skidpad/base/escape.h"
#include "skidpad/base/host.h"

namespace skidpad::app {

void PrintLine(std::string_view text) { fmt::print("{}\n", Printable(text, "\n")); }
void PrintNote(std::string_view text) { fmt::print(stderr, "{}\n", Printable(text, "\n")); }

void PrintResumed(std::size_t cases) {
  if (cases > 0) PrintNote(fmt::format("Resumed: {} cases were already in the run folder.", cases));
}

void PrintJson(const Json& object) {
  if (const Host* host = CurrentHost()) {
    host->take_result(object);
  } else {
    fmt::print("{}\n", ToText(object));
  }
}

void PrintSkipped(const std::vector<std::string>& reasons, std::string_view fate) {
  constexpr std::size_t kShown = 5;
  for (std::size_t i = 0; i < std::min(kShown, reasons.size()); ++i)
    PrintNote(fmt::format("{}: {}", fate, reasons[i]));
  if (reasons.size() > kShown)
    PrintNote(fmt::format("{}: {} more.", fate, reasons.size() - kShown));
}

void PrintTables(std::span<const ResultsTable> tables, const std::filesystem::path& report) {
  for (const ResultsTable& table : tables) PrintLine(ToMarkdown(table));
  if (!report.empty()) PrintLine("Report: " + report.string());
}

void FlushResults() {
  if (std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the results");
}

void RoadNotes::Print(std::span<const std::string> notes) {
  constexpr std::size_t kMostNotes = 20;
  for (const std::string& note : notes) {
    if (printed_.size() < kMostNotes && printed_.insert(note).second) PrintNote(note);
  }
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

std::function<void(double, std::string_view)> StageProgress(std::string job) {
  return [job = std::move(job), bar = std::shared_ptr<ProgressBar>(), last = std::string()](
             double share_done, std::string_view stage) mutable {
    if (isatty(STDERR_FILENO) == 0) {
      if (!stage.empty() && std::exchange(last, stage) != stage)
        PrintNote(fmt::format("{}, {:.0f}%: {}.", job, 100 * share_done, stage));
    } else if (stage.empty()) {
      bar.reset();
    } else {
      if (!bar) bar = std::make_shared<ProgressBar>();
      bar->Update(share_done, fmt::format("{}: {:40}", job, stage));
    }
  };
}

void PrintSubjectNotes(const Replay& replay) {
  if (replay.subject_changed && CurrentHost() == nullptr)
    PrintNote("The model or its card is not the one that this case was recorded with.");
  std::ranges::for_each(replay.caveats, PrintNote);
}

}  // namespace skidpad::app
