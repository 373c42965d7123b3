#include "skidpad/methods/selection/evaluation.h"

#include <chrono>

#include "skidpad/base/hash.h"
#include "skidpad/run/run_folder.h"
#include "skidpad/stats/classification.h"
#include "skidpad/stats/summary.h"

namespace skidpad::selection {
namespace {

class LocalTool final : public Tool {
 public:
  LocalTool(const SelectorEntry& entry, SelectorOptions options)
      : name_(entry.name), entry_(entry), options_(std::move(options)) {}
  LocalTool(std::string name, Ranker trained)
      : name_(std::move(name)), entry_(trained.entry()), ranker_(std::move(trained)) {}

  [[nodiscard]] std::string Name() const override { return name_; }
  [[nodiscard]] bool GivesProbabilities() const override { return entry_.gives_probabilities; }
  [[nodiscard]] std::string Identity() const override {
    if (!options_) return "";
    const DrvnOptions& drvn = options_->drvn;
    return ToText(Json{name_, options_->subject->sha256, ToJson(options_->domain), options_->seed,
                       drvn.backbone, drvn.epochs, drvn.published_distance});
  }
  void Skip() override { ++options_.value().seed; }
  void Initialize(Suite history) override {
    if (!options_) return;
    ranker_.emplace(entry_, history, *options_);
    ++options_->seed;
  }
  std::optional<std::vector<Ranked>> Prioritize(Suite suite) override {
    return ranker_->Prioritize(suite);
  }
  std::optional<std::vector<Ranked>> Select(Suite suite) override { return ranker_->Select(suite); }

