#pragma once

#include "skidpad/drivers/training.h"
#include "skidpad/report/results_table.h"
#include "skidpad/run/budget.h"
#include "skidpad/workflows/run_report.h"

namespace skidpad {

inline constexpr std::string_view kHardenCommand = "harden";

struct HardenOptions {
  std::filesystem::path run;
  SubjectName moved;
  std::filesystem::path folder;   // Empty for one under "skidpad-runs".
  int rounds = 3;                 // Of training. Between two, the model is searched again.
  std::int64_t frames = 200'000;  // A round.
  std::optional<double> learning_rate;
  Budget budget{Budget::Unit::kSimulations, 900};  // Of each search.
  std::uint64_t seed = 1;
  int threads = 1;
  std::function<void(double share_done, const std::string& status)> on_progress;
};

struct Hardening {
  std::filesystem::path model;
  RunSummary before;  // The same fresh test, of the original and of the result.
  RunSummary after;
  std::string verdict;
  std::vector<std::string> notes;
  ResultsTable table;
  std::filesystem::path report;
};

// Retrains a copy of a run's model on that run's failures. Running it again resumes.
Hardening Harden(const HardenOptions& options);

// The places where a model has failed, to learn from.
class WeakSpots {
 public:
  // Takes the failing roads and billboards of a run.
  void AddRun(const std::filesystem::path& folder, const Subject& subject);

  [[nodiscard]] std::size_t roads() const { return roads_.count; }
  [[nodiscard]] std::size_t billboards() const { return billboards_.count; }

  // Those places in other scenery and light too, mixed with ordinary roads of the domain.
  [[nodiscard]] LessonWorld Draw(const Domain& domain, Rng& rng) const;

 private:
  struct Spot {
    Scene scene;
    CarKind car;
    Interval along_m;
  };
  // Each key gets the same attention, however often it was found.
  struct ByKey {
    std::map<Json, std::vector<Spot>> spots;
    std::size_t count = 0;

    void Add(const Json& key, Spot spot);
    [[nodiscard]] const Spot& Draw(Rng& rng) const;
  };

  ByKey roads_;
  ByKey billboards_;
};

}  // namespace skidpad
