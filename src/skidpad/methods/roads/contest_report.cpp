#include "skidpad/methods/roads/contest_report.h"

#include "skidpad/base/files.h"
#include "skidpad/base/order.h"
#include "skidpad/report/charts.h"
#include "skidpad/stats/rank_tests.h"
#include "skidpad/stats/summary.h"

namespace skidpad {
namespace {

constexpr std::array<std::string_view, 4> kFeatureLabels{
    "Direction coverage", "Maximum curvature (1/m)", "Steering deviation (°)", "Lane position (m)"};

std::string BinsNote(Binning binning) {
  return binning == Binning::kPooled
             ? "Pooled bins: ten for each feature, over the range of all failures on the subject."
             : "Fixed bins: ten for each feature, over ranges that no result changes.";
}

std::vector<double> Failures(const Standings& /*standings*/, const Entrant& entrant) {
  return Column(entrant.repetitions, [](const Repetition& one) { return one.departures.size(); });
}

std::vector<double> Coverages(const Standings& standings, const Entrant& entrant) {
  return Column(entrant.repetitions,
                [&](const Repetition& one) { return standings.Coverage(one); });
}

std::vector<double> Shapes(const Standings& /*standings*/, const Entrant& entrant) {
  return Column(entrant.repetitions, &Repetition::Shapes);
}

using Measure = std::vector<double> (*)(const Standings&, const Entrant&);

ResultsTable TestsTable(std::span<const Standings> subjects, Binning binning) {
  ResultsTable table{"Tests and failures",
                     "Means over the repetitions. " + BinsNote(binning),
                     {"Subject", "Generator", "Repetitions", "Tests", "Valid", "Failures", "Left",
                      "Right", "Sparseness", "Cells"}};
  for (const Standings& standings : subjects) {
    for (const Entrant& entrant : standings.entrants) {
      const EntrantMeans means(standings, entrant);
      table.rows.push_back({standings.subject, entrant.generator,
                            std::to_string(entrant.repetitions.size()), Decimal(means.tests, 1),
                            Percent(means.valid_share), Decimal(means.failures, 1),
                            Decimal(means.left, 1), Decimal(means.right, 1),
                            Decimal(means.sparseness, 1), Decimal(means.cells, 1)});
    }
  }
  return table;
}

ResultsTable ShapesTable(std::span<const Standings> subjects) {
  ResultsTable table{
      "Shapes and the frontier",
      "Two failing roads have distinct shapes if, laid on one another where the car left them, "
      "they "
      "part by 8 m within 30 m either way. A frontier pair is a failure with its bends eased until "
      "it just fails, and until it just passes. The first eight shapes of a run get one each, "
      "under "
      "the run's frontier folder. Counts are means, and metres are medians.",
      {"Subject", "Generator", "Distinct shapes", "Deviation", "Frontier pairs",
       "Their tightest radius, m", "Pass and failure part by, m"}};
  for (const Standings& standings : subjects) {
    for (const Entrant& entrant : standings.entrants) {
      const EntrantMeans means(standings, entrant);
      table.rows.push_back({standings.subject, entrant.generator, Decimal(means.shapes, 1),
                            Decimal(SampleDeviation(Shapes(standings, entrant)), 1),
                            Decimal(means.frontier_pairs, 1), Decimal(means.frontier_radius_m, 1),
                            Decimal(means.frontier_apart_m, 2)});
    }
  }
  return table;
}

ResultsTable RankingTable(std::span<const Standings> subjects, Binning binning) {
  ResultsTable table{
      "Final ranking",
      "Relative coverage: a run's cells over the cells that any run reached. " + BinsNote(binning),
      {"Generator"}};
  std::vector<std::string> generators;
  for (const Standings& standings : subjects) {
    table.header.push_back(standings.subject);
    for (const Entrant& entrant : standings.entrants) {
      if (std::ranges::count(generators, entrant.generator) == 0)
        generators.push_back(entrant.generator);
    }
  }
  table.header.emplace_back("Final score");
  const std::vector<double> scores =
      Column(generators, [&](const std::string& name) { return FinalScore(subjects, name); });
  for (const std::size_t i : FallingOrder(scores)) {
    std::vector<std::string>& row = table.rows.emplace_back(1, generators[i]);
    for (const Standings& standings : subjects)
      row.push_back(Decimal(FinalScore({&standings, 1}, generators[i]), 3));
    row.push_back(Decimal(scores[i], 3));
  }
  return table;
}

ResultsTable PairsTable(std::span<const Standings> subjects, Binning binning) {
  ResultsTable table{
      "Pairwise tests",
      "A is Vargha and Delaney's chance that a run of the first beats one of the second. p is "
      "Mann-Whitney's, with Holm's correction within each subject and measure. " +
          BinsNote(binning),
      {"Subject", "First", "Second", "Coverage A", "Coverage p", "Failures A", "Failures p",
       "Shapes A", "Shapes p"}};
  for (const Standings& standings : subjects) {
    const std::vector<Entrant>& entrants = standings.entrants;
    std::vector<std::pair<const Entrant*, const Entrant*>> pairs;
    std::vector<std::vector<std::string>> rows;
    for (auto first = entrants.begin(); first != entrants.end(); ++first) {
      for (auto second = first + 1; second != entrants.end(); ++second) {
        pairs.emplace_back(&*first, &*second);
        rows.push_back({standings.subject, first->generator, second->generator});
      }
    }
    for (const Measure measure : {Coverages, Failures, Shapes}) {
      std::vector<double> p_values;
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        const std::vector<double> first = measure(standings, *pairs[i].first);
        const std::vector<double> second = measure(standings, *pairs[i].second);
        rows[i].push_back(Decimal(VarghaDelaney(first, second), 2));
        p_values.push_back(MannWhitney(first, second).p_value);
      }
      p_values = HolmAdjusted(p_values);
      for (std::size_t i = 0; i < pairs.size(); ++i) rows[i].push_back(PValueText(p_values[i]));
    }
    table.rows.insert(table.rows.end(), rows.begin(), rows.end());
  }
  return table;
}

std::string Boxes(const Standings& standings, Measure measure, std::string label) {
  BoxPlot plot{std::move(label)};
  for (const Entrant& entrant : standings.entrants)
    plot.groups.push_back({entrant.generator, measure(standings, entrant)});
  return ToSvg(plot);
}

std::string Growth(const Standings& standings) {
  constexpr std::size_t kPoints = 40;
  LineChart chart{"Simulations", "Relative coverage"};
  for (const Entrant& entrant : standings.entrants) {
    LineChart::Line& line = chart.lines.emplace_back(entrant.generator);
    const std::size_t most =
        std::ranges::max(entrant.repetitions, {}, &Repetition::simulations).simulations;
    for (std::size_t point = 0; point <= kPoints; ++point) {
      const std::size_t spent = most * point / kPoints;
      const double cells = Mean(Column(entrant.repetitions, [&](const Repetition& one) {
        return standings.Cells(one, spent).size();
      }));
      line.points.push_back({static_cast<double>(spent),
                             cells / std::max(1.0, static_cast<double>(standings.cells_reached))});
    }
  }
  return ToSvg(chart);
}

// Two of the four features.
std::string Heat(const Standings& standings, const Entrant& entrant, std::size_t x, std::size_t y) {
  HeatMap map{.x = {std::string(kFeatureLabels[x]), standings.ranges[x]},
              .y = {std::string(kFeatureLabels[y]), standings.ranges[y]},
              .rows = {kScoreBins, std::vector<double>(kScoreBins, NAN)},
              .decimals = 0};
  for (const Repetition& repetition : entrant.repetitions) {
    for (const Departure& departure : repetition.departures) {
      const ScoreCell cell = standings.CellOf(departure.features);
      double& count = map.rows[kScoreBins - 1 - cell[y]][cell[x]];
      count = std::isnan(count) ? 1 : count + 1;
    }
  }
  return ToSvg(map);
}

}  // namespace

