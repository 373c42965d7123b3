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

constexpr std::string_view kJudgementFile = "verdict.json";
constexpr std::array<std::string_view, 6> kShiftLabels{
    "Newly failing", "Still failing", "Fixed", "Still passing", "Flipped on a hair", "Not judged"};
constexpr std::array kShiftsWithAFailure{Shift::kNewlyFailing, Shift::kStillFailing, Shift::kFixed};
constexpr std::size_t kMostPictured = 24;  // Of each change.
constexpr std::size_t kMostListed = 50;

ResultsTable ShiftsByTitle(const Regression& regression) {
  using Counts = std::array<std::size_t, kShiftsWithAFailure.size()>;
  std::map<std::string, Counts> counts;
  for (const Rerun& rerun : regression.reruns) {
    if (std::ranges::count(kShiftsWithAFailure, rerun.shift) > 0)
      ++counts[rerun.title].at(static_cast<std::size_t>(rerun.shift));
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
    if (rerun.shift == Shift::kNewlyFailing && table.rows.size() < kMostListed)
      table.rows.push_back(
          {std::to_string(rerun.before.index), rerun.title, ReplayCommandFor(rerun.file)});
  }
  for (const NewTrouble& trouble : regression.new_trouble)
    table.rows.push_back(
        {"its own search", "Fails " + trouble.where, ReplayCommandFor(trouble.files[0])});
  if (regression.Count(Shift::kNewlyFailing) > kMostListed)
    table.note = fmt::format("The first {}. junit.xml has them all.", kMostListed);
  return table;
}

Page::Section PicturesOf(Shift shift, const Regression& regression) {
  Page::Section section{
      .title = std::string(NameOf(shift, kShiftLabels)),
      .note = fmt::format("The earlier path is blue, and that of {} is red.", regression.rig.label),
      .panel_px = 250};
  for (const Rerun& rerun : regression.reruns) {
    if (rerun.shift != shift || section.panels.size() == kMostPictured) continue;
    std::string svg =
        regression.rig.runner->DrawBoth(rerun.before.test, rerun.before.outcome, rerun.outcome);
    if (!svg.empty()) {
      section.panels.push_back(
          {fmt::format("Case {}: {}", rerun.before.index, rerun.title), std::move(svg)});
    }
  }
  if (regression.Count(shift) > kMostPictured)
    section.note += fmt::format(" The first {} of {}.", kMostPictured, regression.Count(shift));
  return section;
}

Page::Answers AnswersOf(const Regression& regression, const RegressOptions& options) {
  Page::Answers answers{.untested = regression.caveats};
  std::ranges::copy(regression.untested, std::back_inserter(answers.untested));
  for (std::string words : Worsenings(regression, options)) {
    words[0] = static_cast<char>(std::toupper(words[0]));
    answers.causes.push_back({words + "."});
  }
  if (answers.causes.empty())
    answers.causes.push_back({.detail = "Nothing was shown to be worse."});
  if (const std::size_t known = regression.Count(Shift::kStillFailing); known > 0)
    answers.causes.push_back(
        {.detail = fmt::format("It still fails {} of the baseline's failures.", known)});
  if (regression.search.failures > 0) {
    answers.causes.push_back(
        {.detail = fmt::format("Its own search finds {} in {}.",
                               Counted(regression.search.failures, "failure"),
                               Counted(regression.search.simulations, "drive"))});
  }
  if (answers.untested.empty())
    answers.untested.emplace_back("Only the baseline's cases were run.");
  return answers;
}

Page RegressionPage(const Regression& regression, const RegressOptions& options) {
  Page page{.subject = regression.rig.label,
            .ruling = regression.judgement.ruling,
            .verdict = regression.judgement.reason,
            .answers = AnswersOf(regression, options),
            .settings = {{"Model", regression.rig.label},
                         {"Fingerprint", regression.rig.subject.value("sha256", "").substr(0, 16)},
                         {"Earlier run", options.baseline.string()},
                         {"Cases", fmt::format("its failures, and up to {} of its passes (seed {})",
                                               options.passes, options.seed)}}};
  const bool all_judged = regression.Count(Shift::kNotJudged) == 0;
  if (!regression.rig.changed)
    page.notes.emplace_back("This is the same model that the earlier run tested.");
  for (std::size_t i = 0; i < kShiftLabels.size() - (all_judged ? 1 : 0); ++i) {
    page.figures.push_back(
        {std::to_string(regression.Count(static_cast<Shift>(i))), Lowercase(kShiftLabels[i])});
  }
  for (const ResultsTable& table :
       {ChangesTable(regression.changes), NewFailures(regression), ShiftsByTitle(regression)}) {
    if (!table.rows.empty()) page.tables.push_back(table);
  }
  for (const Shift shift : kShiftsWithAFailure) {
    if (Page::Section section = PicturesOf(shift, regression); !section.panels.empty())
      page.sections.push_back(std::move(section));
  }
  return page;
}

