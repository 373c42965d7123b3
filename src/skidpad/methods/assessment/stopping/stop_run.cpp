#include "skidpad/methods/assessment/stopping/stop_run.h"

#include <fmt/ranges.h>

#include "skidpad/base/hash.h"
#include "skidpad/base/text.h"
#include "skidpad/run/ending.h"
#include "skidpad/run/given_cases.h"
#include "skidpad/run/run.h"

namespace skidpad::assessment {
namespace {

constexpr std::size_t kLeastPlainDrives = 40;
constexpr std::size_t kEmptyDrives = 100;  // False stops are rare, so it takes many to count them.
constexpr std::size_t kLookAlikes = 20;
constexpr std::size_t kSpeedSigns = 5;

// Halves the range of speeds in which one approach stops being in time.
class SpeedSearch final : public CaseSource {
 public:
  explicit SpeedSearch(std::span<const StopCase> cases) {
    for (const StopCase& test : cases) searches_.emplace_back(test).test.sign.counts = false;
  }

  std::vector<Case> Propose(Rng& /*rng*/) override {
    std::erase_if(searches_, [](const Search& search) {
      return search.fails_kmh - search.stops_kmh <= kStepKmh;
    });
    std::vector<Case> cases;
    for (Search& search : searches_) {
      search.test.settings.speed_limit_kmh =
          kStepKmh * std::floor((search.stops_kmh + search.fails_kmh) / (2 * kStepKmh));
      cases.push_back(ToCase(search.test));
    }
    observed_ = 0;
    return cases;
  }

  void Observe(const Case& /*test*/, const Outcome& outcome) override {
    Search& search = searches_[observed_++];
    (outcome.verdict == Verdict::kPass ? search.stops_kmh : search.fails_kmh) =
        search.test.settings.speed_limit_kmh;
  }

 private:
  static constexpr double kStepKmh = 5;
  struct Search {
    StopCase test;
    double stops_kmh = kSpeedsKmh.low - kStepKmh;
    double fails_kmh = kSpeedsKmh.high + kStepKmh;
  };
  std::vector<Search> searches_;
  std::size_t observed_ = 0;
};

class ApproachList {
 public:
  ApproachList(std::vector<SignCase> signs, const Domain& domain, const Braking& braking)
      : signs_(std::move(signs)), domain_(domain), braking_(braking) {}

  // Once the signs are used up they come again, each at another junction.
  [[nodiscard]] StopCase At(std::size_t index, Roadside roadside = Roadside::kStopSign) const {
    StopCase test{signs_[index % signs_.size()], roadside, domain_, {}, braking_};
    if (index >= signs_.size() || roadside != Roadside::kStopSign)
      test.sign.seed = Rng(test.sign.seed, NameOf(roadside, kRoadsideNames), index).Seed();
    Rng rng(test.sign.seed, "weather");
    test.conditions = domain_.DrawConditions(test.sign.seed, rng);
    return test;
  }

  [[nodiscard]] std::vector<StopCase> Plain(std::size_t count,
                                            std::initializer_list<Roadside> in_turn) const {
    std::vector<StopCase> cases(count);
    for (std::size_t i = 0; i < count; ++i) cases[i] = At(i, in_turn.begin()[i % in_turn.size()]);
    return cases;
  }

  [[nodiscard]] std::vector<StopCase> Varied(std::size_t count,
                                             std::span<const std::string> functions,
                                             std::initializer_list<int> severities) const {
    std::vector<StopCase> cases;
    for (StopCase test : Plain(count, {Roadside::kStopSign})) {
      for (const std::string& function : functions) {
        for (const int severity : severities) {
          test.sign.function = function;
          test.sign.severity = function == kUntouched ? 0 : severity;
          cases.push_back(test);
        }
      }
    }
    return cases;
  }

  [[nodiscard]] std::size_t signs() const { return signs_.size(); }

