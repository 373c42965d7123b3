#pragma once

#include "skidpad/methods/selection/selector.h"

namespace skidpad::selection {

using Suite = std::span<const RoadRecord>;

struct Ranked {
  std::size_t index = 0;  // In the suite.
  double score = 0;
};

struct Quota {
  std::optional<std::size_t> count;
  std::optional<double> seconds;
};

// Why a road cannot be scored; empty if it can. It need not be valid.
std::string Defect(const RoadRecord& road);

// "id: why" for each road of a history that cannot be scored or has no verdict.
std::vector<std::string> Unusable(Suite roads);

// A trained selector, with all that every selector shares: defects, costs, quotas and files.
class Ranker {
 public:
  // Unusable roads of the history are left out.
  Ranker(const SelectorEntry& entry, Suite history, SelectorOptions options);
  // Takes only the threads, and DRVN's backbone if it is not empty, from `options`.
  static Ranker Load(const std::filesystem::path& path, SelectorOptions options);
  [[nodiscard]] std::string Encode() const;

  // Every road once. Those with a defect come last, with a score of 0.
  [[nodiscard]] std::vector<Ranked> Prioritize(Suite suite) const;
  // At least one road, unless the suite is empty or none fits the time.
  [[nodiscard]] std::vector<Ranked> Select(Suite suite, const Quota& quota = {}) const;

  [[nodiscard]] const SelectorEntry& entry() const { return *entry_; }

  // Hears of the roads of a suite that cannot be scored, each with its reason.
  std::function<void(const std::vector<std::string>&)> on_defects;

 private:
  struct Scored;

  Ranker() = default;
  [[nodiscard]] Scored Score(Suite suite, bool timed) const;

  const SelectorEntry* entry_ = nullptr;
  SelectorOptions options_;
  std::shared_ptr<const Selector> selector_;
  std::optional<Vec2> cost_line_;  // Seconds for a road, and more for each metre.
};

}  // namespace skidpad::selection
