#pragma once

// How a surrogate sees a configuration, and the way back from its saliency to the genes.

#include "skidpad/learn/grid_classifier.h"
#include "skidpad/sim/parking_lot.h"

namespace skidpad::parking {

enum class SurrogateKind {
  kMlp,  // Indago's 24 numbers: a bit for each spot, the goal, the heading, x and y.
  kCnn,  // The thesis's grid, and then the heading, x, y and the spots in a row.
};
inline constexpr std::array<std::string_view, 2> kSurrogateNames{"mlp", "cnn"};

// The channels are parked cars, the goal and the start. Row 0 is the south row of spots.
inline constexpr learn::GridShape kGrid{3, 4, kMaxRowSpots};

std::vector<float> Encode(const Configuration& configuration, SurrogateKind kind);

enum class Gene { kGoal, kHeading, kParked, kX, kY, kStart };

struct Influence {
  Gene gene;
  double gradient;
  int spot = 0;  // For kParked.
};

// One for each input that a mutation can change. The others, such as a car in the aisle, are left
// out.
std::vector<Influence> Influences(std::span<const float> saliency, int row_spots,
                                  SurrogateKind kind);

}  // namespace skidpad::parking
