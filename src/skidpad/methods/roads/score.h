#pragma once

// The SBFT competition's score: how much of a four-dimensional feature map the failures cover.

#include <array>
#include <set>

#include "skidpad/methods/roads/road_case.h"
#include "skidpad/methods/roads/shapes.h"

namespace skidpad {

// A car leaving its lane: the competition's OOB.
struct Departure {
  std::size_t simulation = 0;  // How many the run had spent by then.
  Features features;
  bool towards_left = false;
  bool has_new_shape = false;
};

struct FrontierPair {
  std::size_t index = 0;  // In the journal, of the failure that it was eased from.
  double radius_m = 0;    // The least within 30 m of where the failing one is left.
  double apart_m = 0;     // Of their two shapes there.
};

struct Sparseness {
  double mean = 0;
  double deviation = 0;
};

// One run of one generator on one subject.
struct Repetition {
  std::size_t tests = 0;  // Invalid ones too.
  std::size_t simulations = 0;
  std::size_t excused = 0;  // Departures that a careful driver shares.
  std::vector<Departure> departures;
  std::optional<Sparseness> sparseness;
  double generator_seconds = 0;
  std::string problem;  // Why it ended early.
  std::optional<std::vector<FrontierPair>> frontier;

  [[nodiscard]] std::size_t Shapes() const;
};

// Gathers a repetition, test by test.
class Scorekeeper {
 public:
  // More than the competition's pipeline finds in a run, so that its sparseness is met exactly.
  static constexpr std::size_t kPipelineStretches = 1024;

  // Of more departures than `most_stretches`, sparseness takes an even sample.
  explicit Scorekeeper(std::size_t most_stretches = 64) : most_stretches_(most_stretches) {}

  void AddInvalid() { ++repetition_.tests; }
  void AddDriven();
  // For the test just added.
  void AddDeparture(const Road& road, const FeatureSample& place, const Features& features,
                    bool towards_left);
  void Add(const RoadTest& road, const RoadResult& result, Rules rules);

  [[nodiscard]] Repetition Result() const;

 private:
  std::size_t most_stretches_;
  Repetition repetition_;
  DistinctShapes shapes_;
  // The road around every `stride_`th departure. Sparseness is quadratic in their number.
  std::vector<std::vector<Vec2>> stretches_;
  std::size_t stride_ = 1;
};

// The competition's edit distance between two roads, as sequences of turns and lengths.
double RoadEditDistance(std::span<const Vec2> first, std::span<const Vec2> second);

enum class Binning { kPooled, kFixed };
inline constexpr std::array<std::string_view, 2> kBinningNames{"pooled", "fixed"};

inline constexpr int kScoreBins = 10;
using ScoreCell = std::array<int, 4>;

struct Entrant {
  std::string generator;
  std::vector<Repetition> repetitions;
};

// All generators on one subject.
class Standings {
 public:
  Standings(std::string subject_label, std::vector<Entrant> all, Binning binning);

  [[nodiscard]] ScoreCell CellOf(const Features& features) const;
  [[nodiscard]] std::set<ScoreCell> Cells(const Repetition& repetition,
                                          std::size_t simulations = SIZE_MAX) const;
  // Its cells over those that any run of any generator reached.
  [[nodiscard]] double Coverage(const Repetition& repetition) const;

  std::string subject;
  std::vector<Entrant> entrants;
  std::array<Interval, 4> ranges;
  std::size_t cells_reached = 0;
};

// An entrant's means over its repetitions.
struct EntrantMeans {
  EntrantMeans(const Standings& standings, const Entrant& entrant);

  double tests, simulations, valid_share, failures, left, right, excused, cells, coverage, shapes;
  std::optional<double> sparseness, frontier_pairs, frontier_radius_m, frontier_apart_m;
  double generator_ms_a_road;
};

// Mean coverage, summed over the subjects.
double FinalScore(std::span<const Standings> subjects, std::string_view generator);

}  // namespace skidpad
