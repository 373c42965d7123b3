// What a run comes to, whatever its kind.
#pragma once

#include "skidpad/drivers/checkup.h"
#include "skidpad/run/findings.h"
#include "skidpad/run/judgement.h"

namespace skidpad {

// The stage whose roads are a fair sample of the domain.
inline constexpr std::string_view kRandomStage = "random";

struct TestLimits {
  std::size_t max_failures = 0;  // Distinct ones.
  double max_crossings = 0.1;    // As a share of the ordinary roads.
  // The mean on ordinary roads. By default half the limit, and at most 15 km/h.
  std::optional<double> min_speed_kmh;
};

struct Cause {
  struct Control {
    std::size_t drives = 0;
    std::size_t failures = 0;
  };

  std::string title;
  bool attack = false;
  std::vector<std::string> needs;
  std::filesystem::path file;  // Its smallest case.
  std::size_t count = 0;       // Failing drives, and drives that only cross the line.
  std::size_t crossings = 0;   // The latter.
  std::size_t proved = 0;      // Those that were driven again without each thing.
  std::size_t ordinary = 0;    // Those on ordinary roads.
  std::size_t ordinary_roads = 0;
  std::optional<Control> control;  // Of an attack: the same drives without it.

  // How often it strikes, as a sentence.
  [[nodiscard]] std::string Extent() const;
};

Json ToJson(const Cause& cause);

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
  struct Distinct {
    Json key;
    std::string title;
    std::size_t count = 0;
    std::filesystem::path shrunk;  // Its simplest form, if that was sought.
    std::string what_matters;
  };
  std::vector<Distinct> distinct;  // The commonest first.
  std::vector<Cause> causes;
  std::vector<std::string> cases;
  std::vector<std::string> caveats;  // About the subject.
  std::vector<std::string> untested;
  std::vector<std::string> notes;
  std::optional<Checkup> checkup;
  Judgement judgement;
  bool is_gate = false;  // If not, only the judgement's reason means anything.
  std::filesystem::path report;
  std::size_t resumed = 0;
};

// As `--json` prints it.
Json ToJson(const RunSummary& summary);

// All that needs no judging.
RunSummary SummaryOfFindings(const Findings& findings, std::vector<std::string> caveats);

// The driver that a run tested. Throws an InputError if it has changed since.
Subject SubjectOfRun(const std::filesystem::path& folder, const SubjectName& moved);

// Such as "2.0% (95% interval 0.8 to 5.0%)".
std::string RateText(const Tally& tally);

}  // namespace skidpad
