#include "skidpad/methods/roads/score.h"

#include <algorithm>
#include <numeric>

#include "skidpad/methods/roads/generator.h"
#include "skidpad/stats/summary.h"

namespace skidpad {
namespace {

constexpr std::array<Interval, 4> kFixedRanges{{{0, 1}, {0, 0.07}, {0, 250}, {-1, 2}}};

struct Chord {
  double turn_deg;
  double length_m;
};

std::vector<Chord> ChordsOf(std::span<const Vec2> nodes) {
  std::vector<Chord> chords;
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    const Vec2 chord = nodes[i] - nodes[i - 1];
    const Vec2 before = i == 1 ? chord : nodes[i - 1] - nodes[i - 2];
    chords.push_back({Degrees(std::atan2(Cross(before, chord), Dot(before, chord))), Norm(chord)});
  }
  return chords;
}

double SubstitutionCost(Chord first, Chord second) {
  const double apart_deg = std::abs(first.turn_deg - second.turn_deg);
  const double angle = std::min(apart_deg, 360 - apart_deg);
  const double length = std::abs(first.length_m - second.length_m);
  return angle < 0.3 && length < 0.2 ? 0 : (angle / (1 + angle) + length / (1 + length)) / 2;
}

std::array<Interval, 4> PooledRanges(const std::vector<Entrant>& entrants) {
  std::optional<std::array<Interval, 4>> ranges;
  for (const Entrant& entrant : entrants) {
    for (const Repetition& repetition : entrant.repetitions) {
      for (const Departure& departure : repetition.departures) {
        const std::array<double, 4> values = ValuesOf(departure.features);
        if (!ranges) ranges.emplace().fill({1e300, -1e300});
        for (std::size_t axis = 0; axis < values.size(); ++axis) {
          Interval& range = (*ranges)[axis];
          range = {std::min(range.low, values[axis]), std::max(range.high, values[axis])};
        }
      }
    }
  }
  return ranges.value_or(kFixedRanges);
}

}  // namespace

double RoadEditDistance(std::span<const Vec2> first, std::span<const Vec2> second) {
  const std::vector<Chord> across = ChordsOf(second);
  std::vector<double> row(across.size() + 1);
  std::iota(row.begin(), row.end(), 0.0);
  for (const Chord chord : ChordsOf(first)) {
    double diagonal = row[0]++;
    for (std::size_t k = 0; k < across.size(); ++k) {
      const double substituted = diagonal + SubstitutionCost(chord, across[k]);
      diagonal = row[k + 1];
      row[k + 1] = std::min({substituted, row[k] + 1, diagonal + 1});
    }
  }
  return row.back();
}

std::size_t Repetition::Shapes() const {
  return std::ranges::count_if(departures, &Departure::has_new_shape);
}

void Scorekeeper::AddDriven() {
  ++repetition_.tests;
  ++repetition_.simulations;
}

void Scorekeeper::AddDeparture(const Road& road, const FeatureSample& place,
                               const Features& features, bool towards_left) {
  if (stretches_.size() == most_stretches_ && repetition_.departures.size() % stride_ == 0) {
    for (std::size_t i = 1; 2 * i < most_stretches_; ++i)
      stretches_[i] = std::move(stretches_[2 * i]);
    stretches_.resize(most_stretches_ / 2);
    stride_ *= 2;
  }
  if (repetition_.departures.size() % stride_ == 0)
    stretches_.push_back(StretchAround(road, place));
  repetition_.departures.push_back(
      {repetition_.simulations, features, towards_left, shapes_.Offer({road, place.along_m})});
}

void Scorekeeper::Add(const RoadTest& road, const RoadResult& result, Rules rules) {
  if (result.verdict == Verdict::kInvalid) {
    AddInvalid();
    return;
  }
  AddDriven();
  if (result.reason != kLeftLane) return;
  repetition_.excused += result.excused ? 1 : 0;
  const Road built(road.points, rules);
  AddDeparture(built, {built.PoseAt(result.critical.along_m).origin, result.critical.along_m},
               result.critical.features, result.critical.towards_left);
}

