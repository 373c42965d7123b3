#include "skidpad/workflows/run_report.h"

#include <algorithm>

#include "skidpad/base/text.h"
#include "skidpad/methods/billboard/patch_source.h"
#include "skidpad/report/page.h"
#include "skidpad/run/ending.h"
#include "skidpad/run/shrink.h"
#include "skidpad/stats/intervals.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

std::vector<Page::Figure> Figures(const RunSummary& summary) {
  if (summary.total.simulations == 0) return {};
  std::vector<Page::Figure> figures;
  if (const std::size_t roads = summary.random.judged(); roads > 0) {
    const std::string rate = RateText(summary.random);
    const std::size_t space = rate.find(' ');
    figures.push_back({rate.substr(0, space),
                       fmt::format("of {} ordinary roads fail{}", roads, rate.substr(space))});
    figures.push_back({Percent(static_cast<double>(summary.crossings) / static_cast<double>(roads)),
                       "more have a line crossing"});
  }
  figures.push_back(
      {std::to_string(summary.total.failures),
       fmt::format("failing drives of {}; a search, so not a rate", summary.total.simulations)});
  if (summary.total.excused > 0)
    figures.push_back({std::to_string(summary.total.excused), "more were the road's fault"});
  if (summary.total.errors > 0)
    figures.push_back({std::to_string(summary.total.errors), "simulator errors"});
  return figures;
}

std::vector<std::pair<std::string, std::string>> Settings(const Manifest& manifest,
                                                          const Subject& subject,
                                                          const Domain& domain) {
  const auto range = [](Interval values) {
    return values.low == values.high ? fmt::format("{}", values.low)
                                     : fmt::format("{} to {}", values.low, values.high);
  };
  const RoadLayout& layout = domain.layout;
  return {{"Driver",
           subject.name.driver + (subject.model ? "" : fmt::format(", risk {}", domain.risk))},
          {"Fingerprint", subject.sha256.substr(0, 16)},
          {"Command",
           fmt::format("skidpad {} (version {})", manifest.command, manifest.program_version)},
          {"Seed and budget",
           fmt::format("{}, {}", manifest.seed, manifest.settings.value("budget", "?"))},
          {"Car",
           fmt::format("{}, up to {} km/h", NameOf(domain.car, kCarNames), domain.speed_limit_kmh)},
          {"Road", fmt::format("{} m wide, {} m lane, keep {}, {} markings", layout.width_m,
                               layout.lane_width_m, NameOf(layout.driving_side, kSideNames),
                               NameOf(layout.markings, kMarkingsNames))},
          {"Bends", fmt::format("radius of {:.1f} m or more, on a {} m map", domain.min_radius_m,
                                domain.map_size_m)},
          {"Weather", fmt::format("dusk {}, fog {}", range(domain.dusk), range(domain.fog))},
          {"Failure", fmt::format("over {:g}% of the car outside its lane, under the {} rules",
                                  100 * domain.oob_tolerance, NameOf(domain.rules, kRulesNames))}};
}

// Returns whether the stage counts as run. One that tried, and had nothing to attack, does.
bool NoteBillboards(const fs::path& folder, RunSummary& summary) {
  std::optional<std::string> problem;
  bool black_box = false;
  for (std::size_t i = 0; const auto kept = billboard::LoadPatch(folder, i); ++i) {
    if (!kept->patch && !problem) problem = kept->problem;
    black_box = black_box || (kept->patch && kept->patch->black_box);
  }
  if (summary.by_stage.contains(kBillboardStage)) {
    const Tally boards = summary.OfStage(kBillboardStage);
    summary.notes.push_back(fmt::format("Billboards took {} of the drives, and {} of those failed.",
                                        boards.simulations, boards.failures));
    if (black_box) summary.caveats.emplace_back(billboard::kBlackBoxNote);
    return true;
  }
  summary.untested.push_back(problem ? fmt::format("No billboard was tested: {}.", *problem)
                                     : "No billboard was tested.");
  return problem && *problem != billboard::kNoTimeForAPatch;
}

Page::Answers AnswersOf(const RunSummary& summary) {
  Page::Answers answers{.untested = summary.caveats};
  std::ranges::copy(summary.untested, std::back_inserter(answers.untested));
  for (const Cause& cause : summary.causes)
    answers.causes.push_back({cause.title, cause.Extent(), cause.attack, cause.file});
  if (summary.checkup && !summary.checkup->ok()) {
    for (const std::string& finding : summary.checkup->findings)
      answers.causes.push_back({.detail = finding});
  } else if (summary.causes.empty()) {
    answers.causes.push_back(
        {.detail = summary.distinct.empty()
                       ? "Nothing that was tried."
                       : "See the distinct failures below. 'skidpad test' finds their causes."});
  }
  return answers;
}

}  // namespace