 private:
  std::string name_;
  const SelectorEntry& entry_;
  std::optional<SelectorOptions> options_;
  std::optional<Ranker> ranker_;
};

template <class Action>
double SecondsOf(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// What a tool said about a suite, and how long it took.
struct Answers {
  std::optional<std::vector<Ranked>> order;
  std::optional<std::vector<Ranked>> selected;
  std::vector<double> seconds;  // To initialize, to prioritize and to select.
};

Answers Ask(Tool& tool, Suite history, Suite suite) {
  Answers answers;
  answers.seconds = {SecondsOf([&] { tool.Initialize(history); }),
                     SecondsOf([&] { answers.order = tool.Prioritize(suite); }),
                     SecondsOf([&] { answers.selected = tool.Select(suite); })};
  return answers;
}

Json RankingToJson(const std::vector<Ranked>& ranking) {
  return {{"places", Column(ranking, [](Ranked one) { return static_cast<double>(one.index); })},
          {"scores", Column(ranking, [](Ranked one) { return one.score; })}};
}

std::vector<Ranked> ReadRanking(const Fields& stored, std::string_view key, Suite suite) {
  const Fields table = stored.Table(key, {"places", "scores"});
  const std::vector<double> places =
      table.Numbers("places", {0, static_cast<double>(suite.size()) - 1});
  const std::vector<double> scores = table.Numbers("scores", kAnyNumber);
  if (places.size() != scores.size()) table.Reject("scores", "must have one for each place");
  std::vector<Ranked> ranking(places.size());
  for (std::size_t i = 0; i < places.size(); ++i)
    ranking[i] = {static_cast<std::size_t>(places[i]), scores[i]};
  return ranking;
}

// The file is named after all that decides the answers, so a stale one is never found.
Answers AskOnce(Tool& tool, Suite history, Suite suite, const std::filesystem::path& folder) {
  if (folder.empty() || tool.Identity().empty()) return Ask(tool, history, suite);
  const std::string question =
      Sha256(tool.Identity() + FingerprintOf(history) + FingerprintOf(suite));
  const std::string name = fmt::format("{}-{}.json", tool.Name(), question.substr(0, 16));
  if (const std::optional<Json> kept = ReadRunFile(folder, name)) {
    const Fields stored(*kept, (folder / name).string(), {"order", "selected", "seconds"});
    const std::vector<double> seconds = stored.Numbers("seconds", {0, 1e12});
    if (seconds.size() != 3) stored.Reject("seconds", "must be three numbers");
    tool.Skip();
    return {ReadRanking(stored, "order", suite), ReadRanking(stored, "selected", suite), seconds};
  }
  Answers answers = Ask(tool, history, suite);
  WriteRunFile(folder, name,
               {{"order", RankingToJson(answers.order.value())},
                {"selected", RankingToJson(answers.selected.value())},
                {"seconds", answers.seconds}});
  return answers;
}

Trial RunTrial(Tool& tool, Suite roads, const std::vector<int>& fold_of, int fold,
               const std::filesystem::path& folder) {
  Trial trial;
  std::vector<RoadRecord> history;
  std::vector<RoadRecord> suite;
  for (std::size_t i = 0; i < roads.size(); ++i) {
    if (fold_of[i] != fold) {
      history.push_back(roads[i]);
      continue;
    }
    trial.suite.push_back(i);
    suite.push_back({.id = roads[i].id, .points = roads[i].points});
  }
  const auto [order, selected, seconds] = AskOnce(tool, history, suite, folder);
  trial.initialize_s = seconds[0];
  trial.prioritize_s = seconds[1];
  trial.select_s = seconds[2];
  if (!order && !selected) throw InputError("{} has neither Select nor Prioritize", tool.Name());
  if (order) {
    std::vector<std::size_t> indices;
    for (const Ranked& ranked : *order) {
      indices.push_back(trial.suite[ranked.index]);
      trial.order.push_back({indices.back(), ranked.score});
    }
    trial.order_metrics = MeasureOrder(roads, indices);
  }
  if (selected) {
    for (const Ranked& ranked : *selected) trial.selected.push_back(trial.suite[ranked.index]);
    trial.selection_metrics = MeasureSelection(roads, trial.selected);
  }
  return trial;
}

// For each measure, the mean of the values that it has.
class Means {
 public:
  void Add(const std::string& name, std::optional<double> value) {
    if (!values_.contains(name)) names_.push_back(name);
    std::vector<double>& values = values_[name];
    if (value) values.push_back(*value);
  }

  [[nodiscard]] std::vector<std::pair<std::string, std::optional<double>>> Result() const {
    std::vector<std::pair<std::string, std::optional<double>>> means;
    for (const std::string& name : names_) {
      const std::vector<double>& values = values_.at(name);
      means.emplace_back(name, values.empty() ? std::nullopt : std::optional(Mean(values)));
    }
    return means;
  }

 private:
  std::vector<std::string> names_;
  std::map<std::string, std::vector<double>> values_;
};

std::optional<double> If(bool known, std::optional<double> value) {
  return known ? value : std::nullopt;
}

void AddTrial(const Trial& trial, Suite roads, Means& means) {
  const bool timed = std::ranges::all_of(
      trial.suite, [&](std::size_t i) { return roads[i].duration_s.has_value(); });
  const bool ordered = trial.order_metrics.has_value();
  const bool chose = trial.selection_metrics.has_value();
  const OrderMetrics order = trial.order_metrics.value_or(OrderMetrics());
  const SelectionMetrics selection = trial.selection_metrics.value_or(SelectionMetrics());
  means.Add("apfd", If(ordered, order.apfd));
  means.Add("apfdc", If(ordered && timed, order.apfdc));
  means.Add("time_to_first_fault", If(timed, order.time_to_first_fault));
  means.Add("time_to_last_fault", If(timed, order.time_to_last_fault));
  means.Add("selection_cnt", If(chose, static_cast<double>(selection.selected)));
  means.Add("fault_to_selection_ratio", If(chose, selection.fault_to_selection_ratio));
  means.Add("time_to_fault_ratio", If(timed, selection.time_to_fault_ratio));
  means.Add("diversity", If(chose, selection.diversity));
  means.Add("time_to_initialize", trial.initialize_s);
  means.Add("time_to_prioritize_tests", If(ordered, trial.prioritize_s));
  means.Add("time_to_select_tests", If(chose, trial.select_s));
}

void AddShuffle(const Evaluation& evaluation, int shuffle, Suite roads, Means& means) {
  std::vector<double> scores;
  std::vector<bool> failed;
  std::vector<double> squared_errors;
  for (const Trial& trial : evaluation.trials) {
    for (const Ranked& ranked : trial.shuffle == shuffle ? trial.order : std::vector<Ranked>()) {
      scores.push_back(ranked.score);
      failed.push_back(*roads[ranked.index].failed);
      squared_errors.push_back(std::pow(ranked.score - (failed.back() ? 1 : 0), 2));
    }
  }
  means.Add("auc", AreaUnderRoc(scores, failed));
  means.Add("brier", If(evaluation.has_probabilities, Mean(squared_errors)));
}

}  // namespace

std::unique_ptr<Tool> MakeTool(const SelectorEntry& entry, SelectorOptions options) {
  return std::make_unique<LocalTool>(entry, std::move(options));
}

std::unique_ptr<Tool> MakeTool(std::string name, Ranker trained) {
  return std::make_unique<LocalTool>(std::move(name), std::move(trained));
}

std::string FingerprintOf(Suite roads) {
  std::string fingerprint;
  for (const RoadRecord& road : roads) {
    fingerprint = Sha256(ToText(Json{fingerprint, road.id, PointsToJson(road.points),
                                     road.failed == true, road.duration_s.value_or(0)}));
  }
  return fingerprint;
}

std::optional<double> Evaluation::Metric(std::string_view name) const {
  return std::ranges::find(metrics, name, [](const auto& metric) { return metric.first; })->second;
}

Evaluation Evaluate(Tool& tool, Suite roads, const EvaluationOptions& options) {
  const int folds = options.split ? 1 : options.folds;
  const int shuffles = options.split ? 1 : options.shuffles;
  if (std::ssize(roads) < folds)
    throw InputError("{} folds need as many roads with a verdict, not {}", folds, roads.size());
  std::vector<bool> failed;
  for (const RoadRecord& road : roads) failed.push_back(road.failed.value());
  Evaluation evaluation{tool.Name(), tool.GivesProbabilities()};
  Means means;
  for (int shuffle = 0; shuffle < shuffles; ++shuffle) {
    Rng rng(options.seed, "shuffle", shuffle);
    std::vector<int> fold_of = StratifiedFolds(failed, folds, rng);
    if (options.split)
      std::fill_n(fold_of.begin(), std::floor(*options.split * static_cast<double>(roads.size())),
                  1);
    for (int fold = 0; fold < folds; ++fold) {
      evaluation.trials.emplace_back(RunTrial(tool, roads, fold_of, fold, options.folder)).shuffle =
          shuffle;
      if (options.on_progress)
        options.on_progress(static_cast<double>(evaluation.trials.size()) / (folds * shuffles));
    }
    AddShuffle(evaluation, shuffle, roads, means);
  }
  for (const Trial& trial : evaluation.trials) AddTrial(trial, roads, means);
  evaluation.metrics = means.Result();
  return evaluation;
}

}  // namespace skidpad::selection
