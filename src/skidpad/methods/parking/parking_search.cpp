#include "skidpad/methods/parking/parking_search.h"

#include "skidpad/methods/parking/novelty.h"
#include "skidpad/methods/parking/parking_case.h"

namespace skidpad::parking {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kKnownFile = "known_failures.json";
constexpr std::string_view kSurrogateFile = "surrogate.json";

class StrategySource final : public CaseSource {
 public:
  StrategySource(std::unique_ptr<Strategy> strategy, Collisions collisions, std::size_t tests)
      : strategy_(std::move(strategy)), collisions_(collisions), left_(tests) {}

  std::vector<Case> Propose(Rng& rng) override {
    constexpr std::size_t kLargestBatch = 256;
    std::vector<Case> cases;
    if (left_ == 0) return cases;
    for (Configuration& test : strategy_->Propose(std::min(left_, kLargestBatch), rng))
      cases.push_back(ToCase({std::move(test), collisions_}));
    left_ -= cases.size();
    return cases;
  }

  void Observe(const Case& test, const Outcome& outcome) override {
    const Configuration configuration = ParkingCaseOf(test).configuration;
    strategy_->Observe(configuration, EpisodeOf(outcome));
    if (first_tests.size() < kKeptTrials) first_tests.push_back(configuration);
  }

  std::vector<Configuration> first_tests;

 private:
  std::unique_ptr<Strategy> strategy_;
  Collisions collisions_;
  std::size_t left_;
};

// A finished run's own cases, so that opening it again trains and searches nothing.
class JournalSource final : public CaseSource {
 public:
  explicit JournalSource(const fs::path& folder) : journal_(folder) {}

  std::vector<Case> Propose(Rng& /*rng*/) override {
    const std::optional<JournalEntry> entry = journal_.Next();
    return entry ? std::vector{entry->test} : std::vector<Case>();
  }
  void Observe(const Case& /*test*/, const Outcome& /*outcome*/) override {}

 private:
  JournalReader journal_;
};

bool IsFinished(const fs::path& folder, const SearchPlan& plan, std::size_t tests) {
  std::size_t count = 0;
  for (JournalReader journal(folder); journal.Next();) ++count;
  return count == tests && (!plan.surrogate || fs::exists(folder / kSurrogateFile));
}

Manifest ManifestFor(const Testbed& testbed, const SearchPlan& plan) {
  Json settings{{"strategy", plan.strategy->name},
                {"tests", plan.tests},
                {"collisions", NameOf(testbed.collisions, kCollisionNames)},
                {"log_sha256", testbed.log.sha256}};
  if (plan.surrogate) {
    settings.update(ToJson(*plan.surrogate));
    settings.update({{"surrogate", NameOf(plan.surrogate->kind, kSurrogateNames)},
                     {"surrogate_seed", plan.surrogate_seed.value_or(plan.seed)},
                     {"operators", NameOf(plan.effort.operators, kOperatorNames)},
                     {"rounds", plan.effort.rounds},
                     {"samples", plan.effort.samples}});
  }
  return {std::string(kSearchCommand), plan.seed, settings, ToJson(testbed.agent)};
}

// Without their parked cars, which make no failure new.
void WriteKnownFailures(const fs::path& folder, const TrainingLog& log) {
  Json starts = Json::array();
  for (Configuration& failure : log.Failures()) {
    failure.parked.clear();
    starts.push_back(ToText(failure));
  }
  WriteRunFile(folder, kKnownFile, {{"starts", starts}});
}

std::vector<Configuration> ReadKnownFailures(const fs::path& folder) {
  std::vector<Configuration> failures;
  const std::string where = (folder / kKnownFile).string();
  const std::optional<Json> stored = ReadRunFile(folder, kKnownFile);
  if (!stored) throw InputError("{}: missing. Run the search again to restore it", where);
  const Fields fields(*stored, where, {"starts"});
  for (const Json& start : fields.Value("starts"))
    failures.push_back(ConfigurationFromJson(start, where));
  return failures;
}

void WriteLearnt(const fs::path& folder, const Surrogate& surrogate,
                 std::span<const Configuration> tests) {
  std::vector<double> mean(Encode({}, surrogate.kind()).size());
  for (const Configuration& test : tests) {
    const learn::Matrix saliency = surrogate.Saliency({&test, 1});
    for (std::size_t i = 0; i < mean.size(); ++i)
      mean[i] += saliency.values[i] / static_cast<double>(tests.size());
  }
  WriteRunFile(folder, kSurrogateFile,
               {{"surrogate", NameOf(surrogate.kind(), kSurrogateNames)},
                {"scores", ToJson(surrogate.scores())},
                {"saliency", mean}});
}

std::optional<SearchResult::Learnt> ReadLearnt(const fs::path& folder) {
  const std::optional<Json> stored = ReadRunFile(folder, kSurrogateFile);
  if (!stored) return std::nullopt;
  const std::string where = (folder / kSurrogateFile).string();
  const Fields fields(*stored, where, {"surrogate", "scores", "saliency"});
  SearchResult::Learnt learnt{fields.Choice<SurrogateKind>("surrogate", kSurrogateNames),
                              ScoresFromJson(fields.Value("scores"), where),
                              fields.Numbers("saliency", kAnyNumber)};
  if (learnt.saliency.size() != Encode({}, learnt.kind).size())
    fields.Reject("saliency", "must have a number for each of the surrogate's inputs");
  return learnt;
}

}  // namespace

