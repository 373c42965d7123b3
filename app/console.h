#pragma once

#include <memory>
#include <set>
#include <string>

#include "options.h"
#include "skidpad/report/results_table.h"
#include "skidpad/road/road_files.h"
#include "skidpad/workflows/replay.h"

namespace skidpad::app {

// Results go to standard output, and notes to standard error.
void PrintLine(std::string_view text);
void PrintJson(const Json& object);
void PrintNote(std::string_view text);
void PrintResumed(std::size_t cases);
// Names the first few entries that were left out, and counts the rest.
void PrintSkipped(const std::vector<std::string>& reasons, std::string_view fate = "Left out");
// Prints each note once, however many roads have it.
class RoadNotes {
 public:
  void Print(std::span<const std::string> notes);

 private:
  std::set<std::string> printed_;
};
// `report` may be empty.
void PrintTables(std::span<const ResultsTable> tables, const std::filesystem::path& report);
// Throws if results could not be written, as on a full disk.
void FlushResults();

template <class Number>
Json OrNull(const std::optional<Number>& number) {
  return number ? Json(*number) : Json();
}

// Draws on standard error if that is a terminal, and clears its line at the end.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();

  void Update(double share_done, const std::string& status = "");

 private:
  struct Bar;
  std::unique_ptr<Bar> bar_;
};

// The options of a run, with a bar that lasts as long as they do.
template <class Options>
Options WithProgress(Options options) {
  options.run.on_progress = [bar = std::make_shared<ProgressBar>()](double share_done,
                                                                    const Tally& tally) {
    bar->Update(share_done, fmt::format("{} drives, {} failed", tally.simulations, tally.failures));
  };
  return options;
}

// A bar on a terminal, and elsewhere a line for each stage. An empty stage ends it.
std::function<void(double, std::string_view)> StageProgress(std::string job);

void PrintSubjectNotes(const Replay& replay);

}  // namespace skidpad::app
