// Still frames rank the guesses, and the best of those race. An evolution strategy then moves the
// winner's mount, gain and road. Last the road is narrowed and the dusk deepened, as far as it
// holds.
#include "skidpad/drivers/fitting/card_fit.h"

#include "skidpad/base/order.h"
#include "skidpad/base/parallel.h"
#include "skidpad/drivers/fitting/guesses.h"
#include "skidpad/drivers/fitting/screening.h"
#include "skidpad/search/evolution_strategy.h"

namespace skidpad {
namespace {

// The work of a fit, in seconds of one ordinary core, and the frames that even a slow model gets.
constexpr double kFitSeconds = 170;
constexpr Interval kFitFrames{2500, 500'000};
constexpr double kLeastScore = 0.2;  // Below this on still frames, nothing drives.

// Mounts that a car's camera can have.
constexpr Interval kFieldsOfViewDeg{30, 90};
constexpr Interval kHeightsM{1, 2};
constexpr Interval kPitchesDeg{-25, 5};
constexpr Interval kForwardsM{0, 2};
constexpr double kNarrowestLaneM = 3.5;
constexpr double kWidestRoadM = 12;

// A number that the fit may move.
struct Dial {
  std::string key;
  Interval range;
  double step;  // For one deviation of the search.
  double grain;
};

double Rounded(double value, double grain) {
  return std::round(value / grain) / std::round(1 / grain);
}

class Fitter {
 public:
  Fitter(const std::shared_ptr<const nn::Network>& network, const CardDraft& draft,
         const FitOptions& options)
      : draft_(draft),
        options_(options),
        facts_(InspectNetwork(*network, draft.stated())),
        candidates_(network, draft),
        budget_(std::clamp(kFitSeconds / facts_.seconds_a_frame, kFitFrames.low, kFitFrames.high)) {
  }

  CardFit Run() {
    if (Json given = draft_.guessed(); !given.empty()) {
      Report("trying the card's guesses");
      given = draft_.Over(given);
      const Json layout = GuessLayouts(draft_).front().keys;
      for (const std::string& key : KeysOf(layout)) {
        if (!given.contains(PointerTo(key))) given[PointerTo(key)] = layout[PointerTo(key)];
      }
      // Some networks do better at dusk, which must not hide that they fail by day.
      Json by_day = given;
      by_day["domain"]["dusk"] = 0;
      if (Holds(by_day)) {
        if (CardFit fit = Checked(given); fit.drives()) return fit;
      }
    }
    std::vector<Screened> screened =
        ScreenGuesses(facts_, candidates_, trials_, 0.13 * budget_, options_.threads,
                      [&] { Report("comparing cameras, colours and roads"); });
    std::erase_if(screened, [](const Screened& one) { return one.score < kLeastScore; });
    if (screened.empty()) return {};
    const Json winner = Race(screened);
    if (winner.is_null()) return {};
    // A known camera is left only for a reason.
    std::vector<Json> finalists{winner};
    const bool winner_holds = Holds(winner);
    if (!winner_holds) finalists = Refined(winner, 0.78 * budget_);
    if (winner_holds || Holds(finalists.back())) AddNarrowerRoads(finalists);
    CardFit best;
    for (int tries = 0; !finalists.empty() && tries < 4; ++tries, finalists.pop_back()) {
      const CardFit fit = Checked(WithDeepestDusk(finalists.back()));
      if (fit.drives() && (!options_.accepts || options_.accepts(fit.card))) return fit;
      if (best.card.is_null() || fit.kept > best.kept) best = fit;
      if (2 * fit.kept < fit.roads) break;
    }
    return best;
  }

 private:
  CardFit Checked(const Json& card) {
    Report("checking on new roads");
    CardFit fit{draft_.Over(card), RoadsFor(0.08, 6, 60)};
    for (const RoadTrial& trial : DriveAll({card}, fit.roads, /*any_roads=*/true))
      fit.kept += trial.kept ? 1 : 0;
    const auto radius_m = [](const auto& ready) { return TightestRadiusM(ready.domain); };
    fit.radius_m = candidates_.Try(card, radius_m).value_or(0);
    return fit;
  }

  void Report(std::string_view doing) const {
    if (options_.on_progress)
      options_.on_progress(std::min(1.0, trials_.frames() / budget_), doing);
  }

  // An even number of roads that take about this share of the budget.
  [[nodiscard]] int RoadsFor(double share, int least, int most) const {
    return std::clamp(static_cast<int>(share * budget_ / 250) / 2 * 2, least, most);
  }

  // Each card on the same new roads, card after card.
  std::vector<RoadTrial> DriveAll(const std::vector<Json>& cards, std::size_t roads,
                                  bool any_roads = false) {
    const std::uint64_t seed = rng_.Seed();
    return ParallelMap(cards.size() * roads, options_.threads, [&](std::size_t i) {
      const Rng rng(seed, "fit road", i % roads);
      const auto drive = [&](const Candidates::Ready& ready) {
        return any_roads ? trials_.DriveAnyRoad(ready.model, ready.domain, rng)
                         : trials_.DriveBends(ready.model, ready.domain, rng, i % 2 == 0 ? 1 : -1);
      };
      return candidates_.Try(cards[i / roads], drive).value_or(RoadTrial{.worst_offset_m = 6});
    });
  }

  [[nodiscard]] double Number(const Json& card, std::string_view key) const {
    return draft_.Over(card)[PointerTo(key)].get<double>();
  }

  // Offsets count in metres, so that room to wander earns nothing.
  std::vector<double> Costs(std::vector<Json> cards, std::size_t roads) {
    // Half the frames tell as much, unless the model counts on their spacing.
    for (Json& card : cards) {
      const auto has_memory = [](const auto& ready) { return ready.model.card().HasMemory(); };
      if (!card["camera"].contains("rate_hz") && !candidates_.Try(card, has_memory).value_or(true))
        card["camera"]["rate_hz"] = kDefaultRateHz / 2;
    }
    const std::vector<RoadTrial> trials = DriveAll(cards, roads);
    std::vector<double> costs;
    for (std::size_t i = 0; i < cards.size(); ++i) {
      double& cost = costs.emplace_back(0.02 * Number(cards[i], "domain.lane_width"));
      for (const RoadTrial& trial : std::span(trials).subspan(i * roads, roads)) {
        cost += (trial.kept ? trial.worst_offset_m / 4 : 2.5 - trial.progress) /
                static_cast<double>(roads);
      }
    }
    return costs;
  }

  // By successive halving. Null if even the winner hardly keeps a road.
  Json Race(std::vector<Screened> field) {
    constexpr double kCostADoubt = 0.06;
    constexpr double kHopeless = 2.1;
    field.resize(std::min<std::size_t>(field.size(), RoadsFor(0.08, 2, 48)));
    std::vector<double> means(field.size());
    double driven = 0;
    for (std::size_t heat = 0; heat == 0 || field.size() > 1; ++heat) {
      Report("driving the likeliest");
      std::vector<Json> cards(field.size());
      std::ranges::transform(field, cards.begin(), &Screened::card);
      const std::size_t roads = 2 * std::max<std::size_t>(heat, 1);
      const std::vector<double> costs = Costs(cards, roads);
      driven += static_cast<double>(roads);
      std::vector<double> ranks;
      for (std::size_t i = 0; i < field.size(); ++i) {
        means[i] = std::lerp(means[i], costs[i], static_cast<double>(roads) / driven);
        ranks.push_back(means[i] + kCostADoubt * field[i].doubt);
      }
      std::vector<std::size_t> better = RisingOrder(ranks);
      better.resize(field.size() <= 3 ? 1 : (field.size() + 1) / 2);
      field = Pick(field, better);
      means = Pick(means, better);
    }
    return means[0] < kHopeless ? field[0].card : Json();
  }

  [[nodiscard]] std::optional<Interval> FreeRoadWidths(const Json& card) const {
    if (draft_.States("domain.road_width") || draft_.States("domain.lane_width")) return {};
    const double lanes = Number(card, "domain.road_width") / Number(card, "domain.lane_width");
    return Interval{kNarrowestLaneM * lanes, kWidestRoadM};
  }

  [[nodiscard]] Json Turned(Json card, const Dial& dial, double wanted) const {
    const double value = Rounded(std::clamp(wanted, dial.range.low, dial.range.high), dial.grain);
    if (dial.key == "domain.road_width") {
      const bool one_lane = card["domain"]["lane_width"] == card["domain"]["road_width"];
      card["domain"]["lane_width"] = one_lane ? value : value / 2;
      if (card["steering"].contains("lane_width_m"))
        card["steering"]["lane_width_m"] = card["domain"]["lane_width"];
    }
    card[PointerTo(dial.key)] = value;
    return card;
  }

  [[nodiscard]] std::vector<Dial> DialsOf(const Json& card) const {
    std::vector<Dial> dials{{"camera.vertical_fov_deg", kFieldsOfViewDeg, 7, 1},
                            {"camera.height_m", kHeightsM, 0.2, 0.01},
                            {"camera.pitch_deg", kPitchesDeg, 2.5, 0.1},
                            {"camera.forward_m", kForwardsM, 0.4, 0.1}};
    std::erase_if(dials, [&](const Dial& dial) { return draft_.States(dial.key); });
    if (const auto gain = FreeGain(card, draft_)) {
      const double size = Number(card, gain->first);
      dials.push_back({gain->first, gain->second, 0.35 * size, size > 5 ? 0.5 : 0.001});
    }
    if (const auto widths = FreeRoadWidths(card))
      dials.push_back({"domain.road_width", *widths, 1.2, 0.1});
    return dials;
  }

  // Where the search stood at its last few generations, the latest last.
  std::vector<Json> Refined(const Json& start, double until_frames) {
    constexpr int kPopulation = 10;
    const std::vector<Dial> dials = DialsOf(start);
    const auto card_at = [&](const EvolutionStrategy::Point& point) {
      Json card = start;
      for (std::size_t i = 0; i < dials.size(); ++i)
        card = Turned(card, dials[i], Number(start, dials[i].key) + dials[i].step * point[i]);
      return card;
    };
    EvolutionStrategy strategy(EvolutionStrategy::Point(dials.size()), 1, kPopulation);
    const double frames_left = until_frames - trials_.frames();
    const std::size_t roads = frames_left > 100'000 ? 6 : frames_left > 40'000 ? 4 : 2;
    const bool affordable = frames_left > 6000;
    std::vector<Json> means{start};
    while (affordable && !dials.empty() && trials_.frames() < until_frames) {
      Report("moving the camera");
      const std::vector<EvolutionStrategy::Point> points = strategy.Ask(rng_);
      std::vector<Json> cards(points.size());
      std::ranges::transform(points, cards.begin(), card_at);
      std::vector<double> costs = Costs(cards, roads);
      for (std::size_t i = 0; i < points.size(); ++i) {
        for (const double deviations : points[i]) costs[i] += 0.004 * deviations * deviations;
      }
      strategy.Tell(costs);
      means.push_back(card_at(strategy.mean()));
    }
    return means;
  }

  // With room to spare, because it must hold on other roads too.
  bool Holds(const Json& card) {
    const int roads = RoadsFor(0.025, 4, 16);
    const double most_m = 0.42 * Number(card, "domain.lane_width");
    const auto holds = [&](const RoadTrial& one) {
      return one.kept && one.worst_offset_m < most_m;
    };
    return std::ranges::count_if(DriveAll({card}, roads), holds) >= roads - roads / 12;
  }

  // Appends the last card on ever narrower roads, as long as it holds.
  void AddNarrowerRoads(std::vector<Json>& cards) {
    const std::optional<Interval> widths = FreeRoadWidths(cards.back());
    for (int step = 0; widths && step < (budget_ > kFitFrames.low ? 8 : 1); ++step) {
      Report("narrowing the road");
      const Dial width{"domain.road_width", *widths, 0, 0.1};
      const Json next = Turned(cards.back(), width, 0.88 * Number(cards.back(), width.key));
      if (next == cards.back() || !Holds(next)) break;
      cards.push_back(next);
    }
  }

  Json WithDeepestDusk(Json card) {
    Report("trying dusk");
    for (const double dusk : {1.0, 0.5}) {
      Json darker = card;
      darker["domain"]["dusk"] = {dusk / 2, dusk};
      if (draft_.States("domain.dusk") || !Holds(darker)) continue;
      card["domain"]["dusk"] = {0, dusk};
      break;
    }
    return card;
  }

  const CardDraft& draft_;
  const FitOptions& options_;
  NetworkFacts facts_;
  Candidates candidates_;
  double budget_;  // In frames.
  Trials trials_;
  Rng rng_{0, "fit"};
};

}  // namespace

CardFit FitCard(const std::shared_ptr<const nn::Network>& network, const CardDraft& draft,
                const FitOptions& options) {
  CardFit fit = Fitter(network, draft, options).Run();
  if (options.on_progress) options.on_progress(1, "");
  return fit;
}

}  // namespace skidpad
