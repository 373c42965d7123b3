#include "skidpad/road/features.h"

#include <algorithm>
#include <bitset>

#include "skidpad/road/spline.h"

namespace skidpad {
namespace {

constexpr int kSectors = 25;
constexpr double kSectorDeg = 360.0 / kSectors;
constexpr double kReachM = 30;
constexpr double kSnapM = 0.55;

Features FeaturesOf(std::span<const Vec2> nodes, std::span<const FeatureSample> samples,
                    Rules rules) {
  Features features{DirectionCoverage(nodes, rules), MaxCurvature(nodes, rules)};
  if (samples.empty()) return features;
  const auto count = static_cast<double>(samples.size());
  double mean_steering_deg = 0;
  for (const FeatureSample& sample : samples) {
    mean_steering_deg += sample.steering_wheel_deg / count;
    features.mean_lane_position_m += sample.lane_position_m / count;
  }
  double variance = 0;
  for (const FeatureSample& sample : samples) {
    const double deviation = sample.steering_wheel_deg - mean_steering_deg;
    variance += deviation * deviation / count;
  }
  features.steering_std_deg = std::sqrt(variance);
  return features;
}

// The competition's own cut, which can double back on itself and often starts the drive too early.
auto SnapsTo(Vec2 point) {
  return [point](Vec2 node) { return Distance(node, point) < kSnapM; };
}

std::vector<Vec2> SbftNodes(const Road& road) {
  const int steps = std::max(1, static_cast<int>(PolylineLength(road.points())));
  return SampleSpline(road.points(), steps, 1e4, Rules::kSbft);
}

std::vector<Vec2> SbftStretch(const std::vector<Vec2>& nodes, Vec2 position) {
  const Vec2 foot = NearestOnPolyline(nodes, position);
  auto snapped = std::ranges::find_if(nodes.rbegin(), nodes.rend(), SnapsTo(foot));
  if (snapped == nodes.rend()) {  // Nodes can be over 1.1 m apart.
    snapped = std::ranges::min_element(nodes.rbegin(), nodes.rend(), {},
                                       [&](Vec2 node) { return Distance(node, foot); });
  }

  std::vector<Vec2> stretch;
  const auto walk = [&](Vec2 from, auto node, const auto& end) {
    for (double walked_m = 0; node != end; from = *node++) {
      walked_m += Distance(from, *node);
      if (walked_m >= kReachM) break;
      stretch.push_back(*node);
    }
  };
  walk(foot, snapped + 1, nodes.rend());
  std::ranges::reverse(stretch);
  stretch.push_back(foot);
  walk(*snapped, snapped.base() - 1, nodes.end());
  return stretch;
}

std::span<const Vec2> NodesAround(const Road& road, double along_m) {
  const std::size_t first = road.SegmentAt(along_m - kReachM);
  return road.nodes().subspan(first, road.SegmentAt(along_m + kReachM) + 2 - first);
}

Features SbftFeaturesAroundEnd(const Road& road, std::span<const FeatureSample> samples) {
  const std::vector<Vec2> nodes = SbftNodes(road);
  const std::vector<Vec2> stretch = SbftStretch(nodes, samples.back().position);
  const auto starts_stretch = [&](const FeatureSample& sample) {
    if (Distance(sample.position, stretch.front()) > kReachM) return false;
    const auto node =
        std::ranges::find_if(nodes, SnapsTo(NearestOnPolyline(nodes, sample.position)));
    return node != nodes.end() && *node == stretch.front();
  };
  if (samples.size() > 1) samples = samples.first(samples.size() - 1);
  const auto start = std::ranges::find_if(samples, starts_stretch);
  return FeaturesOf(stretch, start == samples.end() ? samples : std::span(start, samples.end()),
                    Rules::kSbft);
}

}  // namespace

double DirectionCoverage(std::span<const Vec2> nodes, Rules rules) {
  std::bitset<kSectors> seen;
  for (std::size_t i = 0; i + 1 < nodes.size(); ++i) {
    const Vec2 chord = nodes[i + 1] - nodes[i];
    if (chord == Vec2{}) continue;
    // From north. The competition's angle cannot tell east from west.
    double bearing_deg = rules == Rules::kSbft
                             ? Degrees(std::acos(std::clamp(Unit(chord).y, -1.0, 1.0)))
                             : Degrees(std::atan2(chord.x, chord.y));
    if (bearing_deg < 0) bearing_deg += 360;
    seen.set(static_cast<std::size_t>(bearing_deg / kSectorDeg) % kSectors);
  }
  return static_cast<double>(seen.count()) / (rules == Rules::kSbft ? kSectors + 1 : kSectors);
}

double MaxCurvature(std::span<const Vec2> nodes, Rules rules) {
  const std::size_t unused_at_end = rules == Rules::kSbft ? 1 : 0;
  double max_squared = 0;
  for (std::size_t i = 0; i + 4 + unused_at_end < nodes.size(); ++i) {
    const Vec2 a = nodes[i + 2] - nodes[i];
    const Vec2 b = nodes[i + 4] - nodes[i + 2];
    const double cross = Cross(a, b);
    if (std::abs(cross) < 1e-6) continue;
    max_squared =
        std::max(max_squared, 4 * cross * cross / (Dot(a, a) * Dot(b, b) * Dot(a + b, a + b)));
  }
  return std::sqrt(max_squared);
}

Features WholeDriveFeatures(const Road& road, std::span<const FeatureSample> samples) {
  return FeaturesOf(road.nodes(), samples, road.rules());
}

std::vector<Vec2> StretchAround(const Road& road, const FeatureSample& sample) {
  if (road.rules() == Rules::kSbft) return SbftStretch(SbftNodes(road), sample.position);
  const std::span<const Vec2> nodes = NodesAround(road, sample.along_m);
  return {nodes.begin(), nodes.end()};
}

Features FeaturesAroundEnd(const Road& road, std::span<const FeatureSample> samples) {
  if (road.rules() == Rules::kSbft) return SbftFeaturesAroundEnd(road, samples);
  const double end_m = samples.back().along_m;
  const auto start = std::ranges::find_if(
      samples, [&](const FeatureSample& sample) { return sample.along_m >= end_m - kReachM; });
  return FeaturesOf(NodesAround(road, end_m), {start, samples.end()}, road.rules());
}

}  // namespace skidpad
