#include "skidpad/methods/parking/variation.h"

#include <algorithm>

namespace skidpad::parking {
namespace {

// To any spot on that side.
int MovedSpot(int spot, int spots, double direction, Rng& rng) {
  if (direction > 0) return spot + 1 < spots ? rng.Integer(spot + 1, spots - 1) : spot;
  return spot > 1 ? rng.Integer(0, spot - 1) : spot;
}

void Nudge(double& value, double direction, Rng& rng) {
  value = Hundredths(value + direction * rng.Uniform());
}

// Deb's polynomial mutation within -limit to limit, with a distribution index of 20.
double Polynomial(double value, double limit, Rng& rng) {
  constexpr double kPower = 21;
  const double share = (value + limit) / (2 * limit);
  const double draw = rng.Uniform();
  const double step =
      draw < 0.5
          ? std::pow(2 * draw + (1 - 2 * draw) * std::pow(1 - share, kPower), 1 / kPower) - 1
          : 1 - std::pow(2 * (1 - draw) + (2 * draw - 1) * std::pow(share, kPower), 1 / kPower);
  return Hundredths(std::clamp(value + step * 2 * limit, -limit, limit));
}

void MoveStart(Vec2& start_m, Gene gene, double direction, Operators operators, Rng& rng) {
  const auto move = [&](double& value, double limit) {
    if (operators == Operators::kThesis) {
      value = Polynomial(value, limit, rng);
    } else {
      Nudge(value, direction, rng);
    }
  };
  if (gene != Gene::kY) move(start_m.x, kStartLimitM.x);
  if (gene != Gene::kX) move(start_m.y, kStartLimitM.y);
}

void AddCars(Configuration& configuration, Rng& rng) {
  const int free = configuration.spots() - static_cast<int>(configuration.parked.size());
  for (int left = free > 1 ? rng.Integer(1, free - 1) : 0; left > 0;) {
    const int spot = rng.Integer(0, configuration.spots() - 1);
    if (configuration.IsOccupied(spot)) continue;
    configuration.parked.push_back(spot);
    --left;
  }
}

void RemoveCars(std::vector<int>& parked, Rng& rng) {
  const int count = static_cast<int>(parked.size());
  for (int left = count > 1 ? rng.Integer(1, count - 1) : count; left > 0; --left)
    parked.erase(parked.begin() + static_cast<std::ptrdiff_t>(rng.Index(parked.size())));
}

}  // namespace

Configuration Mutant(Configuration configuration, Operators operators, Rng& rng) {
  configuration.goal = MovedSpot(configuration.goal, configuration.spots(), rng.Sign(), rng);
  Nudge(configuration.heading_turns, rng.Sign(), rng);
  MoveStart(configuration.start_m, Gene::kStart, rng.Chance(0.75) ? 1 : -1, operators, rng);
  if (const double draw = rng.Uniform(); draw < 0.25) {
    AddCars(configuration, rng);
  } else if (draw < 0.5) {
    RemoveCars(configuration.parked, rng);
  }
  std::ranges::sort(configuration.parked);
  return configuration;
}

Configuration GuidedMutant(Configuration configuration, std::span<const Influence> influences,
                           Operators operators, Rng& rng) {
  std::vector<double> weights(influences.size());
  std::ranges::transform(influences, weights.begin(),
                         [](const Influence& influence) { return std::abs(influence.gradient); });
  const Influence& chosen =
      influences[std::ranges::max(weights) > 0 ? rng.Weighted(weights) : rng.Index(weights.size())];
  const bool undirected =
      operators == Operators::kIndago &&
      std::ranges::none_of(influences, [](const Influence& one) { return one.gradient < 0; });
  const double direction = undirected ? rng.Sign() : chosen.gradient < 0 ? -1 : 1;

  std::vector<int>& parked = configuration.parked;
  if (chosen.gene == Gene::kGoal) {
    configuration.goal = MovedSpot(configuration.goal, configuration.spots(), direction, rng);
  } else if (chosen.gene == Gene::kHeading) {
    Nudge(configuration.heading_turns, direction, rng);
  } else if (chosen.gene != Gene::kParked) {
    MoveStart(configuration.start_m, chosen.gene, direction, operators, rng);
  } else if (std::erase(parked, chosen.spot) == 0) {
    parked.push_back(chosen.spot);
  } else if (!undirected || rng.Chance(0.5)) {
    parked.push_back(MovedSpot(chosen.spot, configuration.spots(), direction, rng));
  }
  std::ranges::sort(parked);
  return configuration;
}

void Cross(Configuration& first, Configuration& second, Operators operators, Rng& rng) {
  constexpr int kTries = 20;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    Configuration one = first;
    Configuration other = second;
    const int cut = rng.Integer(0, 4);
    if (cut < 1) std::swap(one.goal, other.goal);
    if (cut < 2) std::swap(one.heading_turns, other.heading_turns);
    if (cut < 3) std::swap(one.parked, other.parked);
    if (cut < 4) std::swap(one.start_m, other.start_m);
    if (operators == Operators::kThesis) {
      const double share = rng.Uniform();
      const auto blend = [&](Vec2 from, Vec2 to) {
        const Vec2 between = Lerp(from, to, share);
        return Vec2{Hundredths(between.x), Hundredths(between.y)};
      };
      one.start_m = blend(first.start_m, second.start_m);
      other.start_m = blend(second.start_m, first.start_m);
    }
    if (!one.IsValid() || !other.IsValid()) continue;
    first = std::move(one);
    second = std::move(other);
    return;
  }
}

}  // namespace skidpad::parking
