#pragma once

#include <memory>
#include <set>
#include <string>

#include "flags.h"
#include "skidpad/report/results_table.h"
#include "skidpad/road/road_files.h"
#include "skidpad/workflows/replay.h"
#include "skidpad/workflows/search.h"

namespace skidpad::app {

// Results go to standard output, and notes to standard error.
void PrintLine(std::string_view text);
void PrintJson(const Json& object);
void PrintNote(std::string_view text);
// A note, unless a host is running the command.
void PrintForecast(std::string_view text);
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

// For a fit: a bar on a terminal, and elsewhere a line for each stage.
std::function<void(double, std::string_view)> FitProgress();

void PrintSubjectNotes(const Replay& replay);

}  // namespace skidpad::app
