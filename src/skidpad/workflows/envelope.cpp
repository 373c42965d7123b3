#include "skidpad/workflows/envelope.h"
#include <numeric>
#include "skidpad/base/files.h"
#include "skidpad/run/ending.h"
#include "skidpad/run/given_cases.h"

namespace skidpad {
namespace {

constexpr int kScanSteps = 4;
constexpr int kHalvings = 4;
constexpr double kPairShare = 0.7;  // Of the way to where each holds alone.
constexpr std::size_t kPairRoads = 3;

// Three figures, so that the number that is printed is the one that was driven.
double LevelOn(const Axis& axis, double level) {
  return axis.is_whole ? std::round(level) : std::stod(fmt::format("{:.3g}", level));
}

class EnvelopeSearch {
 public:
  EnvelopeSearch(const ProvingGround& ground, const EnvelopeOptions& options)
      : options_(options),
        ground_(ground),
        result_{ground},
        run_({std::string(kEnvelopeCommand),
              options.seed,
              {{"domain", ToJson(ground.domain)}, {"axes", options.axes}, {"roads", options.roads}},
              ground.rig.subject},
             {Budget::Unit::kSimulations, 1e6}, *ground.rig.runner, WithOwnProgress(options.run)) {}

  Envelope Go() {
    ListLimits();
    DrivePlainRoads();
    if (!roads_.empty()) {
      for (round_ = 0; round_ < kScanSteps + kHalvings; ++round_) Narrow();
      for (Search& search : searches_) Conclude(search);
    }
    for (Search& search : searches_) result_.limits.push_back(std::move(search.limit));
    PutNearerLimitsFirst();
    TryPairs();
    MarkFinished(run_.findings());
    result_.folder = run_.folder();
    result_.simulations = run_.findings().total.simulations;
    for (Limit& limit : result_.limits) KeepCases(limit);
    return std::move(result_);
  }

 private:
  struct Search {
    Limit limit;
    std::vector<CaseFile> passes;  // At the furthest level that holds, by road.
    double held = limit.start;
    std::optional<double> broken;  // The mildest level at which not all pass.
    std::size_t failing_road = 0;
    int halvings = 0;
  };

  RunOptions WithOwnProgress(RunOptions run) {
    run.on_progress = [this](double, const Tally& tally) {
      if (options_.run.on_progress)
        options_.run.on_progress(round_ / (kScanSteps + kHalvings + 1.0), tally);
    };
    return run;
  }

  void ListLimits() {
    const Domain& domain = ground_.domain;
    const auto add = [&](const Axis& axis, bool matters) {
      const bool wanted =
          options_.axes.empty() ? matters : std::ranges::count(options_.axes, axis.name) > 0;
      if (wanted) searches_.push_back({{axis}});
    };
    for (const Condition& condition : AllConditions()) {
      const double start = domain.MildestConditions(0)[condition];
      const bool matters = condition.Affects(ground_.sees);
      const Interval ordinary = condition.IsHazard() ? condition.everyday : condition.usual;
      if (condition.range.low < condition.harmless)
        add({condition.name, condition.unit, start, condition.range.low, ordinary.low}, matters);
      add({condition.name, condition.unit, start, condition.range.high, ordinary.high}, matters);
    }
    add({kSpeedAxis, "km/h", domain.speed_limit_kmh,
         std::clamp(2 * domain.speed_limit_kmh, 130.0, 300.0)},
        true);
    for (const Axis& axis : ground_.own_axes) add(axis, true);
    for (const std::string_view name : options_.axes) {
      if (std::ranges::none_of(searches_,
                               [&](const Search& search) { return search.limit.name == name; }))
        throw InputError("conditions = '{}': means nothing to {}", name, ground_.rig.label);
    }
  }

  // For each list of settings, its drives on `roads`.
  std::vector<std::vector<CaseFile>> DriveAll(const std::string& stage,
                                              const std::vector<std::vector<Setting>>& trials,
                                              std::span<const std::size_t> roads) {
    std::vector<Case> cases;
    for (const std::vector<Setting>& settings : trials) {
      for (const std::size_t road : roads)
        cases.push_back(ground_.drive(options_.seed, road, options_.roads, settings));
    }
    std::vector<std::vector<CaseFile>> drives(trials.size());
    GivenCases source(cases, [&](std::size_t i, const Outcome& outcome) {
      if (outcome.verdict == Verdict::kError) throw SimulatorError(outcome.reason);
      drives[i / roads.size()].push_back({cases[i], outcome, ground_.rig.subject});
    });
    run_.Stage(stage, source);
    return drives;
  }

  void DrivePlainRoads() {
    std::vector<std::size_t> all(options_.roads);
    std::iota(all.begin(), all.end(), 0);
    const std::vector<CaseFile> plain = DriveAll("plain", {{}}, all)[0];
    std::vector<CaseFile> passes;
    for (const std::size_t road : all) {
      if (plain[road].outcome.verdict != Verdict::kPass) continue;
      roads_.push_back(road);
      passes.push_back(plain[road]);
    }
    // The few roads of a model that fails most would flatter it.
    if (2 * roads_.size() < all.size()) roads_.clear();
    const auto failure =
        std::ranges::find_if(plain, [](const CaseFile& one) { return one.outcome.IsFailure(); });
    if (roads_.empty() && failure == plain.end())
      throw InputError(
          "not even a careful driver keeps to these roads; widen the lane or lower the speed");
    for (Search& search : searches_) {
      search.passes = passes;
      if (roads_.empty()) search.limit.fails = {search.limit.start, *failure};
    }
    result_.roads = roads_.size();
    result_.roads_tried = all.size();
  }

