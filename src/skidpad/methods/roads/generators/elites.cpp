// MAP-Elites over curvature profiles. A surrogate screens many children for each drive: those of a
// failure for failing in a new way, and those of a near miss for coming closer.

#include <deque>

#include <map>
#include "skidpad/base/order.h"
#include "skidpad/methods/roads/generators/elites_surrogate.h"
#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/search/elite_archive.h"

namespace skidpad {
namespace {

using namespace elites;

constexpr int kChildrenAParent = 12;
constexpr double kWearM = 0.02;

int Bin(double value, double width) { return static_cast<int>(std::floor(value / width)); }

// How far the road turns on the way to the critical place, and after it.
std::array<int, 2> Surroundings(const Design& design) {
  std::array<double, 2> turns_rad{};
  for (int step = -5; step < 5; ++step)
    turns_rad[step >= 0 ? 1 : 0] += design.CurvatureAt(step) * kProfileStepM;
  return {Bin(turns_rad[0] + 0.25, 0.5), Bin(turns_rad[1] + 0.25, 0.5)};
}

class Elites final : public RoadGenerator {
 public:
  explicit Elites(GeneratorTask task) : task_(std::move(task)) {}

  std::vector<RoadTest> Propose(Rng& rng) override {
    crowding_.Refresh();
    surrogate_.Refresh(crowding_, rng);
    // Small batches learn sooner, and large ones keep more threads busy.
    std::vector<RoadTest> batch(std::clamp(observed_ / 16, task_.has_camera ? 16 : 8, 64));
    for (RoadTest& test : batch) test = NextRoad(rng);
    return batch;
  }

  void Observe(const RoadTest& road, const RoadResult& result) override {
    std::optional<Prospect> prospect;
    if (!waiting_.empty()) {
      prospect = std::move(waiting_.front());
      waiting_.pop_front();
    }
    if (!result.WasDriven()) return;
    ++observed_;
    Elite elite = Elite::Of(road, result);
    if (prospect) surrogate_.Learn(*prospect, elite);
    if (result.excused) return;
    const CriticalMoment& critical = result.critical;
    const Situation situation(critical);
    std::vector<int> niche{static_cast<int>(situation.bend), situation.bends_left,
                           situation.after_opposite_bend, situation.towards_left};
    if (task_.has_camera) niche.push_back(situation.beside_road ? 1 : 0);
    const std::vector<std::string_view> strong =
        StrongConditions(road.conditions, task_.has_camera);
    for (const Condition& condition : AllConditions()) {
      if (condition.is_weather)
        niche.push_back(static_cast<int>(std::ranges::count(strong, condition.name)));
    }
    // A hazard is one niche on any road, so that each gets as much attention as another.
    const Condition* hazard = road.conditions.LeadingHazard(task_.has_camera);
    if (hazard != nullptr && std::ranges::count(hazards_, hazard) > 0)
      niche = {static_cast<int>(hazard - AllConditions().data())};
    if (!elite.failed) {
      near_misses_.Offer(niche, {Bin(critical.bend_before, 0.025)}, -result.min_margin_m,
                         std::move(elite));
      return;
    }
    const FeaturePoint features = elite.features;
    crowding_.Add(features);
    ++surroundings_[Surroundings(elite.design)];
    failures_.Offer(niche,
                    {Bin(features[0], 0.05), Bin(features[1], 0.005), Bin(features[2], 10),
                     Bin(features[3], 0.1)},
                    -critical.along_m, std::move(elite));
  }

  // Of a road without a strong hazard.
  void NoteIfKept(const RoadTest& road, const RoadResult& result) {
    constexpr std::size_t kMostKept = 500;
    if (result.verdict == Verdict::kPass && result.min_margin_m > 0.2 && kept_.size() < kMostKept)
      kept_.emplace_back(road, result.min_margin_m);
  }

 private:
  RoadTest NextRoad(Rng& rng) {
    // Exploring fades as failures gather, but less for a camera, which fails in many kinds of way.
    const double fading = 1 / (1 + static_cast<double>(failures_.size()) / 4);
    const double floor = !hazards_.empty() ? 0.45 : task_.has_camera ? 0.1 : 0.02;
    if (observed_ >= 16 && turn_ >= hazards_.size() &&
        !rng.Chance(std::max(floor, (task_.has_camera ? 0.4 : 0.25) * fading))) {
      const bool climbs = !near_misses_.empty() && rng.Chance(std::max(2.5 * floor, fading));
      if (climbs || !failures_.empty()) {
        if (std::optional<RoadTest> child = BestChild(Parents(climbs, rng), climbs, rng))
          return std::move(*child);
      }
    }
    waiting_.emplace_back();
    if (hazards_.empty()) return {FreshRoad(task_, rng).points(), task_.domain.DrawConditions(rng)};
    // Each in turn, alone and at its worst on a road that was kept, is the plainest proof of a
    // cause.
    RoadTest fresh =
        kept_.empty() ? RoadTest{FreshRoad(task_, rng).points(), task_.domain.DrawConditions(rng)}
                      : NarrowlyKept(rng);
    for (const Condition* hazard : hazards_) fresh.conditions.levels.erase(hazard->name);
    MakeWorst(*hazards_[turn_++ % hazards_.size()], task_.domain, fresh.conditions, rng);
    return fresh;
  }