Repetition Scorekeeper::Result() const {
  Repetition repetition = repetition_;
  std::vector<double> farthest;
  for (std::size_t i = 0; i + 1 < stretches_.size(); ++i) {
    farthest.push_back(std::ranges::max(Column(
        std::span(stretches_).subspan(i + 1),
        [&](const std::vector<Vec2>& later) { return RoadEditDistance(stretches_[i], later); })));
  }
  if (!farthest.empty()) repetition.sparseness = {Mean(farthest), PopulationDeviation(farthest)};
  return repetition;
}

Standings::Standings(std::string subject_label, std::vector<Entrant> all, Binning binning)
    : subject(std::move(subject_label)),
      entrants(std::move(all)),
      ranges(binning == Binning::kFixed ? kFixedRanges : PooledRanges(entrants)) {
  std::set<ScoreCell> reached;
  for (const Entrant& entrant : entrants) {
    for (const Repetition& repetition : entrant.repetitions) reached.merge(Cells(repetition));
  }
  cells_reached = reached.size();
}

ScoreCell Standings::CellOf(const Features& features) const {
  const std::array<double, 4> values = ValuesOf(features);
  ScoreCell cell{};
  for (std::size_t axis = 0; axis < cell.size(); ++axis) {
    const double span = ranges[axis].high - ranges[axis].low;
    // Direction coverage comes in steps that can fall on an edge, where rounding must not decide.
    const double place =
        span > 0 ? kScoreBins * (values[axis] - ranges[axis].low) / span + 1e-9 : 0;
    cell[axis] = static_cast<int>(std::clamp(place, 0.0, kScoreBins - 1.0));
  }
  return cell;
}

std::set<ScoreCell> Standings::Cells(const Repetition& repetition, std::size_t simulations) const {
  std::set<ScoreCell> cells;
  for (const Departure& departure : repetition.departures) {
    if (departure.simulation <= simulations) cells.insert(CellOf(departure.features));
  }
  return cells;
}

double Standings::Coverage(const Repetition& repetition) const {
  return static_cast<double>(Cells(repetition).size()) /
         static_cast<double>(std::max<std::size_t>(cells_reached, 1));
}

EntrantMeans::EntrantMeans(const Standings& standings, const Entrant& entrant) {
  const auto mean = [&](const auto& measure) { return Mean(Column(entrant.repetitions, measure)); };
  tests = mean(&Repetition::tests);
  simulations = mean(&Repetition::simulations);
  valid_share = mean([](const Repetition& one) {
    return static_cast<double>(one.simulations) / std::max(1.0, static_cast<double>(one.tests));
  });
  failures = mean([](const Repetition& one) { return one.departures.size(); });
  left = mean([](const Repetition& one) {
    return std::ranges::count_if(one.departures, &Departure::towards_left);
  });
  right = failures - left;
  excused = mean(&Repetition::excused);
  cells = mean([&](const Repetition& one) { return standings.Cells(one).size(); });
  coverage = mean([&](const Repetition& one) { return standings.Coverage(one); });
  generator_ms_a_road = tests > 0 ? 1000 * mean(&Repetition::generator_seconds) / tests : 0;
  shapes = mean(&Repetition::Shapes);
  std::vector<double> known;
  std::vector<double> counts;
  std::vector<FrontierPair> pairs;
  for (const Repetition& repetition : entrant.repetitions) {
    if (repetition.sparseness) known.push_back(repetition.sparseness->mean);
    if (!repetition.frontier) continue;
    counts.push_back(static_cast<double>(repetition.frontier->size()));
    pairs.insert(pairs.end(), repetition.frontier->begin(), repetition.frontier->end());
  }
  if (!known.empty()) sparseness = Mean(known);
  if (!counts.empty()) frontier_pairs = Mean(counts);
  if (pairs.empty()) return;
  frontier_radius_m = Quantile(Column(pairs, &FrontierPair::radius_m), 0.5);
  frontier_apart_m = Quantile(Column(pairs, &FrontierPair::apart_m), 0.5);
}

double FinalScore(std::span<const Standings> subjects, std::string_view generator) {
  double score = 0;
  for (const Standings& standings : subjects) {
    const auto entrant = std::ranges::find(standings.entrants, generator, &Entrant::generator);
    if (entrant != standings.entrants.end()) score += EntrantMeans(standings, *entrant).coverage;
  }
  return score;
}

}  // namespace skidpad
