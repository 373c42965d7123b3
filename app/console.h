#pragma once

#include <memory>
#include <string>

#include "flags.h"
#include "skidpad/road/road_files.h"
#include "skidpad/workflows/replay.h"
#include "skidpad/workflows/search.h"

namespace skidpad::app {

// Results go to standard output, and notes to standard error.
void PrintLine(std::string_view text);
void PrintJson(const Json& object);
void PrintNote(std::string_view text);
// Names the first few entries that were left out, and counts the rest.
void PrintSkipped(const std::vector<std::string>& reasons, std::string_view fate = "Left out");
Json OrNull(std::optional<double> value);
// Throws if results could not be written, as on a full disk.
void FlushResults();

// A road's id with the type that its file gave it.
Json IdOf(const RoadRecord& record);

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

// Runs a search with the shared flags and a progress bar, and prints its summary.
RunSummary RunSearch(const Arguments& arguments,
                     const std::function<RunSummary(const SearchOptions&)>& search);
void PrintSummary(const RunSummary& summary, bool json);
void PrintSubjectNotes(const Replay& replay);

std::size_t MaxFailures(const Arguments& arguments);
std::optional<double> LearningRate(const Arguments& arguments);
// The log that --data names, or null. Says which rows were left out.
std::shared_ptr<const DrivingLog> GivenLog(const Arguments& arguments);

}  // namespace skidpad::app
