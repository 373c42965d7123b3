#pragma once

// The SDC Testing Competition's measures. Every road of a suite has a verdict here, and a missing
// duration counts as 0.

#include <optional>
#include <span>

#include "skidpad/road/road_files.h"

namespace skidpad::selection {

// The competition's unsigned curvature for each metre. With `spike`, value 1 is its false one,
// which it gets by wrapping round to the road's end.
std::vector<double> CompetitionCurvature(std::span<const Vec2> points, bool spike);

// 2025.
struct SelectionMetrics {
  std::size_t selected = 0;
  std::optional<double> time_to_fault_ratio;  // Nothing without a failure.
  double fault_to_selection_ratio = 0;
  double diversity = 0;
};
SelectionMetrics MeasureSelection(std::span<const RoadRecord> suite,
                                  std::span<const std::size_t> selected);

// 2026.
struct OrderMetrics {
  double apfd = 1;
  double apfdc = 1;  // The competition's form, which can exceed 1.
  std::optional<double> time_to_first_fault;
  std::optional<double> time_to_last_fault;
};
OrderMetrics MeasureOrder(std::span<const RoadRecord> suite, std::span<const std::size_t> order);

}  // namespace skidpad::selection
