#pragma once

#include "skidpad/drivers/card_tables.h"

namespace skidpad {

// A score for each of some fixed values, of steering or of throttle.
class Bins {
 public:
  static KeyList Keys() { return {"bins", "range", "values", "pick"}; }

  // `usual_range` is that from the first bin's value to the last one's.
  Bins(const Fields& table, std::size_t available, Interval usual_range);

  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] double Value(std::span<const float> scores) const;
  // Scores that are no probabilities are taken for logits.
  [[nodiscard]] double Mean(std::span<const float> scores) const;

 private:
  std::vector<double> values_;
  bool picks_mean_;
};

// Whether none is negative and they add up to 1.
bool AreProbabilities(std::span<const float> scores);

}  // namespace skidpad
