// What a regression run leaves for people and for CI: a page, JUnit XML and a Markdown summary.
#include <algorithm>

#include "skidpad/base/encoding.h"
#include "skidpad/base/escape.h"
#include "skidpad/base/text.h"
#include "skidpad/base/xml.h"
#include "skidpad/report/page.h"
#include "skidpad/workflows/regress.h"

namespace skidpad {
namespace {

constexpr std::array<std::string_view, 5> kChangeLabels{"Newly failing", "Still failing", "Fixed",
                                                        "Still passing", "Not judged"};
constexpr std::array kChangesWithAFailure{Change::kNewlyFailing, Change::kStillFailing,
                                          Change::kFixed};
constexpr std::size_t kMostPictured = 24;  // Of each change.
constexpr std::size_t kMostListed = 50;

ResultsTable ChangesByTitle(const Regression& regression) {
  using Counts = std::array<std::size_t, kChangesWithAFailure.size()>;
  std::map<std::string, Counts> counts;
  for (const Rerun& rerun : regression.reruns) {
    if (!rerun.title.empty()) ++counts[rerun.title].at(static_cast<std::size_t>(rerun.change));
  }
  std::vector<std::pair<std::string, Counts>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& row) { return row.second; });
  ResultsTable table{.title = "By failure",
                     .note = "A case is named after its failure now or, if it is fixed, before.",
                     .header = {"Failure", "Newly failing", "Still failing", "Fixed"}};
  table.rows.reserve(sorted.size());
  for (const auto& [title, row] : sorted)
    table.rows.push_back(
        {title, std::to_string(row[0]), std::to_string(row[1]), std::to_string(row[2])});
  return table;
}

ResultsTable NewFailures(const Regression& regression) {
  ResultsTable table{.title = "New failures",
                     .header = {"Case of the earlier run", "Failure", "To see it again"}};
  for (const Rerun& rerun : regression.reruns) {
    if (rerun.change == Change::kNewlyFailing && table.rows.size() < kMostListed)
      table.rows.push_back(
          {std::to_string(rerun.before.index), rerun.title, ReplayCommandFor(rerun.file)});
  }
  if (regression.Count(Change::kNewlyFailing) > kMostListed)
    table.note = fmt::format("The first {}. junit.xml has them all.", kMostListed);
  return table;
}

Page::Section PicturesOf(Change change, const Regression& regression) {
  Page::Section section{
      .title = std::string(NameOf(change, kChangeLabels)),
      .note = fmt::format("The earlier path is blue, and that of {} is red.", regression.rig.label),
      .panel_px = 250};
  for (const Rerun& rerun : regression.reruns) {
    if (rerun.change != change || section.panels.size() == kMostPictured) continue;
    std::string svg =
        regression.rig.runner->DrawBoth(rerun.before.test, rerun.before.outcome, rerun.outcome);
    if (!svg.empty()) {
      section.panels.push_back(
          {fmt::format("Case {}: {}", rerun.before.index, rerun.title), std::move(svg)});
    }
  }
  if (regression.Count(change) > kMostPictured)
    section.note += fmt::format(" The first {} of {}.", kMostPictured, regression.Count(change));
  return section;
}

Page RegressionPage(const Regression& regression, const RegressOptions& options) {
  Page page{.subject = regression.rig.label,
            .verdict = regression.verdict,
            .notes = regression.notes,
            .settings = {{"Model", regression.rig.label},
                         {"Fingerprint", regression.rig.subject.value("sha256", "").substr(0, 16)},
                         {"Earlier run", options.baseline.string()},
                         {"Cases", fmt::format("its failures, and up to {} of its passes (seed {})",
                                               options.passes, options.seed)}}};
  const bool all_judged = regression.Count(Change::kNotJudged) == 0;
  if (all_judged || !regression.passed) page.passed = regression.passed;
  for (std::size_t i = 0; i < kChangeLabels.size() - (all_judged ? 1 : 0); ++i) {
    page.figures.push_back(
        {std::to_string(regression.Count(static_cast<Change>(i))), Lowercase(kChangeLabels[i])});
  }
  for (const ResultsTable& table : {NewFailures(regression), ChangesByTitle(regression)}) {
    if (!table.rows.empty()) page.tables.push_back(table);
  }
  for (const Change change : kChangesWithAFailure) {
    if (Page::Section section = PicturesOf(change, regression); !section.panels.empty())
      page.sections.push_back(std::move(section));
  }
  return page;
}

std::string MarkdownSummary(const Page& page) {
  const std::string_view badge = !page.passed ? "" : *page.passed ? "PASS: " : "FAIL: ";
  std::string text = fmt::format("## {}{}\n\n", badge, EscapeMarkdown(page.verdict));
  for (const std::string& note : page.notes) text += EscapeMarkdown(note) + "\n\n";
  for (const Page::Figure& figure : page.figures)
    text += fmt::format("- **{}** {}\n", figure.value, figure.label);
  for (const ResultsTable& table : page.tables) text += "\n" + ToMarkdown(table, EscapeMarkdown);
  return RepairUtf8(text);
}

// A known failure is skipped, so that only what the gate counts is red.
std::string JunitXml(const Regression& regression) {
  const XmlDocument document("testsuites");
  const XmlElement suite =
      document.root().Add("testsuite", {{"name", "skidpad regress: " + regression.rig.label},
                                        {"tests", regression.reruns.size()},
                                        {"failures", regression.Count(Change::kNewlyFailing)},
                                        {"errors", regression.Count(Change::kNotJudged)},
                                        {"skipped", regression.Count(Change::kStillFailing)}});
  for (const Rerun& rerun : regression.reruns) {
    const XmlElement test =
        suite.Add("testcase", {{"classname", "skidpad." + rerun.before.test.kind},
                               {"name", fmt::format("case {:06}", rerun.before.index)}});
    if (rerun.change == Change::kNewlyFailing) {
      test.Add("failure", {{"message", rerun.title}}).SetText(ReplayCommandFor(rerun.file));
    } else if (rerun.change == Change::kStillFailing) {
      test.Add("skipped", {{"message", "Known failure: " + rerun.title}});
    } else if (rerun.change == Change::kNotJudged) {
      test.Add("error", {{"message", rerun.outcome.reason}});
    }
  }
  return document.Text();
}

}  // namespace

void WriteRegressionFiles(const Regression& regression, const RegressOptions& options) {
  const Page page = RegressionPage(regression, options);
  WriteFileAtomically(regression.Report(), RenderPage(page));
  WriteFileAtomically(regression.Summary(), MarkdownSummary(page));
  WriteFileAtomically(regression.Junit(), JunitXml(regression));
}

}  // namespace skidpad