std::vector<ResultsTable> ContestTables(std::span<const Standings> subjects, Binning binning) {
  return {TestsTable(subjects, binning), ShapesTable(subjects), RankingTable(subjects, binning)};
}

std::vector<std::string> ContestProblems(std::span<const Standings> subjects) {
  std::vector<std::string> problems;
  for (const Standings& standings : subjects) {
    for (const Entrant& entrant : standings.entrants) {
      for (const Repetition& repetition : entrant.repetitions) {
        if (!repetition.problem.empty()) problems.push_back(repetition.problem);
      }
    }
  }
  return problems;
}

std::filesystem::path WriteContestReport(
    const std::filesystem::path& folder, std::span<const Standings> subjects, Binning binning,
    std::vector<std::pair<std::string, std::string>> settings) {
  Page page{.subject = "road contest",
            .notes = ContestProblems(subjects),
            .tables = {RankingTable(subjects, binning), TestsTable(subjects, binning),
                       ShapesTable(subjects)},
            .detail_tables = {PairsTable(subjects, binning)},
            .settings = std::move(settings)};
  const bool any_failure = std::ranges::any_of(subjects, &Standings::cells_reached);
  page.verdict = any_failure ? page.tables[0].rows[0][0] + " has the highest coverage"
                             : "No generator found a failure";
  for (const Standings& standings : subjects) {
    if (standings.cells_reached == 0) continue;
    page.figures.push_back({std::to_string(standings.cells_reached),
                            "of 10,000 cells reached on " + standings.subject});
    page.sections.push_back(
        {.title = "Repetitions on " + standings.subject,
         .note = BinsNote(binning),
         .panels = {{"Failures", Boxes(standings, Failures, "Failures in a repetition")},
                    {"Coverage", Boxes(standings, Coverages, "Relative coverage")},
                    {"Shapes", Boxes(standings, Shapes, "Distinct shapes of failing road")},
                    {"Mean coverage as the budget is spent", Growth(standings)}}});
    Page::Section& maps = page.sections.emplace_back(Page::Section{
        .title = "Feature maps on " + standings.subject,
        .note = "Failures of all repetitions, by the road's features and by the drive's.",
        .panel_px = 250});
    for (const Entrant& entrant : standings.entrants) {
      maps.panels.push_back(
          {entrant.generator, Heat(standings, entrant, 1, 0) + Heat(standings, entrant, 2, 3)});
    }
  }
  WriteTableFiles(folder / "tables" / "ranking", page.tables[0]);
  WriteTableFiles(folder / "tables" / "tests", page.tables[1]);
  WriteTableFiles(folder / "tables" / "shapes", page.tables[2]);
  WriteTableFiles(folder / "tables" / "pairs", page.detail_tables[0]);
  WriteFileAtomically(folder / "report.html", RenderPage(page));
  return folder / "report.html";
}

}  // namespace skidpad
