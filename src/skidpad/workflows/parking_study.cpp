#include "skidpad/workflows/parking_study.h"

#include "skidpad/base/hash.h"
#include "skidpad/base/order.h"
#include "skidpad/base/parallel.h"
#include "skidpad/methods/parking/parking_case.h"

namespace skidpad::parking {
namespace {

namespace fs = std::filesystem;

constexpr std::array kGridStages{GridStage::kArchitecture, GridStage::kRegularisation,
                                 GridStage::kTraining};

// A study's folder is for one agent and log, but its parts can be run at different times.
// Returns what identifies those.
Json OpenStudyFolder(const Testbed& testbed, const StudyOptions& options) {
  for (const SearchPlan& plan : options.compared) CheckPlan(plan, testbed.log);
  if (options.grid_base) {
    SearchPlan plan(StrategyNamed("cnn"));
    plan.surrogate = options.grid_base;
    CheckPlan(plan, testbed.log);
  }
  Json identity{{"command", "parking study"},
                {"subject", ToJson(testbed.agent)},
                {"log_sha256", testbed.log.sha256}};
  ClaimStudyFolder(options.folder, identity);
  return identity;
}

class Study {
 public:
  Study(const Testbed& testbed, const StudyOptions& options)
      : testbed_(testbed), options_(options) {}

  [[nodiscard]] std::vector<ComparedStrategy> Compare() const {
    const std::size_t count = options_.compared.size();
    std::vector<ComparedStrategy> compared(count);
    std::vector<std::vector<Trial>> pooled;
    Each(
        count * options_.runs, "comparing",
        [&](std::size_t i) { return CompareOne(options_.compared[i % count], i / count); },
        [&](std::size_t i, SearchResult result) {
          ComparedStrategy& strategy = compared[i % count];
          strategy.name = options_.compared[i % count].strategy->name;
          strategy.measures[0].push_back(static_cast<double>(result.failures.size()));
          strategy.measures[1].push_back(static_cast<double>(result.new_failures.size()));
          pooled.push_back(result.trials);
          if (i < count) strategy.first_run = std::move(result);
          if (pooled.size() == count)
            AddDiversity(std::exchange(pooled, {}), options_.seed + i / count, compared);
        });
    return compared;
  }

  std::vector<GridModel> Select() {
    for (const GridStage stage : kGridStages) HoldStage(stage);
    const std::vector<std::size_t> deployed = Deployed();
    Each(
        deployed.size(), "searching with the chosen models",
        [&](std::size_t i) { return FailureRate(deployed[i]); },
        [&](std::size_t i, double rate) { models_[deployed[i]].failure_rate = rate; });
    return models_;
  }

  // For a study that has done nothing yet, and that outlives the jobs.
  std::vector<StudyJob> Jobs(std::size_t round) {
    std::vector<StudyJob> jobs;
    for (int run = 0; round == 0 && run < options_.runs; ++run) {
      for (const SearchPlan& plan : options_.compared) {
        jobs.push_back({RunPath(plan.strategy->name, run), [this, &plan, run](int /*threads*/) {
                          std::ignore = CompareOne(plan, run);
                        }});
      }
    }
    if (!options_.grid_base) return jobs;
    for (const GridStage stage : std::span(kGridStages).first(round)) HoldStage(stage);
    if (round < kGridStages.size()) {
      for (GridModel& model : SampleGrid(kGridStages[round])) {
        jobs.push_back({fmt::format("models/{}.json", FileName(model)),
                        [this, model](int /*threads*/) mutable { Score(model); }});
      }
    } else {
      for (const std::size_t model : Deployed()) {
        jobs.push_back({RunPath(FileName(models_[model]), 0),
                        [this, model](int /*threads*/) { FailureRate(model); }});
      }
    }
    return jobs;
  }

 private:
  template <class Work, class Keep>
  void Each(std::size_t count, const std::string& status, const Work& work,
            const Keep& keep) const {
    ParallelStream(count, options_.threads, work, [&](std::size_t i, auto result) {
      keep(i, std::move(result));
      if (options_.on_progress)
        options_.on_progress(static_cast<double>(i + 1) / static_cast<double>(count), status);
      return true;
    });
  }

  [[nodiscard]] std::string RunPath(std::string_view name, std::size_t run) const {
    return fmt::format("runs/{}-seed{}", name, options_.seed + run);
  }

  SearchResult Search(SearchPlan plan, std::string_view name, std::size_t run,
                      std::shared_ptr<const Surrogate>& surrogate) const {
    plan.tests = options_.tests;
    plan.effort.rounds = options_.rounds;
    plan.seed = options_.seed + run;
    return SearchLots(testbed_, plan, {options_.folder / RunPath(name, run)}, surrogate);
  }

  [[nodiscard]] SearchResult CompareOne(const SearchPlan& plan, std::size_t run) const {
    std::shared_ptr<const Surrogate> own;
    return Search(plan, plan.strategy->name, run, own);
  }

