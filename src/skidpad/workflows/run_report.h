#pragma once

#include "skidpad/workflows/causes.h"

namespace skidpad {

inline constexpr std::string_view kTestCommand = "test";
inline constexpr std::string_view kCheckupFile = "doctor.json";

struct RunSummary {
  [[nodiscard]] Tally OfStage(std::string_view stage) const {
    const auto found = by_stage.find(stage);
    return found == by_stage.end() ? Tally() : found->second;
  }

  Tally total;
  Tally random;
  std::size_t crossings = 0;  // On those random roads.
  std::map<std::string, Tally, std::less<>> by_stage;
  std::vector<std::pair<std::string, std::size_t>> distinct;  // Titles and counts, commonest first.
  std::vector<Cause> causes;
  std::vector<std::string> cases;
  struct Shrunk {
    std::filesystem::path file;
    std::string what_matters;
  };
  std::map<std::string, Shrunk> shrunk;  // By title.
  std::vector<std::string> caveats;      // About the subject.
  std::vector<std::string> untested;
  std::vector<std::string> notes;
  std::optional<Checkup> checkup;
  Judgement judgement;
  bool is_gate = false;  // If not, only the judgement's reason means anything.
  std::filesystem::path report;
  std::size_t resumed = 0;
};

// All that needs no judging.
RunSummary SummaryOfFindings(const Findings& findings, const Subject& subject);

// Judges a run of roads, finds a test's causes, and writes report.html into its folder.
RunSummary WriteReport(const Findings& findings, const Subject& subject, const CaseRunner& runner,
                       const TestLimits& limits, const CauseOptions& options);

// The driver that a run tested. Throws an InputError if it has changed since.
Subject SubjectOfRun(const std::filesystem::path& folder, const SubjectName& moved);

// Such as "2.0% (95% interval 0.8 to 5.0%)".
std::string RateText(const Tally& tally);

}  // namespace skidpad
