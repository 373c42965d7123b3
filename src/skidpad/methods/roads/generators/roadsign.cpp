// RoadSign (Ayerdi, Arrieta and Illarramendi, 2023): diverse roads of arcs, then NSGA-II on three
// features of their turning as a signal. It never consults the simulator.

#include <algorithm>

#include "skidpad/base/order.h"
#include "skidpad/methods/roads/generator.h"
#include "skidpad/road/polyline.h"
#include "skidpad/search/farthest_first.h"
#include "skidpad/search/pareto.h"

namespace skidpad {
namespace {

constexpr Interval kArcLengthM{10, 50};
constexpr Interval kRadiusM{30, 100};
constexpr Interval kArcCount{10, 30};
constexpr Interval kRoadLengthM{200, 800};
constexpr double kBorderM = 8;
constexpr std::size_t kPopulation = 100;
constexpr std::size_t kChosen = 10;
constexpr int kGenerations = 100;  // For the published 60 s.

struct Arc {
  double length_m;
  double radius_m;  // Positive turns left.
};
using Arcs = std::vector<Arc>;

struct Design {
  Arcs arcs;
  std::vector<Vec2> points;
};

Arc RandomArc(Rng& rng) { return {rng.Uniform(kArcLengthM), rng.Sign() * rng.Uniform(kRadiusM)}; }

double LengthOf(const Arcs& arcs) {
  double length_m = 0;
  for (const Arc& arc : arcs) length_m += arc.length_m;
  return length_m;
}

bool InRange(const Arcs& arcs) {
  return kArcCount.Contains(static_cast<double>(arcs.size())) &&
         kRoadLengthM.Contains(LengthOf(arcs));
}

// The whole arcs of the longest stretch that fits the map, from a random start. As published, the
// last arc is always lost.
Design Build(const Arcs& arcs, double map_size_m, Rng& rng) {
  const Interval starts{kBorderM, map_size_m - kBorderM + 1};
  std::vector<Vec2> points{{rng.Uniform(starts), rng.Uniform(starts)}};
  double heading_rad =
      kPi / 2 + std::atan2(map_size_m / 2 - points[0].x, map_size_m / 2 - points[0].y);
  std::vector<double> squares{0};
  for (const Arc& arc : arcs) {
    const double turn_rad = arc.length_m / 2 / arc.radius_m;
    const double chord_m = 2 * arc.radius_m * std::sin(turn_rad / 2);
    for (int half = 0; half < 2; ++half, heading_rad += turn_rad) {
      points.push_back(points.back() + Direction(heading_rad + turn_rad / 2) * chord_m);
      squares.push_back(squares.back() + chord_m * chord_m);
    }
  }
  std::size_t first = 0;
  std::size_t last = 0;
  for (std::size_t from = 0; from + 1 < points.size(); ++from) {
    Box box;
    for (std::size_t to = from; to + 1 < points.size(); ++to) {
      box.Include(points[to]);
      if (std::max(box.high.x - box.low.x, box.high.y - box.low.y) > map_size_m - 2 * kBorderM)
        break;
      if (squares[to] - squares[from] > squares[last] - squares[first])
        std::tie(first, last) = std::pair(from, to);
    }
  }
  const auto from = static_cast<std::ptrdiff_t>((first + 1) / 2);
  const auto to = std::max(from, static_cast<std::ptrdiff_t>(last / 2));
  Design design{{arcs.begin() + from, arcs.begin() + to},
                {points.begin() + 2 * from, points.begin() + 2 * to + 1}};
  Translate(design.points, Vec2{kBorderM, kBorderM} - BoundsOf(design.points).low);
  return design;
}

Design RandomDesign(double map_size_m, Rng& rng) {
  return Retry("roadsign", [&] {
    Arcs arcs;
    for (const int count = rng.Integer(11, 30);
         std::ssize(arcs) < count || LengthOf(arcs) < kRoadLengthM.low;)
      arcs.push_back(RandomArc(rng));
    while (LengthOf(arcs) > kRoadLengthM.high) arcs.pop_back();
    Design design = Build(arcs, map_size_m, rng);
    return InRange(design.arcs) ? std::optional(std::move(design)) : std::nullopt;
  });
}

// The best match of the shorter along the longer, from 0 to 1.
double Difference(const Design& a, const Design& b) {
  const auto& [shorter, longer] =
      std::minmax(a.arcs, b.arcs,
                  [](const Arcs& left, const Arcs& right) { return left.size() < right.size(); });
  double least = 1e300;
  for (std::size_t shift = 0; shift + shorter.size() <= longer.size(); ++shift) {
    double sum = 0;
    for (std::size_t i = 0; i < shorter.size(); ++i) {
      const Arc& one = shorter[i];
      const Arc& other = longer[shift + i];
      const Vec2 apart{one.length_m - other.length_m,
                       std::abs(one.radius_m) - std::abs(other.radius_m)};
      sum += Dot(apart, apart) + (one.radius_m * other.radius_m < 0 ? 1 : 0);
    }
    least = std::min(least, sum);
  }
  return least / (6501 * static_cast<double>(shorter.size()));
}

// Instability, discontinuity and growth, negated.
Objectives ObjectivesOf(const Design& design) {
  if (CrossesItself(design.points)) return {{0, 0, 0}};
  const auto count = static_cast<int>(LengthOf(design.arcs) / 10);
  std::vector<double> signal{0};
  double end_m = 0;
  for (const Arc& arc : design.arcs) {
    end_m += arc.length_m;
    while (std::ssize(signal) < count && 10 * static_cast<double>(signal.size()) <= end_m)
      signal.push_back(10 / arc.radius_m);
  }
  double discontinuity = 0;
  double growth = 0;
  for (int i = 0; i < std::ssize(signal); ++i) {
    growth = std::max(growth, std::abs(signal[i]));
    for (int d = 1; d <= std::min(3, i) && i + d < std::ssize(signal); ++d) {
      discontinuity = std::max(discontinuity, std::min(std::abs(signal[i] - signal[i - d]),
                                                       std::abs(signal[i + d] - signal[i])));
    }
  }
  return {{-signal.back(), -discontinuity, -growth}};
}

class RoadSign final : public RoadGenerator {
 public:
  explicit RoadSign(const GeneratorTask& task) : task_(task), map_m_(task.domain.map_size_m) {}

