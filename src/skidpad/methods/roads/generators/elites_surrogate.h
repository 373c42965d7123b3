#pragma once

// Guesses what a child will do from its parent's outcome and from what like changes did before.

#include <array>

#include "skidpad/learn/extra_trees.h"
#include "skidpad/methods/roads/generators/elites_breeding.h"

namespace skidpad::elites {

using FeaturePoint = std::array<double, 4>;

// A road that was driven.
struct Elite {
  Design design;
  bool failed = false;
  bool towards_left = false;
  double departure_m = 0;
  FeaturePoint features{};

  static Elite Of(const RoadTest& road, const RoadResult& result);
};

// What the surrogate knows of a child before its drive.
struct Prospect {
  Prospect(const Design& child, const Elite& parent);

  std::vector<float> inputs;
  double departure_m;     // The parent's.
  FeaturePoint features;  // The parent's, moved as far as geometry alone would move them.
};

// How thickly failures lie in the feature space, on grids over the range that they span.
class Crowding {
 public:
  void Add(const FeaturePoint& failure) { failures_.push_back(failure); }
  // Takes in what was added, and drops what was reserved.
  void Refresh();
  void Reserve(const FeaturePoint& expected);

  // Near 1 far from all failures, and near 0 among many.
  [[nodiscard]] double Novelty(const FeaturePoint& point) const;
  [[nodiscard]] double Span(std::size_t axis) const {
    return ranges_[axis].high - ranges_[axis].low;
  }

 private:
  static constexpr std::array kGrids{5, 8, 11};  // Cells along each axis.

  [[nodiscard]] std::size_t CellOf(const FeaturePoint& point, int cells) const;

  std::vector<FeaturePoint> failures_;
  std::array<Interval, 4> ranges_{};
  std::array<std::vector<int>, kGrids.size()> counts_;
};

class Surrogate {
 public:
  void Learn(const Prospect& prospect, const Elite& outcome);
  // Refits once there is enough that is new.
  void Refresh(const Crowding& crowding, Rng& rng);

  // The novelty of a failure times its chance.
  [[nodiscard]] double Gain(const Prospect& prospect, const Crowding& crowding) const;
  // On the hopeful side.
  [[nodiscard]] double Departure(const Prospect& prospect) const;

 private:
  // How an outcome differed from its prospect.
  struct Surprise {
    bool failed;
    double departure_m;
    FeaturePoint features;
  };

  // Calls `visit(surprise, weight)` for earlier children like this one. The weights sum to 1.
  template <class Visit>
  void ForEachAlike(const Prospect& prospect, const Visit& visit) const;

  learn::Matrix inputs_;
  std::vector<Surprise> surprises_;
  std::optional<learn::ExtraTrees> forest_;
  std::size_t first_fitted_ = 0;
  std::size_t end_fitted_ = 0;
};

}  // namespace skidpad::elites
