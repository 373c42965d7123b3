#pragma once

#include "skidpad/sim/shot.h"

namespace skidpad {

// The share of a pixel that the road's painted lines take, with `spare_m` more on each side.
class PaintedLines {
 public:
  explicit PaintedLines(const RoadLayout& layout)
      : edge_m_(static_cast<float>(layout.width_m / 2 - kHalfM)),
        has_edges_(layout.markings == Markings::kNone ? 0 : 1),
        has_centre_(layout.markings == Markings::kEdgesOnly ? 0 : has_edges_) {}

  float operator()(const Spot& spot, float spare_m) const {
    return paint::Most(
        has_edges_ * paint::Band(std::abs(spot.left_m) - edge_m_, kHalfM + spare_m, spot.width_m),
        has_centre_ * paint::Band(spot.left_m, kHalfM + spare_m, spot.width_m));
  }

 private:
  static constexpr float kHalfM = 0.1F;
  float edge_m_, has_edges_, has_centre_;
};

// How the cells of a surface patch lie on the road.
class PatchGrid {
 public:
  PatchGrid(const SurfacePatch& patch, int cells);

  // Four cells blend in a pixel: those at `cell` and after it, in its row and the next.
  struct Place {
    int cell;
    float right, down;
    float cover;
  };
  [[nodiscard]] Place At(const Spot& spot) const {
    const float column = paint::Share((left_m_ - spot.left_m) / (2 * half_width_m_) + 0.5F) * last_;
    const float row = paint::Share((along_m_ - spot.along_m) / (2 * half_length_m_) + 0.5F) * last_;
    const int left = paint::Cell(paint::Least(column, last_ - 0.5F));
    const int top = paint::Cell(paint::Least(row, last_ - 0.5F));
    return {top * cells_ + left, column - static_cast<float>(left), row - static_cast<float>(top),
            paint::Band(spot.left_m - left_m_, half_width_m_, spot.width_m) *
                paint::Band(spot.along_m - along_m_, half_length_m_, spot.length_m)};
  }

 private:
  int cells_;
  float last_;
  float along_m_, half_length_m_, left_m_, half_width_m_;
};

Painter PatchPainter(const Scene& scene);

}  // namespace skidpad