  std::vector<RoadTest> Propose(Rng& rng) override {
    const bool fresh = population_.members().empty();
    std::vector<RoadTest> batch;
    for (Design& design : fresh ? DiverseStart(rng) : Evolved(rng))
      batch.push_back(task_.Test(std::move(design.points), rng));
    return batch;
  }

  void Observe(const RoadTest& /*road*/, const RoadResult& /*result*/) override {}

 private:
  void Add(const Design& design) { population_.Add(design, ObjectivesOf(design)); }

  static std::vector<Design> Spread(const std::vector<Design>& all, double least, Rng& rng) {
    return Pick(all, FarthestFirst(all.size(), rng.Index(all.size()), kChosen, least,
                                   [&](auto i, auto k) { return Difference(all[i], all[k]); }));
  }

  std::vector<Design> DiverseStart(Rng& rng) {
    for (std::size_t i = 0; i < kPopulation; ++i) {
      const std::span<const Design> group = std::span(population_.members()).last(i % 10);
      std::pair<double, Design> farthest{-1, {}};
      for (int candidate = 0; candidate < (group.empty() ? 1 : 16); ++candidate) {
        std::pair drawn{1.0, RandomDesign(map_m_, rng)};
        for (const Design& member : group)
          drawn.first = std::min(drawn.first, Difference(drawn.second, member));
        if (drawn.first > farthest.first) farthest = std::move(drawn);
      }
      Add(farthest.second);
    }
    std::vector<Design> chosen = Spread(population_.members(), -1, rng);
    threshold_ = 1;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      for (std::size_t k = 0; k < i; ++k)
        threshold_ = std::min(threshold_, Difference(chosen[i], chosen[k]) / 2);
    }
    return chosen;
  }

  std::array<Design, 2> Cross(const Design& a, const Design& b, Rng& rng) const {
    for (int attempt = 0; attempt < 21; ++attempt) {
      const auto cut_a = a.arcs.begin() + rng.Integer(1, static_cast<int>(a.arcs.size()));
      const auto cut_b = b.arcs.begin() + rng.Integer(1, static_cast<int>(b.arcs.size()));
      Arcs first(a.arcs.begin(), cut_a);
      Arcs second(b.arcs.begin(), cut_b);
      first.insert(first.end(), cut_b, b.arcs.end());
      second.insert(second.end(), cut_a, a.arcs.end());
      std::array children{Build(first, map_m_, rng), Build(second, map_m_, rng)};
      if (InRange(children[0].arcs) && InRange(children[1].arcs)) return children;
    }
    return {a, b};
  }

  // As published, the mutant keeps its old points.
  void Mutate(Design& design, Rng& rng) const {
    Arcs arcs = design.arcs;
    for (Arc& arc : arcs) {
      if (rng.Chance(0.1)) arc.radius_m = -arc.radius_m;
      if (rng.Chance(0.1)) arc.radius_m = std::copysign(rng.Uniform(kRadiusM), arc.radius_m);
      if (rng.Chance(0.1)) arc.length_m = rng.Uniform(kArcLengthM);
    }
    if (kRoadLengthM.Contains(LengthOf(Build(arcs, map_m_, rng).arcs)))
      design.arcs = std::move(arcs);
  }

  std::vector<Design> Evolved(Rng& rng) {
    population_.KeepBest(kPopulation);
    for (int generation = 0; generation < kGenerations; ++generation) {
      for (int mating = 0; mating < 5; ++mating) {
        const Design& mother = population_.Tournament(rng);
        for (Design& child : Cross(mother, population_.Tournament(rng), rng)) {
          if (rng.Chance(0.1)) Mutate(child, rng);
          Add(child);
        }
      }
      population_.KeepBest(kPopulation);
    }
    std::vector<Design> best =
        Pick(population_.members(), ParetoFronts(population_.objectives())[0]);
    population_ = {};
    for (Design& design : best) design = Build(design.arcs, map_m_, rng);
    return best.size() > kChosen ? Spread(best, threshold_, rng) : best;
  }

  GeneratorTask task_;
  double map_m_;
  Population<Design> population_;
  double threshold_ = 0;
};

}  // namespace

std::unique_ptr<RoadGenerator> MakeRoadSign(const GeneratorTask& task) {
  return std::make_unique<RoadSign>(task);
}

}  // namespace skidpad
