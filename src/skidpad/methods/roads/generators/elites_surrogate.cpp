#include "skidpad/methods/roads/generators/elites_surrogate.h"

#include <algorithm>

namespace skidpad::elites {
namespace {

constexpr int kReachSteps = 6;             // The features look 30 m each way.
constexpr std::size_t kRemembered = 1500;  // Bounds the time of a refit.

// The features of a car that follows the centre line exactly.
FeaturePoint GeometricFeatures(const Design& design) {
  constexpr double kWheelDegPerCurvature = 2420;
  Interval headings{0, 0};
  double heading_rad = 0;
  double sharpest = 0;
  Vec2 moments;
  for (int step = -kReachSteps; step < kReachSteps; ++step) {
    const double curvature = design.CurvatureAt(step);
    heading_rad += curvature * kProfileStepM;
    headings = {std::min(headings.low, heading_rad), std::max(headings.high, heading_rad)};
    sharpest = std::max(sharpest, std::abs(curvature));
    if (step < 0) moments = moments + Vec2{curvature, curvature * curvature} / kReachSteps;
  }
  return {(headings.high - headings.low) / (2 * kPi), sharpest,
          kWheelDegPerCurvature * std::sqrt(std::max(0.0, moments.y - moments.x * moments.x)), 0};
}

}  // namespace

Elite Elite::Of(const RoadTest& road, const RoadResult& result) {
  return {Design::Of(road, result.critical), result.IsFailure(), result.critical.towards_left,
          -result.min_margin_m, ValuesOf(result.critical.features)};
}

Prospect::Prospect(const Design& child, const Elite& parent)
    : departure_m(parent.departure_m), features(GeometricFeatures(child)) {
  const auto add = [&](double value) { inputs.push_back(static_cast<float>(value)); };
  inputs.reserve(40);
  const FeaturePoint before = GeometricFeatures(parent.design);
  for (std::size_t axis = 0; axis < features.size(); ++axis) {
    features[axis] += parent.features[axis] - before[axis];
    add(features[axis]);
  }
  // Curvatures count towards the side of the departure, so that mirror images look alike.
  const double side = parent.towards_left ? 1 : -1;
  for (int step = -10; step <= 3; ++step) add(side * child.CurvatureAt(step));
  double changed_so_far = 0;
  for (const auto& [from, to] : {std::pair(-16, -8), {-8, -5}, {-5, -2}, {-2, 1}, {1, 4}}) {
    double shift = 0;
    for (int step = from; step < to; ++step) {
      const double change = child.CurvatureAt(step) - parent.design.CurvatureAt(step);
      shift += side * change;
      changed_so_far += std::abs(change);
    }
    add(shift);
    add(changed_so_far);
  }
  add(side);
  add(parent.departure_m);
  add(parent.failed ? 1 : 0);
  add(child.critical_step);
  double harshness = 0;
  for (const auto& [condition, level] : child.conditions.Active())
    harshness += condition->Size(level) / (condition->range.high - condition->range.low);
  add(harshness);
  add(child.conditions.seed == parent.design.conditions.seed &&
              child.critical_step == parent.design.critical_step
          ? 1
          : 0);
}

std::size_t Crowding::CellOf(const FeaturePoint& point, int cells) const {
  std::size_t cell = 0;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    // One more cell at each end holds all that lies beyond.
    const double place = 1 + cells * (point[axis] - ranges_[axis].low) / Span(axis);
    cell = cell * (cells + 2) + static_cast<std::size_t>(std::clamp(place, 0.0, cells + 1.0));
  }
  return cell;
}

void Crowding::Refresh() {
  // The least spans keep a few like failures from looking far apart.
  constexpr FeaturePoint kLeastSpans{0.3, 0.035, 120, 1.2};
  for (std::size_t axis = 0; axis < ranges_.size(); ++axis) {
    Interval range{0, 0};
    if (!failures_.empty()) {
      const auto [low, high] =
          std::ranges::minmax(failures_, {}, [&](const FeaturePoint& one) { return one[axis]; });
      range = {low[axis], high[axis]};
    }
    const double room = std::max(kLeastSpans[axis] - (range.high - range.low), 1e-6) / 2;
    ranges_[axis] = {range.low - room, range.high + room};
  }
  for (std::size_t grid = 0; grid < kGrids.size(); ++grid)
    counts_[grid].assign(static_cast<std::size_t>(std::pow(kGrids[grid] + 2, 4)), 0);
  for (const FeaturePoint& failure : failures_) Reserve(failure);
}

