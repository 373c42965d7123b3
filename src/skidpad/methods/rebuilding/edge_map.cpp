#include "skidpad/methods/rebuilding/edge_map.h"

namespace skidpad::rebuilding {
namespace {

constexpr int kSamplesARow = 4;
using Across = Eigen::Array<float, EdgeMap::kColumns, 1>;

// Both sides of a painted line merge into one ridge.
Across Blurred(Across values) {
  constexpr int kInner = EdgeMap::kColumns - 2;
  for (int pass = 0; pass < 10; ++pass) {
    values.segment<kInner>(1) =
        ((values.head<kInner>() + 2 * values.segment<kInner>(1) + values.tail<kInner>()) / 4)
            .eval();
  }
  return values;
}

}  // namespace

EdgeMap::EdgeMap(const Route& route, int first_row, int most_rows, const Footage& footage,
                 const Calibration& calibration) {
  constexpr int kRowsAtOnce = 256;
  const double height_m = std::exp(calibration.rig[kLogHeight]);
  const double row_m = kRowHeights * height_m;
  const int count =
      std::min(most_rows, static_cast<int>(route.line.length_m() / row_m) - first_row);
  auto place = route.places.begin();
  for (int row = 0; row < count; ++row) {
    while (place + 1 != route.places.end() && place->along_m < (first_row + row) * row_m) ++place;
    car_.push_back(kColumns / 2 +
                   static_cast<int>(std::lround(place->left_m / (kColumnHeights * height_m))));
  }
  colours_ = Image(kColumns, count);
  edges_.resize(colours_.bytes.size() / 3);
  for (int row = 0; row < count; row += kRowsAtOnce) {
    const StripShape shape{(first_row + row) * row_m, row_m / kSamplesARow,
                           kSamplesARow * std::min(kRowsAtOnce, count - row),
                           kColumnHeights * height_m, kColumns};
    AddRows(StripAlong(route, shape, footage, calibration), row);
  }
}

void EdgeMap::AddRows(const Strip& strip, int first_row) {
  for (int row = 0; row < strip.colours.height / kSamplesARow; ++row) {
    Eigen::Array<float, kColumns, 3> mean = Eigen::Array<float, kColumns, 3>::Zero();
    std::bitset<kColumns> unseen;
    for (int y = row * kSamplesARow; y < (row + 1) * kSamplesARow; ++y) {
      for (int x = 0; x < kColumns; ++x) {
        unseen[x] = unseen[x] || strip.distances[y * kColumns + x] == 0;
        for (int i = 0; i < 3; ++i)
          mean(x, i) += static_cast<float>(strip.colours.Pixel(x, y)[i]) / kSamplesARow;
      }
    }
    Across slopes = Across::Zero();
    for (int x = 2; x + 2 < kColumns; ++x) {
      if (unseen[x - 2] || unseen[x + 2]) continue;
      const Eigen::Array3f change =
          mean.row(x + 2) + mean.row(x + 1) - mean.row(x - 1) - mean.row(x - 2);
      // Grain and shade change the brightness alone, so a change of hue counts for more.
      slopes[x] = (std::abs(change.mean()) + 3 * (change - change.mean()).abs().maxCoeff()) /
                  (mean.row(x).mean() + 30);
    }
    const Across ridges = Blurred(slopes);
    for (int x = 0; x < kColumns; ++x) {
      const float square = ridges[x] * ridges[x];
      edges_[(first_row + row) * kColumns + x] =
          static_cast<std::uint8_t>(255 * square / (square + 0.12F));
      for (int i = 0; i < 3; ++i)
        colours_.Pixel(x, first_row + row)[i] = static_cast<std::uint8_t>(mean(x, i));
    }
  }
}

float EdgeMap::Outside(int row, int right, int left, int least) const {
  float most = 0;
  for (int more = least; more < (left - right) / 2; more += 2)
    most = std::max(most, std::min(Edge(row, right - more), Edge(row, left + more)));
  return 0.85F * most;
}

bool EdgeMap::IsWider(std::span<const int> columns, int row, int lane) const {
  int votes = 0;
  for (int near = std::max(0, row - 5); near < std::min(rows(), row + 6); ++near) {
    const int right = columns[near];
    votes += Outside(near, right, right + lane, 10) >
                     std::max(Edge(near, right), Edge(near, right + lane))
                 ? 1
                 : -1;
  }
  return votes > 0;
}

EdgeMap::Trace EdgeMap::Follow(std::span<const int> offsets, bool may_widen) const {
  constexpr int kMostShift = 6;
  constexpr float kShiftCost = 0.02F;
  const auto strength = [&](int row, int column) {
    float sum = Edge(row, column);
    for (const int offset : offsets) sum += Edge(row, column + offset);
    const float own = sum / static_cast<float>(offsets.size() + 1);
    return may_widen ? std::max(own, Outside(row, column, column + offsets[0], 2)) : own;
  };
  std::vector<std::int8_t> shifts(edges_.size());
  Across best = Across::Zero();
  for (int row = 0; row < rows(); ++row) {
    Across next = best;
    std::int8_t* own = &shifts[static_cast<std::size_t>(row) * kColumns];
    for (int shift = -kMostShift; shift <= kMostShift; ++shift) {
      for (int x = std::max(0, -shift); x < std::min(kColumns, kColumns - shift); ++x) {
        const float total = best[x + shift] - kShiftCost * static_cast<float>(shift * shift);
        if (total <= next[x]) continue;
        next[x] = total;
        own[x] = static_cast<std::int8_t>(shift);
      }
    }
    for (int x = 0; x < kColumns; ++x) {
      const float aside = std::abs(static_cast<float>(2 * (car_[row] - x) - offsets[0]) /
                                   static_cast<float>(offsets[0]));
      next[x] += strength(row, x) - 0.03F * aside * aside - 0.6F * std::max(0.0F, aside - 0.8F);
    }
    best = next - next.maxCoeff();
  }
  Trace trace{std::vector<int>(rows())};
  Eigen::Index column = 0;
  best.maxCoeff(&column);
  for (int row = rows(); row-- > 0;) {
    trace.columns[row] = static_cast<int>(column);
    trace.score += strength(row, trace.columns[row]) / static_cast<double>(rows());
    column += shifts[static_cast<std::size_t>(row) * kColumns + column];
  }
  return trace;
}

}  // namespace skidpad::rebuilding
