#pragma once

#include <memory>

#include "skidpad/methods/selection/road_signals.h"
#include "skidpad/nn/line_filter.h"

namespace skidpad::selection {

// Convolutions along a road's curvature give each place a logit, and the road fails as its worst
// places do.
class ProfileNetwork {
 public:
  ProfileNetwork(std::span<const RoadSignals> roads, const std::vector<bool>& failed,
                 std::uint64_t seed);
  // From the tensors whose names start with `prefix`.
  ProfileNetwork(const nn::TensorMap& tensors, const std::string& prefix);

  // For each road, over the networks.
  static std::vector<double> MeanLogits(std::span<const ProfileNetwork> networks,
                                        std::span<const RoadSignals> roads);
  void Save(nn::TensorMap& tensors, const std::string& prefix) const;

 private:
  struct Layers;
  std::shared_ptr<Layers> layers_;
  std::vector<nn::LineFilter> filters_;
};

}  // namespace skidpad::selection