void Crowding::Reserve(const FeaturePoint& expected) {
  for (std::size_t grid = 0; grid < kGrids.size(); ++grid)
    ++counts_[grid][CellOf(expected, kGrids[grid])];
}

double Crowding::Novelty(const FeaturePoint& point) const {
  double novelty = 0;
  for (std::size_t grid = 0; grid < kGrids.size(); ++grid) {
    const double neighbours = counts_[grid][CellOf(point, kGrids[grid])];
    novelty += 1 / (1 + 2 * neighbours) / kGrids.size();
  }
  return novelty;
}

void Surrogate::Learn(const Prospect& prospect, const Elite& outcome) {
  inputs_.Append(prospect.inputs);
  Surprise& surprise = surprises_.emplace_back(
      outcome.failed, outcome.departure_m - prospect.departure_m, outcome.features);
  for (std::size_t axis = 0; axis < prospect.features.size(); ++axis)
    surprise.features[axis] -= prospect.features[axis];
}

void Surrogate::Refresh(const Crowding& crowding, Rng& rng) {
  if (surprises_.size() <
      end_fitted_ + std::max<std::size_t>(8, (end_fitted_ - first_fitted_) / 12))
    return;
  end_fitted_ = surprises_.size();
  first_fitted_ = end_fitted_ - std::min(end_fitted_, kRemembered);
  learn::Matrix inputs;
  learn::Matrix targets{6};
  for (std::size_t row = first_fitted_; row < end_fitted_; ++row) {
    const Surprise& surprise = surprises_[row];
    inputs.Append(inputs_[row]);
    targets.values.push_back(surprise.failed ? 1 : 0);
    targets.values.push_back(static_cast<float>(std::clamp(surprise.departure_m, -1.0, 1.0) / 2));
    for (std::size_t axis = 0; axis < surprise.features.size(); ++axis) {
      targets.values.push_back(static_cast<float>(
          surprise.failed ? 2 * surprise.features[axis] / crowding.Span(axis) : 0));
    }
  }
  forest_.emplace(inputs, std::move(targets), learn::ForestOptions{.trees = 24}, rng);
}

template <class Visit>
void Surrogate::ForEachAlike(const Prospect& prospect, const Visit& visit) const {
  if (!forest_) {
    visit(Surprise{true, 0, {}}, 1.0);
    return;
  }
  for (std::size_t tree = 0; tree < forest_->tree_count(); ++tree) {
    std::span<const std::uint32_t> rows = forest_->Neighbours(tree, prospect.inputs);
    rows = rows.last(std::min<std::size_t>(rows.size(), 4));
    for (const std::uint32_t row : rows)
      visit(surprises_[first_fitted_ + row],
            1 / static_cast<double>(rows.size() * forest_->tree_count()));
  }
}

double Surrogate::Gain(const Prospect& prospect, const Crowding& crowding) const {
  double gain = 0;
  ForEachAlike(prospect, [&](const Surprise& surprise, double weight) {
    if (!surprise.failed) return;
    FeaturePoint point = prospect.features;
    for (std::size_t axis = 0; axis < point.size(); ++axis) point[axis] += surprise.features[axis];
    gain += weight * crowding.Novelty(point);
  });
  return gain;
}

double Surrogate::Departure(const Prospect& prospect) const {
  double gain_m = 0;
  ForEachAlike(prospect, [&](const Surprise& surprise, double weight) {
    gain_m += weight * surprise.departure_m * (surprise.departure_m > 0 ? 1 : 0.3);
  });
  return prospect.departure_m + gain_m;
}

}  // namespace skidpad::elites