Testbed LoadTestbed(const SubjectName& agent, const std::string& log, Collisions collisions) {
  Testbed testbed{.agent = Agent(agent), .collisions = collisions};
  const fs::path beside = agent.network ? fs::path() : LogBeside(AgentPath(agent.driver));
  if (log.empty() ? fs::exists(beside) : log != "none")
    testbed.log = ReadLog(log.empty() ? beside : fs::path(log));
  return testbed;
}

SearchPlan::SearchPlan(const StrategyEntry& entry) : strategy(&entry), effort(entry.effort) {
  if (entry.surrogate) surrogate = SurrogateWith(*entry.surrogate);
}

void CheckPlan(const SearchPlan& plan, const TrainingLog& log) {
  CheckLogSuits(*plan.strategy, log);
  if (plan.surrogate)
    CheckLogTeaches(log, plan.surrogate->min_progress, plan.surrogate_seed.value_or(plan.seed));
}

SearchResult ReadSearch(const fs::path& folder) {
  const std::vector<Configuration> logged = ReadKnownFailures(folder);
  KnownFailures known(logged);
  SearchResult result{
      .folder = folder, .logged_failures = logged.size(), .learnt = ReadLearnt(folder)};
  JournalReader journal(folder);
  while (const std::optional<JournalEntry> entry = journal.Next()) {
    const std::string where = fmt::format("{}, case {}", folder.string(), entry->index);
    Trial trial{ParkingCaseOf(entry->test, where).configuration, EpisodeOf(entry->outcome, where)};
    trial.is_new = trial.episode.failed() && known.Count(trial.configuration);
    result.total.Add(entry->outcome);
    if (trial.episode.failed()) result.failures.push_back(entry->index);
    if (trial.is_new) result.new_failures.push_back(entry->index);
    if (result.trials.size() < kKeptTrials) result.trials.push_back(std::move(trial));
  }
  return result;
}

SearchResult SearchLots(const Testbed& testbed, const SearchPlan& plan, const RunOptions& options,
                        std::shared_ptr<const Surrogate>& surrogate) {
  CheckPlan(plan, testbed.log);
  const Budget budget =
      plan.budget.value_or(Budget{Budget::Unit::kSimulations, static_cast<double>(plan.tests)});
  const std::size_t tests = budget.unit == Budget::Unit::kSimulations
                                ? std::min(plan.tests, static_cast<std::size_t>(budget.amount))
                                : plan.tests;
  const ParkingRunner runner(testbed.agent);
  Run run(ManifestFor(testbed, plan), budget, runner, options);
  WriteKnownFailures(run.folder(), testbed.log);
  const std::string stage(plan.strategy->name);
  if (IsFinished(run.folder(), plan, tests)) {
    JournalSource source(run.folder());
    run.Stage(stage, source);
  } else {
    if (plan.surrogate && !surrogate) {
      surrogate = std::make_shared<Surrogate>(testbed.log, *plan.surrogate,
                                              plan.surrogate_seed.value_or(plan.seed));
    }
    StrategySource source(
        plan.strategy->make({testbed.log, surrogate.get(), plan.effort, options.threads}),
        testbed.collisions, tests);
    run.Stage(stage, source);
    if (plan.surrogate) WriteLearnt(run.folder(), *surrogate, source.first_tests);
  }
  SearchResult result = ReadSearch(run.folder());
  result.resumed = run.resumed();
  return result;
}

}  // namespace skidpad::parking
