#pragma once

#include "skidpad/methods/rebuilding/ground.h"

namespace skidpad::rebuilding {

// A strip beside a route, and how much each cell looks like a line or an edge that runs along it.
// Its cells are in proportion to the camera's height, so that it suits any size of car.
class EdgeMap {
 public:
  static constexpr int kColumns = 512;
  static constexpr double kColumnHeights = 0.04;
  static constexpr double kRowHeights = 0.75;

  // Of the route from `first_row` on, with at most so many rows.
  EdgeMap(const Route& route, int first_row, int most_rows, const Footage& footage,
          const Calibration& calibration);

  [[nodiscard]] int rows() const { return static_cast<int>(car_.size()); }
  [[nodiscard]] int CarAt(int row) const { return car_[row]; }
  // From 0 to 1.
  [[nodiscard]] float Edge(int row, int column) const {
    return column < 0 || column >= kColumns
               ? 0
               : static_cast<float>(edges_[row * kColumns + column]) / 255;
  }
  [[nodiscard]] const std::uint8_t* Colour(int row, int column) const {
    return colours_.Pixel(std::clamp(column, 0, kColumns - 1), row);
  }

  struct Trace {
    std::vector<int> columns;  // By row.
    double score = 0;          // The mean strength of its edges.
  };
  // The smooth line with the most edge at these offsets from it. The car is mostly between the line
  // and the first offset. Where those two edges widen, it can keep to their middle.
  [[nodiscard]] Trace Follow(std::span<const int> offsets, bool may_widen = false) const;

  // Whether, around this row, a traced lane has better edges well outside its own.
  [[nodiscard]] bool IsWider(std::span<const int> columns, int row, int lane) const;

 private:
  // The best pair of edges that lie equally far, and at least `least`, outside two columns.
  [[nodiscard]] float Outside(int row, int right, int left, int least) const;
  void AddRows(const Strip& strip, int first_row);

  Image colours_;
  std::vector<std::uint8_t> edges_;
  std::vector<int> car_;
};

}  // namespace skidpad::rebuilding
