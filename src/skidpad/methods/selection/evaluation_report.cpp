#include "skidpad/methods/selection/evaluation_report.h"

#include "skidpad/report/charts.h"
#include "skidpad/report/svg_parts.h"
#include "skidpad/road/polyline.h"
#include "skidpad/stats/summary.h"

namespace skidpad::selection {
namespace {

struct Measure {
  std::string_view key;
  std::string_view label;
  int places;
};

ResultsTable TableOf(std::string title, std::span<const Evaluation> evaluations,
                     std::initializer_list<Measure> measures) {
  ResultsTable table{std::move(title), "Means over the trials.", {"Selector"}};
  for (const Measure& measure : measures) table.header.emplace_back(measure.label);
  for (const Evaluation& evaluation : evaluations) {
    std::vector<std::string>& row = table.rows.emplace_back(1, evaluation.tool);
    for (const Measure& measure : measures)
      row.push_back(Decimal(evaluation.Metric(measure.key), measure.places));
  }
  return table;
}

// The mean percentage of a suite's failures found, against the percentage of its cost spent.
LineChart::Line DetectionCurve(const Evaluation& evaluation, Suite roads, bool by_time) {
  std::vector<std::vector<double>> found(101);
  for (const Trial& trial : evaluation.trials) {
    std::vector<double> spent_at_failures;
    double spent = 0;
    for (const Ranked& ranked : trial.order) {
      spent += by_time ? roads[ranked.index].duration_s.value_or(0) : 1;
      if (*roads[ranked.index].failed) spent_at_failures.push_back(spent);
    }
    for (std::size_t percent = 0; percent <= 100 && !spent_at_failures.empty(); ++percent) {
      found[percent].push_back(Mean(Column(spent_at_failures, [&](double at) {
        return 100 * at <= static_cast<double>(percent) * spent ? 100 : 0;
      })));
    }
  }
  LineChart::Line line{evaluation.tool};
  for (std::size_t percent = 0; percent <= 100 && !found[0].empty(); ++percent)
    line.points.push_back({static_cast<double>(percent), Mean(found[percent])});
  return line;
}

LineChart::Line Reliability(const Evaluation& evaluation, Suite roads) {
  std::array<std::vector<Vec2>, 10> bins;
  for (const Trial& trial : evaluation.trials) {
    for (const Ranked& ranked : trial.order) {
      bins[std::min(9, static_cast<int>(10 * ranked.score))].push_back(
          {ranked.score, *roads[ranked.index].failed ? 1.0 : 0.0});
    }
  }
  LineChart::Line line{evaluation.tool};
  for (const std::vector<Vec2>& bin : bins) {
    if (bin.size() >= 5)
      line.points.push_back({Mean(Column(bin, &Vec2::x)), Mean(Column(bin, &Vec2::y))});
  }
  return line;
}

std::string RoadSvg(const RoadRecord& road) {
  const Box box = BoundsOf(road.points);
  const double size_m = std::max({box.high.x - box.low.x, box.high.y - box.low.y, 1.0});
  const auto pixel = [&](Vec2 point) {
    const Vec2 away = (point - (box.low + box.high) / 2) * (88 / size_m);
    return Vec2{50 + away.x, 50 - away.y};
  };
  std::vector<Vec2> shown;
  for (std::size_t i = 0; i < road.points.size(); i += road.points.size() / 100 + 1)
    shown.push_back(road.points[i]);
  shown.push_back(road.points.back());
  return fmt::format(
      R"(<svg role="img" aria-label="The road from above" viewBox="0 0 100 100">)"
      R"(<polyline stroke="{}" stroke-width="3" points="{}"/><circle cx="{:.1f}" cy="{:.1f}" r="3"/></svg>)",
      *road.failed ? "#c8322b" : "#8a949e", svg::PointList(shown, pixel), pixel(shown[0]).x,
      pixel(shown[0]).y);
}

Page::Section SelectedRoads(const Evaluation& evaluation, Suite roads) {
  const std::vector<std::size_t>& selected = evaluation.trials.front().selected;
  const std::size_t shown = std::min<std::size_t>(selected.size(), 24);
  Page::Section section{
      .title = "Selected by " + evaluation.tool,
      .note = fmt::format(
          "The first {} of {} in the first trial. Red roads failed; the dot is the start.", shown,
          selected.size()),
      .panel_px = 120};
  for (const std::size_t i : std::span(selected).first(shown))
    section.panels.push_back(
        {roads[i].id + (*roads[i].failed ? ": FAIL" : ": PASS"), RoadSvg(roads[i])});
  return section;
}

}  // namespace

std::vector<ResultsTable> EvaluationTables(std::span<const Evaluation> evaluations) {
  return {TableOf("Prioritisation (2026)", evaluations,
                  {{"auc", "AUC", 3},
                   {"brier", "Brier", 3},
                   {"apfd", "APFD", 3},
                   {"apfdc", "APFDc", 3},
                   {"time_to_first_fault", "First fault, s", 1},
                   {"time_to_last_fault", "Last fault, s", 0},
                   {"time_to_prioritize_tests", "Prioritise, s", 2}}),
          TableOf("Selection (2025)", evaluations,
                  {{"selection_cnt", "Selected", 1},
                   {"fault_to_selection_ratio", "Failures per selected test", 3},
                   {"time_to_fault_ratio", "Time per fault, s", 1},
                   {"diversity", "Diversity", 4},
                   {"time_to_initialize", "Initialise, s", 2},
                   {"time_to_select_tests", "Select, s", 2}})};
}

Page EvaluationPage(std::span<const Evaluation> evaluations, Suite roads) {
  Page page{.subject = "test selection",
            .verdict = fmt::format("Test selection on {} roads, of which {} fail", roads.size(),
                                   std::ranges::count(roads, true, &RoadRecord::failed)),
            .tables = EvaluationTables(evaluations)};
  LineChart by_count{"Tests run, %", "Failures found, %"};
  LineChart by_time{"Time spent, %", "Failures found, %"};
  LineChart reliability{"Predicted chance of failure", "Share that failed"};
  for (const Evaluation& evaluation : evaluations) {
    if (evaluation.Metric("apfd"))
      by_count.lines.push_back(DetectionCurve(evaluation, roads, false));
    if (evaluation.Metric("apfdc"))
      by_time.lines.push_back(DetectionCurve(evaluation, roads, true));
    if (evaluation.has_probabilities) reliability.lines.push_back(Reliability(evaluation, roads));
  }
  if (!reliability.lines.empty()) reliability.lines.push_back({"ideal", {{0, 0}, {1, 1}}, true});
  Page::Section curves{.title = "Curves", .note = "Over all trials."};
  for (const auto& [caption, chart] : {std::pair("Fault detection by count", &by_count),
                                       {"Fault detection by time", &by_time},
                                       {"Calibration", &reliability}}) {
    if (!chart->lines.empty()) curves.panels.push_back({caption, ToSvg(*chart)});
  }
  if (!curves.panels.empty()) page.sections.push_back(std::move(curves));
  for (const Evaluation& evaluation : evaluations) {
    if (!evaluation.trials.front().selected.empty())
      page.sections.push_back(SelectedRoads(evaluation, roads));
  }
  return page;
}

}  // namespace skidpad::selection
