#include "skidpad/methods/selection/road_signals.h"

#include <numeric>

#include "skidpad/drivers/calibration.h"
#include "skidpad/stats/summary.h"

namespace skidpad::selection {
namespace {

void Add(std::vector<float>& features, std::initializer_list<double> values) {
  for (const double value : values) features.push_back(static_cast<float>(value));
}

// As Road::CurvatureAt, from headings that are worked out once.
class Bends {
 public:
  explicit Bends(const Road& road) : road_(&road), headings_rad_(road.segment_count()) {
    for (std::size_t i = 1; i < headings_rad_.size(); ++i) {
      const Vec2 turn = Pose{{}, road.direction(i - 1)}.ToLocal(road.direction(i));
      const double squared = turn.y * turn.y;
      // The arcsine's series is within 1e-10 there.
      headings_rad_[i] =
          headings_rad_[i - 1] +
          (turn.x > 0.995
               ? turn.y * (1 + squared * (1.0 / 6 + squared * (3.0 / 40 + squared * 15 / 336)))
               : Angle(turn));
    }
  }

  [[nodiscard]] double At(double along_m, double reach_m) const {
    const std::size_t first = road_->SegmentAt(along_m - reach_m);
    const std::size_t last = road_->SegmentAt(along_m + reach_m);
    const double turn_rad = headings_rad_[last] - headings_rad_[first];
    // On a straight the sign must be exact, and beyond half a circle a turn wraps.
    if (!Interval{1e-7, 3}.Contains(std::abs(turn_rad)))
      return road_->CurvatureAt(along_m, reach_m);
    const auto middle_m = [&](std::size_t i) {
      return (road_->along_m(i) + road_->along_m(i + 1)) / 2;
    };
    return turn_rad / (middle_m(last) - middle_m(first));
  }