  // Even steps to the first level that breaks it, and then halves of the last step.
  [[nodiscard]] std::optional<double> NextLevel(Search& search) const {
    if (!search.broken && search.held == search.limit.end) return std::nullopt;
    if (search.broken && ++search.halvings > kHalvings) return std::nullopt;
    const double level = LevelOn(
        search.limit, search.broken ? (search.held + *search.broken) / 2
                                    : std::lerp(search.limit.start, search.limit.end,
                                                std::min(1.0, (round_ + 1.0) / kScanSteps)));
    return level == search.held || level == search.broken ? std::nullopt : std::optional(level);
  }

  void Narrow() {
    std::vector<Search*> open;
    std::vector<std::vector<Setting>> trials;
    for (Search& search : searches_) {
      const std::optional<double> level = NextLevel(search);
      if (!level) continue;
      open.push_back(&search);
      trials.push_back({{search.limit.name, *level}});
    }
    const auto drives = DriveAll(fmt::format("round-{}", round_ + 1), trials, roads_);
    for (std::size_t i = 0; i < open.size(); ++i) Learn(*open[i], trials[i][0].level, drives[i]);
  }

  void Learn(Search& search, double level, const std::vector<CaseFile>& drives) const {
    const auto unpassed = std::ranges::find_if(
        drives, [](const CaseFile& one) { return one.outcome.verdict != Verdict::kPass; });
    if (unpassed == drives.end()) {
      search.held = level;
      search.passes = drives;
      return;
    }
    search.broken = level;
    const auto failure =
        std::ranges::find_if(drives, [](const CaseFile& one) { return one.outcome.IsFailure(); });
    if (failure == drives.end()) {
      search.limit.excuse = ground_.excuse(unpassed->outcome);
      return;
    }
    search.limit.excuse.clear();
    search.limit.fails = {level, *failure};
    search.failing_road = failure - drives.begin();
  }

  // The passing case is on the failing one's road.
  static void Conclude(Search& search) {
    search.limit.holds = {search.held, search.passes[search.failing_road]};
  }

  void PutNearerLimitsFirst() {
    const auto reach = [](const Limit& limit) {
      return limit.fails ? std::abs(limit.fails->level - limit.start) : 1e9;
    };
    std::vector<Limit>& limits = result_.limits;
    for (std::size_t i = 1; i < limits.size(); ++i) {
      if (limits[i].name == limits[i - 1].name && reach(limits[i]) <= reach(limits[i - 1]))
        std::swap(limits[i], limits[i - 1]);
    }
  }

  void TryPairs() {
    std::vector<std::size_t> chosen;
    std::vector<std::vector<Setting>> alone;
    for (std::size_t i = 0; i < result_.limits.size(); ++i) {
      const Limit& limit = result_.limits[i];
      if (!limit.fails || !limit.holds || limit.holds->level == limit.start || limit.is_whole ||
          (i > 0 && result_.limits[i - 1].name == limit.name))
        continue;
      chosen.push_back(i);
      alone.push_back(
          {{limit.name, LevelOn(limit, std::lerp(limit.start, limit.holds->level, kPairShare))}});
    }
    if (chosen.size() < 2) return;
    const auto roads = std::span(roads_).first(std::min(kPairRoads, roads_.size()));
    const auto apart = DriveAll("alone", alone, roads);
    for (std::size_t a = 0; a < chosen.size(); ++a) {
      std::vector<std::vector<Setting>> trials;
      trials.reserve(a);
      for (std::size_t b = 0; b < a; ++b) trials.push_back({alone[b][0], alone[a][0]});
      const std::size_t first_entry = run_.count();
      const auto together = DriveAll(fmt::format("with-{}", alone[a][0].name), trials, roads);
      for (std::size_t b = 0; b < a; ++b) {
        Pairing pair{{chosen[b], chosen[a]}, {alone[b][0].level, alone[a][0].level}};
        for (std::size_t road = 0; road < roads.size(); ++road) {
          const auto margin_m = [&](const std::vector<CaseFile>& drives) {
            return ground_.margin_m(drives[road].outcome);
          };
          const Outcome& both = together[b][road].outcome;
          if (both.excused || both.verdict == Verdict::kInvalid) continue;
          pair.margin_lost_m +=
              (std::min(margin_m(apart[a]), margin_m(apart[b])) - margin_m(together[b])) /
              static_cast<double>(roads.size());
          if (both.IsFailure() && apart[a][road].outcome.verdict == Verdict::kPass &&
              apart[b][road].outcome.verdict == Verdict::kPass)
            pair.file = CasePath(run_.folder(),
                                 {.index = first_entry + b * roads.size() + road, .outcome = both});
        }
        result_.pairs.push_back(pair);
      }
    }
  }

  void KeepCases(Limit& limit) const {
    const std::string stem =
        fmt::format("{}-{}", limit.name, limit.end < limit.start ? "down" : "up");
    for (const auto& [point, word] : {std::pair(&limit.holds, "holds"), {&limit.fails, "fails"}}) {
      if (!point->has_value()) continue;
      (*point)->file = run_.folder() / "limits" / fmt::format("{}-{}.json", stem, word);
      WriteFileAtomically((*point)->file, ToText((*point)->drive));
    }
  }

  const EnvelopeOptions& options_;
  const ProvingGround& ground_;
  Envelope result_;
  int round_ = 0;
  Run run_;
  std::vector<std::size_t> roads_;
  std::vector<Search> searches_;
};

}  // namespace

Envelope FindEnvelope(const ProvingGround& ground, const EnvelopeOptions& options) {
  return EnvelopeSearch(ground, options).Go();
}

}  // namespace skidpad
