#pragma once

// Measures a tool on roads whose verdicts it is not told.

#include "skidpad/methods/selection/metrics.h"
#include "skidpad/methods/selection/ranker.h"

namespace skidpad::selection {

// What the competition's evaluator sees of an entrant. It may lack either edition's method.
class Tool {
 public:
  virtual ~Tool() = default;

  [[nodiscard]] virtual std::string Name() const = 0;
  [[nodiscard]] virtual bool GivesProbabilities() const { return false; }
  // All that decides its answers beside the roads, or empty if they cannot be kept for resuming.
  [[nodiscard]] virtual std::string Identity() const { return ""; }
  // Called in place of the three below, for a trial that was kept.
  virtual void Skip() {}
  virtual void Initialize(Suite history) = 0;
  virtual std::optional<std::vector<Ranked>> Prioritize(Suite suite) = 0;
  virtual std::optional<std::vector<Ranked>> Select(Suite suite) = 0;
};

std::unique_ptr<Tool> MakeTool(const SelectorEntry& entry, SelectorOptions options);
// It ignores histories.
std::unique_ptr<Tool> MakeTool(std::string name, Ranker trained);

struct EvaluationOptions {
  int folds = 5;
  int shuffles = 1;
  // If set, there is one trial instead: this share of the roads, in their order, is the history.
  std::optional<double> split;
  std::uint64_t seed = 1;
  std::filesystem::path folder;  // Where finished trials are kept, unless it is empty.
  std::function<void(double share_done)> on_progress;
};

// One history and one suite. Indices are into all the roads.
struct Trial {
  int shuffle = 0;
  std::vector<std::size_t> suite;
  std::vector<Ranked> order;
  std::vector<std::size_t> selected;
  std::optional<OrderMetrics> order_metrics;
  std::optional<SelectionMetrics> selection_metrics;
  double initialize_s = 0;
  double prioritize_s = 0;
  double select_s = 0;
};

struct Evaluation {
  std::string tool;
  bool has_probabilities = false;
  std::vector<Trial> trials;
  // Means over the trials, by the competition's names. The AUC pools each shuffle's folds.
  std::vector<std::pair<std::string, std::optional<double>>> metrics;

  [[nodiscard]] std::optional<double> Metric(std::string_view name) const;
};

// Of their ids, points, verdicts and durations.
std::string FingerprintOf(Suite roads);

// Every road has a verdict and its own id. Suites reach the tool without verdicts or durations.
Evaluation Evaluate(Tool& tool, Suite roads, const EvaluationOptions& options);

}  // namespace skidpad::selection
