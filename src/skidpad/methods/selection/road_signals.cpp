#include "skidpad/methods/selection/road_signals.h"

#include <numeric>

#include "skidpad/drivers/calibration.h"
#include "skidpad/stats/summary.h"

namespace skidpad::selection {
namespace {

void Add(std::vector<float>& features, std::initializer_list<double> values) {
  for (const double value : values) features.push_back(static_cast<float>(value));
}

// `curvatures` has one value a metre.
void AddShape(const std::vector<double>& curvatures, std::vector<float>& features) {
  const auto count = static_cast<int>(curvatures.size());
  std::vector<double> turned{0};
  std::partial_sum(curvatures.begin(), curvatures.end(), std::back_inserter(turned));
  // Padded, so that a stretch may reach beyond either end.
  constexpr int kWidest = 40;
  turned.insert(turned.begin(), kWidest, 0.0);
  turned.insert(turned.end(), kWidest, double{turned.back()});
  const auto turn = [&](int from, int to) { return turned[to + kWidest] - turned[from + kWidest]; };
  const std::vector<double> sizes = Column(curvatures, [](double k) { return std::abs(k); });
  Add(features, {static_cast<double>(count), Mean(curvatures), PopulationDeviation(curvatures),
                 Mean(sizes), std::ranges::max(sizes)});
  for (const int width : {10, 20, kWidest}) {
    for (const double side : {1.0, -1.0}) {
      int sharpest = 0;
      double most = side * turn(0, width);
      double swerve = 0;
      for (int from = 0; from < count; ++from) {
        const double ahead = turn(from, from + width);
        sharpest = side * ahead > most ? from : sharpest;
        most = std::max(most, side * ahead);
        swerve = std::max(swerve, side * (ahead - turn(from - width, from)));
      }
      Add(features, {most, static_cast<double>(sharpest), swerve});
    }
  }
}

// The worst moment on each side, running wide and cutting in, and what led to the widest.
void AddDrive(const Road& road, const Drive& drive, const Domain& domain,
              std::vector<float>& features) {
  std::array<double, 4> offsets_m{};
  const DriveSample* widest = &drive.samples.front();
  double widest_m = 0;
  double demand_mps2 = 0;
  double top_mps = 0;
  for (std::size_t i = 0; i < drive.samples.size(); i += 2) {
    const DriveSample& sample = drive.samples[i];
    const double offset_m = sample.place.left_m - domain.layout.lane_centre_left_m();
    const double bend = road.CurvatureAt(sample.place.along_m - 6, 8);
    const bool wide = offset_m * bend < 0;
    double& worst_m = offsets_m[(wide ? 2 : 0) + (offset_m > 0 ? 1 : 0)];
    worst_m = std::max(worst_m, std::abs(offset_m));
    if (wide && std::abs(offset_m) > widest_m) {
      widest_m = std::abs(offset_m);
      widest = &sample;
    }
    const double speed_mps = sample.state.speed_mps;
    demand_mps2 = std::max(
        demand_mps2, speed_mps * speed_mps * std::abs(road.CurvatureAt(sample.place.along_m, 8)));
    top_mps = std::max(top_mps, speed_mps);
  }
  const DriveSample& entry =
      *(widest - std::min<std::ptrdiff_t>(20, widest - drive.samples.data()));
  Add(features,
      {ExcessM(drive, domain), offsets_m[0], offsets_m[1], offsets_m[2], offsets_m[3], widest_m,
       demand_mps2, top_mps, widest->place.along_m, road.length_m() - widest->place.along_m,
       widest->state.speed_mps, entry.state.speed_mps});
}

void AddVerdictAndOffsets(const Drive& drive, const Domain& domain, RoadSignals& signals) {
  signals.excess_m = ExcessM(drive, domain);
  for (const DriveSample& sample : drive.samples) {
    const double offset_m =
        std::clamp(sample.place.left_m - domain.layout.lane_centre_left_m(), -4.0, 4.0);
    while (2 * static_cast<double>(signals.offsets_m.size()) <= sample.place.along_m)
      signals.offsets_m.push_back(static_cast<float>(offset_m));
  }
  signals.offsets_m.resize(signals.profile.size());
}

}  // namespace

RoadSignals ReadSignals(const RoadRecord& record, const std::optional<Rehearsal>& rehearsal,
                        const SelectorOptions& options) {
  const auto road = std::make_shared<const Road>(record.points, options.domain.rules);
  std::vector<double> curvatures(static_cast<std::size_t>(road->length_m()) + 1);
  RoadSignals signals;
  for (std::size_t metre = 0; metre < curvatures.size(); ++metre) {
    curvatures[metre] = road->CurvatureAt(static_cast<double>(metre), 2);
    if (metre % 2 == 0) signals.profile.push_back(static_cast<float>(curvatures[metre]));
  }
  AddShape(curvatures, signals.features);
  if (!rehearsal) {
    Rng rng(options.seed, "world");
    const Drive drive = RunDrive(options.domain.SceneOf(road, options.domain.DrawConditions(rng)),
                                 options.domain.Driving(), *options.subject->new_driver(),
                                 options.subject->outside.get());
    AddDrive(*road, drive, options.domain, signals.features);
    AddVerdictAndOffsets(drive, options.domain, signals);
    return signals;
  }
  for (const double share : {0.9, 1.0, 1.1}) {
    if (share != 1 && !rehearsal->has_three_risks) continue;
    Domain domain = options.domain;
    domain.risk *= share;
    const Drive drive = DriveRegardless(rehearsal->tuning, road, domain);
    AddDrive(*road, drive, domain, signals.features);
    if (share == 1) AddVerdictAndOffsets(drive, domain, signals);
  }
  return signals;
}

}  // namespace skidpad::selection