  static void AddDiversity(const std::vector<std::vector<Trial>>& runs, std::uint64_t seed,
                           std::vector<ComparedStrategy>& compared) {
    Rng rng(seed, "clusters");
    const std::vector<Diversity> diversity = PooledDiversity(runs, rng);
    for (std::size_t i = 0; i < compared.size(); ++i) {
      const auto& [input, output] = diversity[i];
      std::size_t measure = 2;
      for (const double share : {input.coverage, input.entropy, output.coverage, output.entropy})
        compared[i].measures[measure++].push_back(100 * share);
    }
  }

  [[nodiscard]] std::string FileName(const GridModel& model) const {
    const Json identity{ToJson(model.options), options_.seed};
    return fmt::format("{}-{}", NameOf(model.stage, kGridStageNames),
                       Sha256(skidpad::ToText(identity)).substr(0, 12));
  }

  // Scores are kept in the folder. After a resume, a network is trained again only if it is needed.
  std::shared_ptr<const Surrogate> Score(GridModel& model) const {
    const fs::path folder = options_.folder / "models";
    const std::string name = FileName(model) + ".json";
    if (const std::optional<Json> stored = ReadRunFile(folder, name)) {
      const std::string where = (folder / name).string();
      model.scores =
          ScoresFromJson(Fields(*stored, where, {"settings", "scores"}).Value("scores"), where);
      return nullptr;
    }
    auto trained = std::make_shared<const Surrogate>(testbed_.log, model.options, options_.seed);
    model.scores = trained->scores();
    WriteRunFile(folder, name,
                 {{"settings", ToJson(model.options)}, {"scores", ToJson(model.scores)}});
    return trained;
  }

  // Around the winner of the stage before.
  [[nodiscard]] std::vector<GridModel> SampleGrid(GridStage stage) const {
    const std::vector<SurrogateOptions> grid = Grid(
        stage, models_.empty() ? GridStart(options_.grid_base.value()) : models_[winner_].options);
    std::vector<std::size_t> sample =
        Rng(options_.seed, NameOf(stage, kGridStageNames)).Permutation(grid.size());
    sample.resize(std::min(sample.size(), options_.models));
    std::ranges::sort(sample);
    std::vector<GridModel> models;
    models.reserve(sample.size());
    for (const std::size_t i : sample) models.push_back({stage, grid[i]});
    return models;
  }

  void HoldStage(GridStage stage) {
    const std::size_t first = models_.size();
    std::ranges::move(SampleGrid(stage), std::back_inserter(models_));
    std::vector<SurrogateScores> scores;
    Each(
        models_.size() - first, fmt::format("{} grid", NameOf(stage, kGridStageNames)),
        [&](std::size_t i) { return Score(models_[first + i]); },
        [&](std::size_t i, std::shared_ptr<const Surrogate> trained) {
          networks_.push_back(std::move(trained));
          scores.push_back(models_[first + i].scores);
        });
    if (stage == GridStage::kArchitecture) {
      for (const Choice choice : Shortlist(scores))
        models_[choice.model].shortlisted_by = choice.criterion;
    }
    winner_ = first + Ranking(scores, options_.select_by).front();
    models_[winner_].won_stage = true;
  }

  // The models that go on to guide a search.
  [[nodiscard]] std::vector<std::size_t> Deployed() const {
    std::vector<std::size_t> deployed = Indices(models_.size());
    std::erase_if(deployed,
                  [&](std::size_t i) { return i != winner_ && !models_[i].shortlisted_by; });
    return deployed;
  }

  double FailureRate(std::size_t model) {
    SearchPlan plan(StrategyNamed("cnn"));
    plan.surrogate = models_[model].options;
    plan.surrogate_seed = options_.seed;
    std::size_t failures = 0;
    for (int run = 0; run < options_.model_runs; ++run)
      failures += Search(plan, FileName(models_[model]), run, networks_[model]).failures.size();
    return static_cast<double>(failures) /
           static_cast<double>(options_.tests * options_.model_runs);
  }

  const Testbed& testbed_;
  const StudyOptions& options_;
  std::vector<GridModel> models_;
  std::vector<std::shared_ptr<const Surrogate>> networks_;  // Beside `models_`.
  std::size_t winner_ = 0;                                  // Of the latest stage.
};

}  // namespace

StudyJobs JobsOf(const Testbed& testbed, const StudyOptions& options) {
  const auto list = [&testbed, &options](int round) {
    const auto study = std::make_shared<Study>(testbed, options);
    std::vector<StudyJob> jobs = study->Jobs(round);
    for (StudyJob& job : jobs) job.run = [study, run = job.run](int threads) { run(threads); };
    return jobs;
  };
  return {options.folder, OpenStudyFolder(testbed, options),
          options.grid_base ? static_cast<int>(kGridStages.size()) + 1 : 1, list};
}

StudyResult RunStudy(const Testbed& testbed, const StudyOptions& options) {
  OpenStudyFolder(testbed, options);
  Study study(testbed, options);
  StudyResult result{.strategies = study.Compare()};
  if (options.grid_base) result.models = study.Select();
  WriteStudyReport(testbed, options, result);
  return result;
}

}  // namespace skidpad::parking
