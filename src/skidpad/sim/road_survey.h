#pragma once

#include <vector>
#include "skidpad/base/aligned.h"
#include "skidpad/sim/centre_line.h"

namespace skidpad {

// Where on the road each pixel of a view lies. It keeps its buffers between frames.
class RoadSurvey {
 public:
  static constexpr double kVergeM = 6;  // It reaches this far beyond the road's edges.
  static constexpr float kOffRoadM = 1e4F;

  // Columns count from the window's left, and whole vectors of them can be read.
  struct Row {
    int y = 0;
    int first = 0;
    int end = 0;
    float depth = 0;
    float length_m = 0;  // Of a pixel.
    AlignedFloats along_m, left_m;
    AlignedFloats width_m;  // Of a pixel, across the road.
  };

  void Take(const CentreLine& road, double width_m, const Pose& car, const View& view);
  [[nodiscard]] std::span<const Row> rows() const { return std::span(rows_).first(count_); }

 private:
  std::vector<GroundLine> lines_;
  std::vector<std::vector<RoadSpan>> spans_;
  std::vector<Row> rows_;
  std::size_t count_ = 0;
};

}  // namespace skidpad