  RoadTest NarrowlyKept(Rng& rng) const {
    const auto* narrowest = &kept_[rng.Index(kept_.size())];
    for (int rival = 0; rival < 3; ++rival) {
      const auto& other = kept_[rng.Index(kept_.size())];
      if (other.second < narrowest->second) narrowest = &other;
    }
    return narrowest->first;
  }

  std::vector<const Elite*> Parents(bool climbs, Rng& rng) {
    if (climbs) return {&near_misses_.PickFit(rng, 1 << rng.Integer(2, 7), kWearM)};
    // A lone parent has no rivals, so a rare kind of failure gets its turn.
    if (rng.Chance(task_.has_camera ? 0.5 : 0.1)) return {&failures_.PickSparse(rng)};
    std::vector<const Elite*> parents(6);
    for (const Elite*& parent : parents) {
      parent = &failures_.PickBest(
          rng, 4, [&](const Elite& one) { return crowding_.Novelty(one.features); });
    }
    return parents;
  }

  std::optional<RoadTest> BestChild(const std::vector<const Elite*>& parents, bool climbs,
                                    Rng& rng) {
    std::vector<Design> children;
    std::vector<Prospect> prospects;
    std::vector<double> scores;
    // Small changes alone would keep to the few roads that failed first. What a camera fails on
    // does not survive the move.
    const bool moves = !climbs && !task_.has_camera && rng.Chance(0.7);
    for (const Elite* parent : parents) {
      for (int i = 0; i < kChildrenAParent; ++i) {
        const Design& child = children.emplace_back(moves ? Transplant(parent->design, task_, rng)
                                                          : Breed(parent->design, task_, rng));
        const Prospect& prospect = prospects.emplace_back(child, *parent);
        scores.push_back(climbs ? surrogate_.Departure(prospect)
                                : surrogate_.Gain(prospect, crowding_));
        if (moves)
          scores.back() = (scores.back() + 1e-3) / (1 + 3 * surroundings_[Surroundings(child)]);
      }
    }
    for (const std::size_t i : FallingOrder(scores)) {
      const Design& child = children[i];
      const std::optional<Road> road =
          PlaceOnMap(child.profile, task_.domain.Roads(), rng, child.heading_rad);
      if (!road) continue;
      if (!climbs) crowding_.Reserve(prospects[i].features);
      waiting_.emplace_back(std::move(prospects[i]));
      return RoadTest{road->points(), child.conditions};
    }
    return std::nullopt;
  }

  GeneratorTask task_;
  std::vector<const Condition*> hazards_ = HazardsOf(task_);
  std::vector<std::pair<RoadTest, double>> kept_;  // With their margins.
  std::size_t turn_ = 0;
  int observed_ = 0;
  std::deque<std::optional<Prospect>> waiting_;  // A fresh road has none.
  EliteArchive<Elite> failures_;
  EliteArchive<Elite> near_misses_;
  Crowding crowding_;
  std::map<std::array<int, 2>, int> surroundings_;  // Of failures.
  Surrogate surrogate_;
};

// Failures under hazards are so easy to find that they would crowd out those of the road alone.
// So each kind has a search of its own, and they take turns.
class TwoSearches final : public RoadGenerator {
 public:
  TwoSearches(const GeneratorTask& plain, const GeneratorTask& hazardous)
      : plain_(plain),
        hazardous_(hazardous),
        sees_(plain.has_camera),
        occasional_(hazardous.domain.Occasional()) {}

  std::vector<RoadTest> Propose(Rng& rng) override {
    proposer_ = proposer_ == &hazardous_ ? &plain_ : &hazardous_;
    std::vector<RoadTest> batch = proposer_->Propose(rng);
    unobserved_ = batch.size();
    return batch;
  }

  void Observe(const RoadTest& road, const RoadResult& result) override {
    if (road.conditions.LeadingHazard(sees_) == nullptr) hazardous_.NoteIfKept(road, result);
    if (unobserved_ > 0) {
      --unobserved_;
      proposer_->Observe(road, result);
    } else if (road.conditions.LeadingHazard(sees_) != nullptr) {
      hazardous_.Observe(road, result);
    } else {
      RoadTest plain = road;
      for (const Condition* hazard : occasional_) plain.conditions.levels.erase(hazard->name);
      plain_.Observe(plain, result);
    }
  }

 private:
  Elites plain_, hazardous_;
  bool sees_;
  std::vector<const Condition*> occasional_;
  Elites* proposer_ = nullptr;
  std::size_t unobserved_ = 0;  // Of its batch. Any other road is someone else's.
};

}  // namespace

std::unique_ptr<RoadGenerator> MakeElites(const GeneratorTask& task) {
  if (HazardsOf(task).empty()) return std::make_unique<Elites>(task);
  GeneratorTask plain = task;
  plain.domain = task.domain.WithoutOccasional();
  return std::make_unique<TwoSearches>(plain, task);
}

}  // namespace skidpad