 private:
  std::vector<SignCase> signs_;
  const Domain& domain_;
  const Braking& braking_;
};

}  // namespace

Domain ApproachDomain(std::span<const Fields> layers) { return NewDomain({.jitter = 1}, layers); }

Plan PlanStopping(Assessment assessment, const Corpus& corpus, const Classifier& model,
                  std::span<const std::string> only) {
  const Detector& detector = AsDetector(model);
  std::erase_if(assessment.tasks, [](const Task& task) { return task.name != "stop"; });
  if (assessment.tasks.empty()) throw InputError("only the task 'stop' can be driven");
  assessment.tasks[0].stand_ins.clear();
  for (const std::string& function : only) {
    if (std::ranges::count(kSignEffects, function) == 0) {
      throw InputError(
          "functions = '{}': a drive has only those that lie on the sign: {}. Its weather comes "
          "from flags such as --fog",
          function, fmt::join(kSignEffects, ", "));
    }
  }
  const std::vector<std::string> usual(kSignEffects.begin(), kSignEffects.end());
  Plan plan = MakePlan(assessment, corpus, model.labels, only.empty() ? usual : only);
  const PlannedTask& planned = plan.tasks[0];
  if (planned.classes.empty()) {
    throw InputError("{}: classes.labels has no stop sign: none is '{}'. They are {}",
                     model.card.empty() ? model.name : model.card.string(),
                     fmt::join(planned.task.classes, "' or '"),
                     Excerpt(fmt::to_string(fmt::join(detector.said().labels, ", "))));
  }
  if (!planned.obstacle.empty())
    throw InputError("the task 'stop' cannot be driven: {}", planned.obstacle);
  return plan;
}

StopSummary AssessStopping(const Assessment& assessment, const Corpus& corpus,
                           const Classifier& model, const Domain& domain, const Braking& braking,
                           const AssessOptions& options) {
  Plan plan = PlanStopping(assessment, corpus, model, options.functions);
  std::vector<SignCase> signs =
      ListInstances(plan, corpus, model.labels, /*crop=*/false, options.seed);
  if (signs.empty())
    throw InputError("no photo of a stop sign can be read. The first: {}", plan.skipped.at(0));
  std::string hash;
  for (const SignCase& sign : signs) hash = Sha256(hash.append(ToText(ToCase(sign).spec)));
  const std::vector<std::string>& functions = plan.tasks[0].functions;
  const Json settings{{"corpus", plan.corpus},      {"photos", signs.size()},
                      {"photos_sha256", hash},      {"functions", functions},
                      {"approach", ToJson(domain)}, {"braking", ToJson(braking)}};

  const ApproachList list(std::move(signs), domain, braking);
  std::vector<std::string> rows = functions;
  rows.emplace_back(kUntouched);
  const std::vector<StopCase> probes = list.Varied(kSpeedSigns, rows, {kSpeedSeverity});
  const std::array<std::pair<std::string_view, std::vector<StopCase>>, 4> stages{
      {{kCleanStage, list.Plain(std::max(kLeastPlainDrives, list.signs()), {Roadside::kStopSign})},
       {kEmptyStage, list.Plain(kEmptyDrives, {Roadside::kNothing})},
       {kLookAlikeStage, list.Plain(kLookAlikes, {Roadside::kBillboard, Roadside::kOtherSign})},
       {kEffectStage, list.Varied(list.signs(), functions, {1, 2, 3, 4, 5})}}};
  double planned = 5.0 * static_cast<double>(probes.size());
  for (const auto& [name, cases] : stages) planned += static_cast<double>(cases.size());

  const StopRunner runner(model);
  const auto on_progress = [&](double share_spent, const Tally& tally) {
    if (options.on_progress)
      options.on_progress(std::max(share_spent, static_cast<double>(tally.simulations) / planned),
                          tally.simulations, tally.failures);
  };
  Run run({std::string(kStopCommand), options.seed, settings, SubjectOf(model)},
          options.budget.value_or(Budget{Budget::Unit::kSimulations, 1e12}), runner,
          {options.folder, options.threads, on_progress});
  WriteRunFile(run.folder(), kPlanFile, ToJson(plan));
  // A budget is shared as the whole run would be, but the plain drives get a tenth each.
  double share = 0;
  for (const auto& [name, cases] : stages) {
    std::vector<Case> stored(cases.size());
    std::ranges::transform(cases, stored.begin(),
                           [](const StopCase& test) { return ToCase(test); });
    GivenCases source(std::move(stored), [](std::size_t, const Outcome&) {});
    share = std::min(1.0, share + std::max(0.1, static_cast<double>(cases.size()) / planned));
    run.Stage(std::string(name), source, share);
  }
  SpeedSearch speeds(probes);
  run.Stage(std::string(kSpeedStage), speeds);
  MarkFinished(run.findings());
  StopSummary summary = WriteStopReport(run.folder(), runner, options.threads);
  summary.resumed = run.resumed();
  return summary;
}

}  // namespace skidpad::assessment