std::string MarkdownSummary(const Page& page, const Judgement& judgement) {
  std::string text = fmt::format("## {}\n\n", EscapeMarkdown(judgement.Line()));
  const Page::Answers& answers = page.answers.value();
  for (const Page::Answers::Cause& cause : answers.causes)
    text += fmt::format("- {}\n", EscapeMarkdown(cause.title + cause.detail));
  text += "\n### Not tested, or only guessed\n\n";
  for (const std::string& words : answers.untested)
    text += fmt::format("- {}\n", EscapeMarkdown(words));
  text += "\n### The baseline's cases\n\n";
  for (const std::string& note : page.notes) text += EscapeMarkdown(note) + "\n\n";
  for (const Page::Figure& figure : page.figures)
    text += fmt::format("- **{}** {}\n", figure.value, figure.label);
  for (const ResultsTable& table : page.tables) text += "\n" + ToMarkdown(table, EscapeMarkdown);
  return RepairUtf8(text);
}

// The first test is the verdict. A case is red only in a gate that failed, and a known failure or
// a flip on a hair is skipped.
std::string JunitXml(const Regression& regression) {
  const Judgement& judgement = regression.judgement;
  const bool failed = judgement.ruling == Ruling::kFail;
  const std::size_t new_failures = regression.Count(Shift::kNewlyFailing);
  const XmlDocument document("testsuites");
  const XmlElement suite = document.root().Add(
      "testsuite",
      {{"name", "skidpad regress: " + regression.rig.label},
       {"tests", regression.reruns.size() + 1},
       {"failures", failed ? new_failures + 1 : 0},
       {"errors", regression.Count(Shift::kNotJudged) + (failed || judgement.passed() ? 0 : 1)},
       {"skipped", regression.Count(Shift::kStillFailing) + regression.Count(Shift::kOnAHair) +
                       (failed ? 0 : new_failures)}});
  const XmlElement properties = suite.Add("properties");
  properties.Add("property", {{"name", "verdict"}, {"value", std::string(judgement.name())}});
  properties.Add("property", {{"name", "reason"}, {"value", judgement.reason}});
  const XmlElement verdict = suite.Add("testcase", {{"classname", "skidpad"}, {"name", "verdict"}});
  if (!judgement.passed())
    verdict.Add(failed ? "failure" : "error",
                {{"type", std::string(judgement.name())}, {"message", judgement.reason}});
  for (const Rerun& rerun : regression.reruns) {
    const XmlElement test =
        suite.Add("testcase", {{"classname", "skidpad." + rerun.before.test.kind},
                               {"name", fmt::format("case {:06}", rerun.before.index)}});
    if (rerun.shift == Shift::kNewlyFailing) {
      test.Add(failed ? "failure" : "skipped", {{"message", rerun.title}})
          .SetText(ReplayCommandFor(rerun.file));
    } else if (rerun.shift == Shift::kStillFailing) {
      test.Add("skipped", {{"message", "Known failure: " + rerun.title}});
    } else if (rerun.shift == Shift::kOnAHair) {
      test.Add("skipped", {{"message", "Flipped on a hair: " + rerun.title}});
    } else if (rerun.shift == Shift::kNotJudged) {
      test.Add("error", {{"message", rerun.outcome.reason}});
    }
  }
  return document.Text();
}

}  // namespace

void WriteRegressionFiles(const Regression& regression, const RegressOptions& options) {
  const Judgement& judgement = regression.judgement;
  const Page page = RegressionPage(regression, options);
  WriteRunFile(regression.folder, kJudgementFile,
               {{"verdict", judgement.name()}, {"reason", judgement.reason}});
  WriteFileAtomically(regression.Report(), RenderPage(page));
  WriteFileAtomically(regression.Summary(), MarkdownSummary(page, judgement));
  WriteFileAtomically(regression.Junit(), JunitXml(regression));
}

std::optional<Judgement> StoredJudgement(const std::filesystem::path& folder) {
  const std::optional<Json> stored = ReadRunFile(folder, kJudgementFile);
  if (!stored) return std::nullopt;
  const Fields fields(*stored, (folder / kJudgementFile).string(), {"verdict", "reason"});
  return Judgement{fields.Choice<Ruling>("verdict", kRulingNames), fields.Text("reason")};
}

Json ToJson(const Regression& regression) {
  Json line = ToJson(regression.changes);
  line.update({{"verdict", regression.judgement.name()},
               {"reason", regression.judgement.reason},
               {"search",
                {{"simulations", regression.search.simulations},
                 {"failures", regression.search.failures},
                 {"new_cases", Json::array()}}},
               {"not_run", regression.not_run},
               {"subject_changed", regression.rig.changed},
               {"caveats", regression.caveats},
               {"untested", regression.untested},
               {"cases", Json::array()},
               {"report", regression.Report().string()},
               {"junit", regression.Junit().string()},
               {"summary", regression.Summary().string()}});
  for (std::size_t i = 0; i < kShiftKeys.size(); ++i)
    line[kShiftKeys[i]] = regression.Count(static_cast<Shift>(i));
  for (const Rerun& rerun : regression.reruns) {
    if (rerun.shift == Shift::kNewlyFailing) line["cases"].push_back(rerun.file.string());
  }
  for (const NewTrouble& trouble : regression.new_trouble) {
    for (const std::filesystem::path& file : trouble.files)
      line["search"]["new_cases"].push_back(file.string());
  }
  return line;
}

}  // namespace skidpad
