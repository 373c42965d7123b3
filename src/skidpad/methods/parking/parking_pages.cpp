#include "skidpad/methods/parking/parking_pages.h"

#include "skidpad/base/order.h"
#include "skidpad/methods/parking/drawings.h"
#include "skidpad/methods/parking/parking_case.h"
#include "skidpad/report/charts.h"
#include "skidpad/run/ending.h"
#include "skidpad/stats/summary.h"

namespace skidpad::parking {
namespace {

constexpr std::size_t kShownLots = 100;

LineChart::Line CountLine(std::string label, std::span<const std::size_t> found,
                          std::size_t tests) {
  constexpr std::size_t kPoints = 200;
  LineChart::Line line{std::move(label)};
  const std::size_t points = std::clamp<std::size_t>(tests, 1, kPoints);
  for (std::size_t i = 0; i <= points; ++i) {
    const std::size_t done = i * tests / points;
    line.points.push_back(
        {static_cast<double>(done),
         static_cast<double>(std::ranges::lower_bound(found, done) - found.begin())});
  }
  return line;
}

ResultsTable ScoresTable(const SurrogateScores& scores) {
  ResultsTable table{"The surrogate's scores",
                     "A failure is the positive class. The validation episodes chose the network; "
                     "the held-out ones include early training.",
                     {"Episodes", "Accuracy", "Precision", "Recall", "F1", "AUROC"}};
  for (const auto& [name, one] :
       {std::pair("Validation", scores.validation), std::pair("Held out", scores.held_out)}) {
    table.rows.push_back({name, Decimal(one.accuracy, 2), Decimal(one.precision, 2),
                          Decimal(one.recall, 2), Decimal(one.f1, 2), Decimal(one.auroc, 2)});
  }
  return table;
}

std::vector<std::pair<std::string, std::string>> Settings(const Manifest& manifest,
                                                          const Agent& agent) {
  std::vector<std::pair<std::string, std::string>> settings{
      {"Agent", agent.name()},
      {"Fingerprint", agent.sha256().substr(0, 16)},
      {"Command",
       fmt::format("skidpad {} (version {})", manifest.command, manifest.program_version)},
      {"seed", std::to_string(manifest.seed)}};
  for (const auto& [key, value] : manifest.settings.items())
    settings.emplace_back(key, PlainText(value));
  return settings;
}

}  // namespace

std::vector<Page::Section::Panel> LotPanels(const std::vector<Trial>& trials, std::size_t most) {
  std::vector<std::size_t> order = FallingOrder(Column(trials, [](const Trial& trial) {
    return trial.is_new ? 2 : trial.episode.failed() ? 1 : 0;
  }));
  order.resize(std::min(most, order.size()));
  std::vector<Page::Section::Panel> panels;
  for (const std::size_t i : order) {
    const auto& [configuration, episode, is_new] = trials[i];
    panels.push_back(
        {fmt::format("Test {}{}. {} after {:.1f} s.", i, is_new ? ", new" : "",
                     TitleOf(FailureKey(configuration, episode)), episode.steps() * kStepS),
         LotSvg(trials[i])});
  }
  return panels;
}

Page::Section SurrogateSection(std::string title, const SearchResult::Learnt& learnt) {
  Page::Section section{std::move(title),
                        "Saliency is the gradient of the failure logit, averaged over the tests. "
                        "More of a red input makes a failure look likelier, and more of a blue one "
                        "less likely.",
                        SaliencyPanels(learnt.saliency, learnt.kind)};
  section.panels.push_back({fmt::format("Learning curves. The network of epoch {} was kept.",
                                        learnt.scores.curve[learnt.scores.kept].epoch),
                            LearningCurvesSvg(learnt.scores)});
  return section;
}

bool IsSearchFinished(const std::filesystem::path& folder, const Tally& total) {
  const Json tests = ReadManifest(folder).settings.value("tests", Json());
  return (tests.is_number() && tests <= total.simulations) ||
         IsFinished(folder, total, total.simulations > 0);
}

RunSummary WriteSearchReport(const SearchResult& result, const Agent& agent, int threads) {
  const ParkingRunner runner(agent);
  const Findings findings = ReadFindings(result.folder, runner);

  const std::size_t tests = result.total.simulations;
  RunSummary summary = SummaryOfFindings(findings, {});
  summary.notes = {
      fmt::format("New failures: {}. Each differs from the others, and from the {} in the "
                  "training log, by its goal, 2 m or 0.1 turns.",
                  result.new_failures.size(), result.logged_failures)};
  summary.judgement.reason = fmt::format(
      "{} fails {} of {} parking tests{}.", agent.Label(), result.failures.size(), tests,
      IsSearchFinished(result.folder, result.total) ? "" : "; the run is unfinished");

  Page page{.subject = agent.Label(),
            .verdict = summary.judgement.reason,
            .notes = summary.notes,
            .figures = {{std::to_string(result.failures.size()), "failures"},
                        {std::to_string(result.new_failures.size()), "new failures"},
                        {std::to_string(tests), "tests, each simulated once"}},
            .settings = Settings(ReadManifest(result.folder), agent)};
  page.sections.push_back(
      {"Progress",
       "A search seeks failures, so their share is a failure rate only for the random strategy.",
       {{"", ToSvg(LineChart{"Tests",
                             "Found",
                             {CountLine("failures", result.failures, tests),
                              CountLine("new failures", result.new_failures, tests)}})}}});
  if (result.learnt) {
    page.tables.push_back(ScoresTable(result.learnt->scores));
    page.sections.push_back(SurrogateSection("The surrogate", *result.learnt));
  }
  page.sections.push_back(
      {.title = tests > kShownLots ? fmt::format("{} of the lots", kShownLots) : "The lots",
       .note = fmt::format("{} A failing test's number names its file in the cases folder.",
                           kLotLegend),
       .panels = LotPanels(result.trials, kShownLots),
       .panel_px = 240});
  WriteFileAtomically(summary.report, RenderPage(page, findings, runner, threads));
  return summary;
}

}  // namespace skidpad::parking
