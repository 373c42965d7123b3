#include "skidpad/drivers/fitting/screening.h"

#include <map>

#include "skidpad/base/order.h"
#include "skidpad/base/parallel.h"
#include "skidpad/drivers/fitting/guesses.h"

namespace skidpad {
namespace {

constexpr int kFramesAGuess = 32;
constexpr double kScoreADoubt = 0.03;
// No gain is so large that a nearly constant network could steer with it.
constexpr Interval kFullLocksDeg{8, 100};
constexpr Interval kDegreeScales{0.03, 8};

// One answer to each question.
using Choice = std::vector<std::size_t>;

double Rank(const Screened& one) { return one.score - kScoreADoubt * one.doubt; }

class Screening {
 public:
  Screening(const NetworkFacts& facts, Candidates& candidates, Trials& trials)
      : candidates_(candidates),
        draft_(candidates.draft()),
        trials_(trials),
        base_(CardBase(facts, draft_)),
        questions_{GuessViews(facts, draft_), GuessLooks(facts), GuessReadings(facts, draft_),
                   GuessLayouts(draft_), GuessSpeedUnits(facts)} {
    Offer(Choice(questions_.size()), 0);
  }

  // False once nothing is left.
  bool Step(bool by_doubt, int threads) {
    constexpr std::size_t kBatch = 6;
    std::vector<Choice> batch;
    while (batch.size() < kBatch && !waiting_.empty()) {
      const auto next = std::ranges::max_element(waiting_, {}, [&](const auto& entry) {
        return (by_doubt ? 0 : entry.second) - kScoreADoubt * DoubtOf(entry.first);
      });
      const auto [choice, promise] = *next;
      waiting_.erase(next);
      tried_.insert(choice);
      // What the user states can make two guesses one.
      if (cards_.insert(ToText(draft_.Over(CardOf(choice)))).second) {
        batch.push_back(choice);
      } else {
        OfferNeighbours(choice, promise);
      }
    }
    const auto scored =
        ParallelMap(batch.size(), threads, [&](std::size_t i) { return Judge(batch[i]); });
    for (std::size_t i = 0; i < batch.size(); ++i) {
      OfferNeighbours(batch[i], scored[i] ? scored[i]->score : 0);
      if (scored[i]) results.push_back(*scored[i]);
    }
    return !batch.empty();
  }

  std::vector<Screened> results;

 private:
  [[nodiscard]] double DoubtOf(const Choice& choice) const {
    double doubt = 0;
    for (std::size_t i = 0; i < choice.size(); ++i) doubt += questions_[i][choice[i]].doubt;
    return doubt;
  }

  [[nodiscard]] Json CardOf(const Choice& choice) const {
    Json card = base_;
    for (std::size_t i = 0; i < choice.size(); ++i) card.merge_patch(questions_[i][choice[i]].keys);
    card["domain"]["dusk"] = 0;
    if (card["steering"]["kind"] == "lane-mask")
      card["steering"]["lane_width_m"] = draft_.Over(card)["domain"]["lane_width"];
    return card;
  }

  void Offer(const Choice& choice, double promise) {
    if (!tried_.contains(choice)) waiting_[choice] = std::max(waiting_[choice], promise);
  }

  void OfferNeighbours(const Choice& choice, double promise) {
    for (std::size_t question = 0; question < choice.size(); ++question) {
      Choice other = choice;
      for (other[question] = 0; other[question] < questions_[question].size(); ++other[question])
        Offer(other, promise);
    }
  }

  std::optional<Screened> Judge(const Choice& choice) {
    Json card = CardOf(choice);
    Json& steering = card["steering"];
    // In degrees nothing saturates, whatever the output's size.
    const bool unit_is_free = steering.contains("unit") && !draft_.States("steering.unit");
    if (unit_is_free) {
      steering.erase("full_lock_deg");
      steering.update({{"unit", "deg"}, {"scale", 1}});
    }
    const std::optional<Agreement> agreement = candidates_.Try(card, [&](const auto& ready) {
      return trials_.Compare(ready.model, ready.domain, kFramesAGuess);
    });
    if (!agreement) return std::nullopt;
    Screened screened{.score = agreement->score, .doubt = DoubtOf(choice)};
    if (agreement->gain < 0) {
      if (!steering.contains("positive") || draft_.States("steering.positive")) screened.score = 0;
      if (steering.contains("positive"))
        steering["positive"] = steering["positive"] == "left" ? "right" : "left";
    }
    double gain = std::abs(agreement->gain);
    if (unit_is_free && gain >= kFullLocksDeg.low / 2) {
      steering.erase("scale");
      steering.update({{"unit", "share"}, {"full_lock_deg", 1}});
    }
    if (const auto free = FreeGain(card, draft_)) {
      Json& size = card[PointerTo(free->first)];
      const double wanted = gain * size.get<double>();
      // Noise and saturation distort the measure, so it counts as much as the usual lock does.
      const bool is_lock = free->first == "steering.full_lock_deg";
      const double likely =
          is_lock ? std::round(std::sqrt(wanted * 25)) : std::round(1e3 * wanted) / 1e3;
      size = std::clamp(likely, free->second.low, free->second.high);
      gain = wanted / std::clamp(wanted, free->second.low, free->second.high);
    }
    // Steering that stays far too weak or too strong is no use, however well it agrees.
    screened.score *= std::min({1.0, 2.5 / gain, 2.5 * gain});
    screened.card = std::move(card);
    return screened;
  }

  Candidates& candidates_;
  const CardDraft& draft_;
  Trials& trials_;
  Json base_;
  std::vector<Guesses> questions_;
  std::map<Choice, double> waiting_;  // With the best score among their neighbours.
  std::set<Choice> tried_;
  std::set<std::string> cards_;
};

}  // namespace

std::optional<std::pair<std::string, Interval>> FreeGain(const Json& card, const CardDraft& draft) {
  const Json& steering = card["steering"];
  if (steering.contains("full_lock_deg") && !draft.States("steering.full_lock_deg"))
    return {{"steering.full_lock_deg", kFullLocksDeg}};
  if (steering.contains("scale") && !draft.States("steering.scale"))
    return {{"steering.scale", kDegreeScales}};
  return std::nullopt;
}

std::vector<Screened> ScreenGuesses(const NetworkFacts& facts, Candidates& candidates,
                                    Trials& trials, double frames, int threads,
                                    const std::function<void()>& on_progress) {
  constexpr double kBeyondDoubt = 0.95;
  constexpr int kMostSteps = 400;  // Guesses that make no card cost no frames.
  Screening screening(facts, candidates, trials);
  for (int step = 0; step < kMostSteps && trials.frames() < frames; ++step) {
    if (!screening.Step(/*by_doubt=*/trials.frames() < frames / 2, threads)) break;
    on_progress();
    if (std::ranges::any_of(screening.results, [](auto& one) { return Rank(one) > kBeyondDoubt; }))
      break;
  }
  std::ranges::stable_sort(screening.results, std::greater(), Rank);
  return screening.results;
}

}  // namespace skidpad
