#pragma once

// Two models on the same ordinary roads.

#include "skidpad/report/results_table.h"
#include "skidpad/stats/paired.h"
#include "skidpad/workflows/ordinary_roads.h"

namespace skidpad {

// How much worse the new model may be.
struct Tolerances {
  double margin_m = 0.05;
  double crossings = 0.05;  // As a share of the roads.
  double speed = 0.1;       // As a share of the old speed.
};

// One measure, in one slice of the roads.
struct Change {
  enum class Measure { kMargin, kCrossings, kSpeed };

  Measure measure;
  std::string slice;  // Empty for all the roads.
  std::size_t roads = 0;
  // A slice's interval holds for all changes at once, and that of all the roads alone at 95%.
  PairedChange change;
  bool worse = false;     // Beyond the tolerance, and beyond doubt.
  bool no_worse = false;  // Within the tolerance, beyond doubt.

  // Such as "its margin falls by 0.31 m in left bends (0.28 to 0.34)".
  [[nodiscard]] std::string Words() const;
};

class Comparison {
 public:
  explicit Comparison(bool sees) : sees_(sees) {}

  // A road that neither could be judged on, or that is beyond a careful driver, is left out.
  void Add(const JournalEntry& before, const Outcome& after);

  [[nodiscard]] std::size_t roads() const { return pairs_.size(); }
  [[nodiscard]] std::size_t left_out() const { return left_out_; }
  // False if the old model's outcomes do not say where on the road each margin was.
  [[nodiscard]] bool knows_bends() const;

  // A model that is no worse shows as `worse` in any of them with a chance under `error_rate`.
  [[nodiscard]] std::vector<Change> Changes(const Tolerances& tolerances,
                                            double error_rate = 0.05) const;

 private:
  struct Side {
    RoadResult result;
    double speed_kmh;
  };
  struct Pair {
    Side before, after;
    Conditions conditions;
  };

  bool sees_;
  std::vector<Pair> pairs_;
  std::size_t left_out_ = 0;
};

// Null if there were too few roads.
const Change* Overall(std::span<const Change> changes, Change::Measure measure);

ResultsTable ChangesTable(std::span<const Change> changes);
// The keys `margin_change_m`, `crossing_change`, `speed_change` and `slices`.
Json ToJson(std::span<const Change> changes);

}  // namespace skidpad
