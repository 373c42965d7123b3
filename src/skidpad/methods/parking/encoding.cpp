#include "skidpad/methods/parking/encoding.h"

namespace skidpad::parking {
namespace {

enum Channel { kParkedChannel, kGoalChannel, kStartChannel };

int Cell(Channel channel, int row, int column) {
  return (channel * kGrid.rows + row) * kGrid.columns + column;
}

int ColumnAt(double x_m) {
  const double west_edge_m = SpotPose(0, kMaxRowSpots).origin.x - kSpotSizeM.y / 2;
  return static_cast<int>((x_m - west_edge_m) / kSpotSizeM.y);
}

int SpotCell(Channel channel, int spot, int row_spots) {
  return Cell(channel, spot < row_spots ? kGrid.rows - 1 : 0,
              ColumnAt(SpotPose(spot, row_spots).origin.x));
}

}  // namespace

std::vector<float> Encode(const Configuration& configuration, SurrogateKind kind) {
  const auto& [row_spots, goal, heading_turns, parked, start_m, walls] = configuration;
  const bool grid = kind == SurrogateKind::kCnn;
  std::vector<float> inputs(grid ? kGrid.size() : kMaxSpots);
  for (const int spot : parked) inputs[grid ? SpotCell(kParkedChannel, spot, row_spots) : spot] = 1;
  if (grid) {
    inputs[SpotCell(kGoalChannel, goal, row_spots)] = 1;
    inputs[Cell(kStartChannel, start_m.y < 0 ? 1 : 2, ColumnAt(start_m.x))] = 1;
  } else {
    inputs.push_back(static_cast<float>(goal));
  }
  for (const double value : {heading_turns, start_m.x, start_m.y})
    inputs.push_back(static_cast<float>(value));
  if (grid) inputs.push_back(static_cast<float>(row_spots));
  return inputs;
}

std::vector<Influence> Influences(std::span<const float> saliency, int row_spots,
                                  SurrogateKind kind) {
  const bool grid = kind == SurrogateKind::kCnn;
  std::vector<Influence> influences;
  for (int spot = 0; spot < 2 * row_spots; ++spot) {
    influences.push_back(
        {Gene::kParked, saliency[grid ? SpotCell(kParkedChannel, spot, row_spots) : spot], spot});
    if (grid)
      influences.push_back({Gene::kGoal, saliency[SpotCell(kGoalChannel, spot, row_spots)]});
  }
  if (grid) {
    for (int cell = Cell(kStartChannel, 1, 0); cell < Cell(kStartChannel, 3, 0); ++cell)
      influences.push_back({Gene::kStart, saliency[cell]});
  } else {
    influences.push_back({Gene::kGoal, saliency[kMaxSpots]});
  }
  std::size_t next = grid ? kGrid.size() : kMaxSpots + 1;
  for (const Gene gene : {Gene::kHeading, Gene::kX, Gene::kY})
    influences.push_back({gene, saliency[next++]});
  return influences;
}

}  // namespace skidpad::parking