std::string RateText(const Tally& tally) {
  if (tally.judged() == 0) return "unknown";
  const Interval interval = WilsonInterval(tally.failures, tally.judged());
  return fmt::format(
      "{:.1f}% (95% interval {:.1f} to {:.1f}%)",
      100 * static_cast<double>(tally.failures) / static_cast<double>(tally.judged()),
      100 * interval.low, 100 * interval.high);
}

RunSummary SummaryOfFindings(const Findings& findings, const Subject& subject) {
  const fs::path& folder = findings.folder;
  RunSummary summary{.total = findings.total,
                     .by_stage = findings.by_stage,
                     .cases = findings.case_paths,
                     .caveats = subject.Caveats(),
                     .report = folder / "report.html"};
  summary.random = summary.OfStage(kRandomStage);
  for (const DistinctFailure* failure : CommonestFirst(findings.distinct)) {
    summary.distinct.emplace_back(failure->description.title, failure->count);
    const std::optional<CaseFile> shrunk = ReadShrunk(folder, failure->example);
    if (shrunk && shrunk->shrinkage) {
      summary.shrunk[failure->description.title] = {ShrunkPath(folder, failure->example),
                                                    shrunk->shrinkage->what_matters};
    }
  }
  if (const std::optional<Json> stored = ReadRunFile(folder, kCheckupFile))
    summary.checkup = CheckupFromJson(*stored, (folder / kCheckupFile).string());
  return summary;
}

RunSummary WriteReport(const Findings& findings, const Subject& subject, const CaseRunner& runner,
                       const TestLimits& limits, const CauseOptions& options) {
  const fs::path& folder = findings.folder;
  const Manifest manifest = ReadManifest(folder);
  const Fields settings(manifest.settings, (folder / kManifestName).string(),
                        {"billboards", "budget", "domain", "generator"});
  const Domain domain = WithLayers({}, std::array{settings.Table("domain", kDomainKeys)});
  const bool sees = subject.new_driver()->view().has_value();

  RunSummary summary = SummaryOfFindings(findings, subject);
  const OrdinaryRoads ordinary = OrdinaryRoads::Of(folder);
  const bool searched = findings.by_stage.contains(settings.Text("generator", kSearchStage));
  TestEvidence evidence{subject.Label(), findings,
                        ordinary,        domain,
                        summary.checkup, IsFinished(folder, findings.total, searched)};
  if (!evidence.finished)
    summary.untested.emplace_back("The run is unfinished. Repeat its command to go on.");
  if (sees && !NoteBillboards(folder, summary) && settings.Flag("billboards", false))
    evidence.skipped_stages.emplace_back("the billboard stage");
  if (!searched) {
    evidence.skipped_stages.emplace_back("the search of roads");
    summary.untested.emplace_back("No roads were searched.");
  }
  std::ranges::copy(Untested(domain, sees), std::back_inserter(summary.untested));
  summary.crossings = ordinary.crossings;
  summary.judgement = JudgeTest(evidence, limits);
  summary.is_gate = true;
  if (manifest.command == kTestCommand && options.wanted)
    summary.causes =
        FindCauses(findings, ordinary, Habits(ordinary, domain, limits), subject, options);

  Page page{.subject = subject.Label(),
            .ruling = summary.judgement.ruling,
            .verdict = summary.judgement.reason,
            .answers = AnswersOf(summary),
            .figures = Figures(summary),
            .settings = Settings(manifest, subject, domain)};
  for (const std::string& note : summary.notes) page.settings.emplace_back("Attacks", note);
  if (const std::optional<ModelView> view = SampleView(subject, domain)) {
    page.input_png = EncodePng(view->input);
    if (view->decoded) page.decoded_png = EncodePng(*view->decoded);
  }
  WriteFileAtomically(summary.report, RenderPage(page, findings, runner, options.threads));
  return summary;
}

Subject SubjectOfRun(const fs::path& folder, const SubjectName& moved) {
  const StoredSubject stored = StoredSubjectFromJson(
      ReadManifest(folder).subject, (folder / kManifestName).string() + ": subject");
  Subject subject = LoadSubject(stored.NameOr(moved));
  if (subject.sha256 != stored.sha256) {
    throw InputError(
        "{}: the model or its card is not the one that this run tested. Name the original with "
        "--driver",
        subject.name.driver);
  }
  return subject;
}

}  // namespace skidpad
