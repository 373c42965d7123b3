#pragma once

#include "skidpad/base/geometry.h"
#include "skidpad/run/findings.h"
#include "skidpad/workflows/doctor.h"

namespace skidpad {

// The stage whose roads are a fair sample of the domain.
inline constexpr std::string_view kRandomStage = "random";
inline constexpr std::string_view kBillboardStage = "billboards";
inline constexpr std::string_view kSearchStage = "elites";
inline constexpr std::string_view kCheckupFile = "doctor.json";

struct RunSummary {
  [[nodiscard]] Tally OfStage(std::string_view stage) const {
    const auto found = by_stage.find(stage);
    return found == by_stage.end() ? Tally() : found->second;
  }

  Tally total;
  Tally random;
  std::map<std::string, Tally, std::less<>> by_stage;
  std::vector<std::pair<std::string, std::size_t>> distinct;  // Titles and counts, commonest first.
  std::vector<std::string> cases;
  struct Shrunk {
    std::filesystem::path file;
    std::string what_matters;
  };
  std::map<std::string, Shrunk> shrunk;  // By title.
  std::vector<std::string> caveats;      // About the subject.
  std::vector<std::string> notes;
  std::optional<Checkup> checkup;
  bool passed = false;  // The doctor's check, and at most the allowed distinct failures.
  std::string verdict;
  std::filesystem::path report;
  std::size_t resumed = 0;
};

// Writes report.html into the findings' run folder.
RunSummary WriteReport(const Findings& findings, const Subject& subject, const CaseRunner& runner,
                       int threads, std::size_t max_failures);

// The driver that a run tested. Throws an InputError if it has changed since.
Subject SubjectOfRun(const std::filesystem::path& folder, const SubjectName& moved);

// Writes the report from the folder alone. `moved` says where the run's subject is now, if it has
// moved.
RunSummary RewriteReport(const std::filesystem::path& folder, const SubjectName& moved, int threads,
                         std::size_t max_failures);

// Such as "2.0% (95% interval 0.8 to 5.0%)".
std::string RateText(const Tally& tally);

}  // namespace skidpad