 private:
  const Road* road_;
  std::vector<double> headings_rad_;  // By segment.
};

// `curvatures` has one value a metre.
void AddShape(const std::vector<double>& curvatures, std::vector<float>& features) {
  const auto count = static_cast<int>(curvatures.size());
  // Padded, so that a stretch may reach beyond either end.
  constexpr int kWidest = 40;
  std::vector<double> turned(count + 1 + 2 * kWidest);
  const auto end =
      std::partial_sum(curvatures.begin(), curvatures.end(), turned.begin() + kWidest + 1);
  std::fill(end, turned.end(), end[-1]);
  const auto turn = [&](int from, int to) { return turned[to + kWidest] - turned[from + kWidest]; };
  const std::vector<double> sizes = Column(curvatures, [](double k) { return std::abs(k); });
  Add(features, {static_cast<double>(count), Mean(curvatures), PopulationDeviation(curvatures),
                 Mean(sizes), std::ranges::max(sizes)});
  for (const int width : {10, 20, kWidest}) {
    // To the left, and to the right.
    std::array<int, 2> sharpest{};
    std::array most{turn(0, width), -turn(0, width)};
    std::array<double, 2> swerve{};
    for (int from = 0; from < count; ++from) {
      const double ahead = turn(from, from + width);
      const double change = ahead - turn(from - width, from);
      sharpest = {ahead > most[0] ? from : sharpest[0], -ahead > most[1] ? from : sharpest[1]};
      most = {std::max(most[0], ahead), std::max(most[1], -ahead)};
      swerve = {std::max(swerve[0], change), std::max(swerve[1], -change)};
    }
    for (const int side : {0, 1})
      Add(features, {most[side], static_cast<double>(sharpest[side]), swerve[side]});
  }
}

// The worst moment on each side, running wide and cutting in, and what led to the widest.
void AddDrive(const Road& road, const Bends& bends, const Drive& drive, double excess_m,
              const Domain& domain, std::vector<float>& features) {
  std::array<double, 4> offsets_m{};
  const DriveSample* widest = &drive.samples.front();
  double widest_m = 0;
  double demand_mps2 = 0;
  double top_mps = 0;
  for (std::size_t i = 0; i < drive.samples.size(); i += 2) {
    const DriveSample& sample = drive.samples[i];
    const double offset_m = sample.place.left_m - domain.layout.lane_centre_left_m();
    const double bend = bends.At(sample.place.along_m - 6, 8);
    const bool wide = offset_m * bend < 0;
    double& worst_m = offsets_m[(wide ? 2 : 0) + (offset_m > 0 ? 1 : 0)];
    worst_m = std::max(worst_m, std::abs(offset_m));
    if (wide && std::abs(offset_m) > widest_m) {
      widest_m = std::abs(offset_m);
      widest = &sample;
    }
    const double speed_mps = sample.state.speed_mps;
    demand_mps2 =
        std::max(demand_mps2, speed_mps * speed_mps * std::abs(bends.At(sample.place.along_m, 8)));
    top_mps = std::max(top_mps, speed_mps);
  }
  const DriveSample& entry =
      *(widest - std::min<std::ptrdiff_t>(20, widest - drive.samples.data()));
  Add(features,
      {excess_m, offsets_m[0], offsets_m[1], offsets_m[2], offsets_m[3], widest_m, demand_mps2,
       top_mps, widest->place.along_m, road.length_m() - widest->place.along_m,
       widest->state.speed_mps, entry.state.speed_mps});
}

void AddOffsets(const Drive& drive, const Domain& domain, RoadSignals& signals) {
  signals.offsets_m.reserve(signals.profile.size());
  for (const DriveSample& sample : drive.samples) {
    const double offset_m =
        std::clamp(sample.place.left_m - domain.layout.lane_centre_left_m(), -4.0, 4.0);
    while (2 * static_cast<double>(signals.offsets_m.size()) <= sample.place.along_m)
      signals.offsets_m.push_back(static_cast<float>(offset_m));
  }
  signals.offsets_m.resize(signals.profile.size());
}

RoadSignals ShapeSignals(const Road& road, const Bends& bends) {
  std::vector<double> curvatures(static_cast<std::size_t>(road.length_m()) + 1);
  RoadSignals signals{.profile = std::vector<float>((curvatures.size() + 1) / 2)};
  for (std::size_t metre = 0; metre < curvatures.size(); ++metre) {
    curvatures[metre] = bends.At(static_cast<double>(metre), 2);
    if (metre % 2 == 0) signals.profile[metre / 2] = static_cast<float>(curvatures[metre]);
  }
  signals.features.reserve(64);
  AddShape(curvatures, signals.features);
  return signals;
}

}  // namespace

std::vector<RoadSignals> ReadSignals(Roads records, const std::optional<Rehearsal>& rehearsal,
                                     const SelectorOptions& options) {
  const Domain& domain = options.domain;
  std::vector<std::shared_ptr<const Road>> roads;
  std::vector<Bends> bends;
  std::vector<RoadSignals> signals;
  for (const RoadRecord* record : records) {
    const Road& road =
        *roads.emplace_back(std::make_shared<const Road>(record->points, domain.rules));
    signals.push_back(ShapeSignals(road, bends.emplace_back(road)));
  }
  const auto add = [&](bool is_at_own_risk, std::size_t i, const Drive& drive) {
    const double excess_m = ExcessM(drive, domain);
    AddDrive(*roads[i], bends[i], drive, excess_m, domain, signals[i].features);
    if (!is_at_own_risk) return;
    signals[i].excess_m = excess_m;
    AddOffsets(drive, domain, signals[i]);
  };
  for (std::size_t i = 0; !rehearsal && i < roads.size(); ++i) {
    Rng rng(options.seed, "world");
    add(true, i,
        RunDrive(domain.SceneOf(roads[i], domain.DrawConditions(rng)), domain.Driving(),
                 *options.subject->new_driver(), options.subject->outside.get()));
  }
  for (const double share : {0.9, 1.0, 1.1}) {
    if (!rehearsal || (share != 1 && !rehearsal->has_three_risks)) continue;
    Domain at_risk = domain;
    at_risk.risk *= share;
    DriveAllRegardless(rehearsal->tuning, roads, at_risk, std::bind_front(add, share == 1));
  }
  return signals;
}

}  // namespace skidpad::selection
