#include "skidpad/methods/parking/drawings.h"
#include "skidpad/methods/parking/parking_pages.h"
#include "skidpad/methods/parking/parking_study.h"
#include "skidpad/report/charts.h"
#include "skidpad/stats/rank_tests.h"
#include "skidpad/stats/summary.h"

namespace skidpad::parking {
namespace {

using NamedTables = std::vector<std::pair<std::string, ResultsTable>>;

ResultsTable MeansTable(const std::vector<ComparedStrategy>& strategies,
                        const StudyOptions& options) {
  ResultsTable table{
      "Strategies (the thesis's Table 2)",
      fmt::format("Means and standard deviations of {} runs of {} tests. Each run "
                  "trains its own surrogate. For diversity, the failures of all these "
                  "strategies are clustered together.",
                  options.runs, options.tests),
      {"Measure"}};
  for (const ComparedStrategy& strategy : strategies) table.header.push_back(strategy.name);
  for (std::size_t i = 0; i < kStudyMeasures.size(); ++i) {
    auto& row = table.rows.emplace_back(1, std::string(kStudyMeasures[i].label));
    for (const ComparedStrategy& strategy : strategies) {
      row.push_back(fmt::format("{:.1f} ± {:.1f}", Mean(strategy.measures[i]),
                                SampleDeviation(strategy.measures[i])));
    }
  }
  return table;
}

std::string Difference(std::span<const double> first, std::span<const double> second) {
  return fmt::format("{:.2f} ({})", VarghaDelaney(first, second),
                     PValueText(MannWhitney(first, second).p_value));
}

ResultsTable DifferencesTable(const std::vector<ComparedStrategy>& strategies) {
  ResultsTable table{"Differences",
                     "Vargha and Delaney's A, which is above 0.5 where the first scores more, and "
                     "the uncorrected p of the Mann-Whitney test.",
                     {"Pair"}};
  for (const StudyMeasure& measure : kStudyMeasures)
    table.header.emplace_back(measure.label.substr(0, measure.label.find(',')));
  for (std::size_t second = 0; second < strategies.size(); ++second) {
    for (const ComparedStrategy& first : std::span(strategies).subspan(second + 1)) {
      auto& row = table.rows.emplace_back(1, first.name + " over " + strategies[second].name);
      for (std::size_t i = 0; i < kStudyMeasures.size(); ++i)
        row.push_back(Difference(first.measures[i], strategies[second].measures[i]));
    }
  }
  return table;
}

// The settings that the model's stage varies.
std::string Varied(const GridModel& model) {
  const auto& [kind, design, training, min_progress] = model.options;
  if (model.stage == GridStage::kArchitecture) {
    return fmt::format("conv {}×{}, dense {}×{}", design.conv_depth, design.conv_width,
                       design.dense_depth, design.dense_width);
  }
  if (model.stage == GridStage::kTraining) {
    return fmt::format("rate {:g}, batch {}, decay {:g}, oversample {:g}", training.rate,
                       training.batch, training.weight_decay, training.oversample);
  }
  return fmt::format(
      "{}{}, dropout {}, {}batch norm", NameOf(design.activation, learn::kRectifierNames),
      design.activation == learn::Rectifier::kLeakyRelu ? fmt::format(" {}", design.leak) : "",
      design.dropout, design.batch_norm ? "" : "no ");
}

template <class Keep, class Label>
ResultsTable ModelsTable(std::string title, std::string note, const std::vector<GridModel>& models,
                         std::string heading, const Keep& keep, const Label& label) {
  ResultsTable table{std::move(title),
                     std::move(note),
                     {std::move(heading), "Model", "Accuracy", "Precision", "Recall", "F1", "AUROC",
                      "Loss", "Gap", "Failure rate"}};
  for (const GridModel& model : models) {
    if (!keep(model)) continue;
    const auto& [accuracy, precision, recall, f1, auroc] = model.scores.validation;
    auto& row = table.rows.emplace_back(std::vector{std::string(label(model)), Varied(model)});
    for (const double value :
         {accuracy, precision, recall, f1, auroc, model.scores.loss(), model.scores.Gap()})
      row.push_back(Decimal(value, 2));
    row.push_back(Decimal(model.failure_rate, 2));
  }
  return table;
}

ResultsTable SelectionTable(const std::vector<GridModel>& models) {
  std::vector<double> by_gap;
  std::vector<double> by_metric;
  for (const GridModel& model : models) {
    if (!model.shortlisted_by) continue;
    (model.shortlisted_by == Criterion::kGap ? by_gap : by_metric).push_back(*model.failure_rate);
  }
  return {"Two ways to select a model",
          fmt::format("A and p of the gap over the metrics: {}.", Difference(by_gap, by_metric)),
          {"Chosen by", "Models", "Mean failure rate", "In the thesis"},
          {{"Generalisation gap", std::to_string(by_gap.size()), Decimal(Mean(by_gap), 2), "0.48"},
           {"Precision, recall, F1 or AUROC", std::to_string(by_metric.size()),
            Decimal(Mean(by_metric), 2), "0.29"}}};
}

std::string_view StageOf(const GridModel& model) { return NameOf(model.stage, kGridStageNames); }

void AddSelection(const std::vector<GridModel>& models, const StudyOptions& options,
                  NamedTables& tables, Page& page) {
  tables.emplace_back(
      "shortlist",
      ModelsTable(
          "Architectures (the thesis's Table 1)",
          fmt::format("Scores are on the validation episodes. The failure rate is of {} tests.",
                      options.tests * options.model_runs),
          models, "Chosen by", [](const GridModel& model) { return model.shortlisted_by; },
          [](const GridModel& model) { return NameOf(*model.shortlisted_by, kCriterionNames); }));
  tables.emplace_back("selection", SelectionTable(models));
  tables.emplace_back(
      "stages",
      ModelsTable(
          "The grid search",
          fmt::format("The best of each stage by {}, which the next starts from. "
                      "surrogate.toml has the last one's settings, for --config.",
                      NameOf(options.select_by, kCriterionNames)),
          models, "Stage", [](const GridModel& model) { return model.won_stage; }, StageOf));
  page.detail_tables.push_back(ModelsTable(
      "Every model of the grids", "", models, "Stage", [](const GridModel&) { return true; },
      StageOf));
  WriteTableFiles(options.folder / "tables" / "grid", page.detail_tables.back());

  Page::Section curves{.title = "Learning curves", .panel_px = 340};
  for (const GridModel& model : models) {
    if (!model.failure_rate) continue;
    curves.panels.push_back(
        {fmt::format("{}: failure rate {:.2f}", Varied(model), *model.failure_rate),
         LearningCurvesSvg(model.scores)});
  }
  page.sections.push_back(std::move(curves));
}

void AddComparison(const std::vector<ComparedStrategy>& strategies, const StudyOptions& options,
                   NamedTables& tables, Page& page) {
  constexpr std::size_t kLotsAStrategy = 8;
  tables.emplace_back("strategies", MeansTable(strategies, options));
  if (strategies.size() > 1) tables.emplace_back("differences", DifferencesTable(strategies));
  Page::Section spread{.title = "Run by run", .panel_px = 340};
  for (std::size_t i = 0; i < kStudyMeasures.size(); ++i) {
    BoxPlot plot{std::string(kStudyMeasures[i].label)};
    for (const ComparedStrategy& strategy : strategies)
      plot.groups.push_back({strategy.name, strategy.measures[i]});
    spread.panels.push_back({"", ToSvg(plot)});
  }
  page.sections.push_back(std::move(spread));
  for (const auto& [name, measures, first_run] : strategies) {
    page.sections.push_back({.title = fmt::format("{}: lots of the first run", name),
                             .note = std::string(kLotLegend),
                             .panels = LotPanels(first_run.trials, kLotsAStrategy),
                             .panel_px = 240});
    if (first_run.learnt)
      page.sections.push_back(
          SurrogateSection(name + ": the first run's surrogate", *first_run.learnt));
  }
}

std::string SurrogateToml(const SurrogateOptions& options) {
  std::string toml = "strategy = \"cnn\"\n";
  const Json settings = ToJson(options);
  for (const auto& [key, value] : settings.items())
    toml += fmt::format("{} = {}\n", key, skidpad::ToText(value));
  return toml;
}

}  // namespace

void WriteStudyReport(const Testbed& testbed, const StudyOptions& options, StudyResult& result) {
  Page page{
      .subject = testbed.agent.Label(),
      .verdict = testbed.agent.Label() + ": parking study",
      .settings = {{"Agent", testbed.agent.name()},
                   {"Fingerprint", testbed.agent.sha256().substr(0, 16)},
                   {"Log", fmt::format("{} episodes, {} failures", testbed.log.episodes.size(),
                                       testbed.log.Failures().size())},
                   {"Collisions", std::string(NameOf(testbed.collisions, kCollisionNames))},
                   {"First seed", std::to_string(options.seed)}}};
  NamedTables tables;
  if (!result.strategies.empty()) AddComparison(result.strategies, options, tables, page);
  if (!result.models.empty()) AddSelection(result.models, options, tables, page);
  for (const GridModel& model : result.models) {
    if (model.won_stage && model.stage == GridStage::kTraining)
      WriteFileAtomically(options.folder / "surrogate.toml", SurrogateToml(model.options));
  }
  for (const auto& [name, table] : tables) {
    WriteTableFiles(options.folder / "tables" / name, table);
    result.tables.push_back(table);
  }
  page.tables = result.tables;
  result.report = options.folder / "report.html";
  WriteFileAtomically(result.report, RenderPage(page));
}

}  // namespace skidpad::parking
