#include "skidpad/methods/parking/parking_study.h"

#include <mutex>

#include "skidpad/base/hash.h"
#include "skidpad/base/order.h"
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
  Study(const Testbed& testbed, const StudyOptions& options, StudyResult& result)
      : testbed_(testbed), options_(options), compared_(result.strategies), models_(result.models) {
    for (const SearchPlan& plan : options.compared)
      compared_.push_back({std::string(plan.strategy->name)});
  }

  std::vector<StudyJob> Jobs(std::size_t round) {
    std::vector<StudyJob> jobs;
    for (int run = 0; round == 0 && run < options_.runs; ++run) {
      for (std::size_t i = 0; i < compared_.size(); ++i) {
        jobs.push_back({RunPath(compared_[i].name, run), [this, i, run](int /*threads*/) {
                          std::shared_ptr<const Surrogate> own;
                          return [this, i, run,
                                  found = Search(options_.compared[i], compared_[i].name, run,
                                                 own)] { Keep(i, run, found); };
                        }});
      }
    }
    if (!options_.grid_base) return jobs;
    models_.clear();
    for (const GridStage stage : std::span(kGridStages).first(round)) HoldStage(stage);
    if (round < kGridStages.size()) {
      for (GridModel& model : SampleGrid(kGridStages[round])) {
        jobs.push_back({fmt::format("models/{}.json", FileName(model)),
                        [this, model](int /*threads*/) mutable {
                          Score(model);
                          return StudyJob::Keep();
                        }});
      }
    }
    for (std::size_t i = 0; round == kGridStages.size() && i < models_.size(); ++i) {
      if (i != winner_ && !models_[i].shortlisted_by) continue;
      jobs.push_back({RunPath(FileName(models_[i]), 0), [this, i](int /*threads*/) {
                        return [this, i, rate = FailureRate(models_[i])] {
                          models_[i].failure_rate = rate;
                        };
                      }});
    }
    return jobs;
  }

 private:
  [[nodiscard]] std::string RunPath(std::string_view name, std::size_t run) const {
    return fmt::format("runs/{}-seed{}", name, options_.seed + run);
  }

  SearchResult Search(SearchPlan plan, std::string_view name, std::size_t run,
                      std::shared_ptr<const Surrogate>& surrogate) const {
    plan.tests = options_.tests;
    plan.effort.rounds = options_.rounds.value_or(plan.effort.rounds);
    plan.seed = options_.seed + run;
    return SearchLots(testbed_, plan, {options_.folder / RunPath(name, run)}, surrogate);
  }

  // Diversity is measured among the runs of one seed.
  void Keep(std::size_t strategy, int run, const SearchResult& found) {
    compared_[strategy].measures[0].push_back(static_cast<double>(found.failures.size()));
    compared_[strategy].measures[1].push_back(static_cast<double>(found.new_failures.size()));
    if (run == 0) compared_[strategy].first_run = found;
    std::vector<std::vector<Trial>>& pooled = pooled_[run];
    pooled.push_back(found.trials);
    if (pooled.size() < compared_.size()) return;
    Rng rng(options_.seed + run, "clusters");
    const std::vector<Diversity> diversity = PooledDiversity(std::exchange(pooled, {}), rng);
    for (std::size_t i = 0; i < compared_.size(); ++i) {
      const auto& [input, output] = diversity[i];
      std::size_t measure = 2;
      for (const double share : {input.coverage, input.entropy, output.coverage, output.entropy})
        compared_[i].measures[measure++].push_back(100 * share);
    }
  }

  [[nodiscard]] std::string FileName(const GridModel& model) const {
    const Json identity{ToJson(model.options), options_.seed};
    return fmt::format("{}-{}", NameOf(model.stage, kGridStageNames),
                       Sha256(skidpad::ToText(identity)).substr(0, 12));
  }

  // Scores are kept in the folder. After a resume, a network is trained again only if it is needed.
  void Score(GridModel& model) {
    const fs::path folder = options_.folder / "models";
    const std::string name = FileName(model) + ".json";
    if (const std::optional<Json> stored = ReadRunFile(folder, name)) {
      const std::string where = (folder / name).string();
      model.scores =
          ScoresFromJson(Fields(*stored, where, {"settings", "scores"}).Value("scores"), where);
      return;
    }
    auto trained = std::make_shared<const Surrogate>(testbed_.log, model.options, options_.seed);
    model.scores = trained->scores();
    WriteRunFile(folder, name,
                 {{"settings", ToJson(model.options)}, {"scores", ToJson(model.scores)}});
    const std::scoped_lock lock(mutex_);
    networks_[FileName(model)] = trained;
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
    for (GridModel& model : std::span(models_).subspan(first)) {
      Score(model);
      scores.push_back(model.scores);
    }
    if (stage == GridStage::kArchitecture) {
      for (const Choice choice : Shortlist(scores))
        models_[choice.model].shortlisted_by = choice.criterion;
    }
    winner_ = first + Ranking(scores, options_.select_by).front();
    models_[winner_].won_stage = true;
  }

  double FailureRate(const GridModel& model) {
    const auto trained = networks_.find(FileName(model));
    std::shared_ptr<const Surrogate> network =
        trained == networks_.end() ? nullptr : trained->second;
    SearchPlan plan(StrategyNamed("cnn"));
    plan.surrogate = model.options;
    plan.surrogate_seed = options_.seed;
    std::size_t failures = 0;
    for (int run = 0; run < options_.model_runs; ++run)
      failures += Search(plan, FileName(model), run, network).failures.size();
    return static_cast<double>(failures) /
           static_cast<double>(options_.tests * options_.model_runs);
  }

  const Testbed& testbed_;
  const StudyOptions& options_;
  std::vector<ComparedStrategy>& compared_;
  std::vector<GridModel>& models_;
  std::map<int, std::vector<std::vector<Trial>>> pooled_;  // By run.
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Surrogate>> networks_;  // Trained in this process.
  std::size_t winner_ = 0;                                            // Of the latest stage.
};

}  // namespace

StudyJobs JobsOf(const Testbed& testbed, const StudyOptions& options, StudyResult& result) {
  return {options.folder, OpenStudyFolder(testbed, options),
          options.grid_base ? static_cast<int>(kGridStages.size()) + 1 : 1,
          std::bind_front(&Study::Jobs, std::make_shared<Study>(testbed, options, result))};
}

}  // namespace skidpad::parking
