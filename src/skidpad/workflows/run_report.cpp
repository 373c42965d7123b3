#include "skidpad/workflows/run_report.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "skidpad/base/text.h"
#include "skidpad/methods/billboard/patch_source.h"
#include "skidpad/methods/roads/contest.h"
#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/report/kind.h"
#include "skidpad/report/page.h"
#include "skidpad/run/ending.h"
#include "skidpad/sim/recorded/recording.h"
#include "skidpad/workflows/driving_runner.h"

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
    figures.push_back({std::to_string(summary.total.errors), "not judged"});
  return figures;
}

std::vector<std::pair<std::string, std::string>> Settings(const Manifest& manifest,
                                                          const Subject& subject,
                                                          const Domain& domain) {
  std::vector<std::string> conditions;
  for (const Condition& condition : AllConditions()) {
    const auto [low, high] = domain.Range(condition);
    if (!condition.Affects(subject.sees()) ||
        (!condition.is_weather && low == condition.harmless && high == low))
      continue;
    conditions.push_back(fmt::format("{} {}{}", condition.name,
                                     low == high ? "" : fmt::format("{:g} to ", low),
                                     condition.Amount(high)));
  }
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
          {"World", domain.world->recording
                        ? fmt::format("{} ({:.16})", PlainText(domain.world->stored->at("folder")),
                                      PlainText(domain.world->stored->at("sha256")))
                        : "drawn"},
          {"Bends", fmt::format("radius of {:.1f} m or more, on a {} m map", domain.min_radius_m,
                                domain.map_size_m)},
          {"Conditions", fmt::to_string(fmt::join(conditions, ", "))},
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
    summary.notes.push_back(fmt::format(
        "Billboards and dirt on the road took {} of the drives, and {} of those failed.",
        boards.simulations, boards.failures));
    if (black_box) summary.caveats.emplace_back(billboard::kBlackBoxNote);
    return true;
  }
  summary.untested.push_back(problem ? fmt::format("No billboard was tested: {}.", *problem)
                                     : "No billboard was tested.");
  return problem && *problem != billboard::kNoTimeForAPatch;
}

void NoteRecordedRoad(const Domain& domain, RunSummary& summary) {
  const Tally driven = summary.OfStage(kRecordedStage);
  const std::size_t all = domain.world->recording()->stretches.size();
  summary.notes.push_back(
      fmt::format("On the recorded road it keeps its lane on {} of {} stretches. Its other drives "
                  "are on new roads in that look.",
                  driven.judged() - driven.failures, driven.simulations));
  if (driven.errors > 0) {
    summary.untested.push_back(
        fmt::format("{} of the recorded stretches could not be judged: it strays too far from the "
                    "recorded path.",
                    driven.errors));
  }
  if (driven.simulations < all)
    summary.untested.push_back(fmt::format("{} of the {} recorded stretches were not driven.",
                                           all - driven.simulations, all));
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

RunSummary WriteReport(const Findings& findings, const Subject& subject, const CaseRunner& runner,
                       const TestLimits& limits, const CauseOptions& options) {
  const fs::path& folder = findings.folder;
  const Manifest manifest = ReadManifest(folder);
  const Fields settings(manifest.settings, (folder / kManifestName).string(),
                        {"billboards", "budget", "domain", "generator"});
  const Domain domain = StoredDomain(settings);
  const bool sees = subject.sees();

  RunSummary summary = SummaryOfFindings(findings, subject.Caveats());
  const OrdinaryRoads ordinary = OrdinaryRoads::Of(folder);
  const bool searched = findings.by_stage.contains(settings.Text("generator", kSearchStage));
  TestEvidence evidence{subject.Label(), findings,
                        ordinary,        domain,
                        summary.checkup, IsFinished(folder, findings.total, searched)};
  if (!evidence.finished)
    summary.untested.emplace_back("The run is unfinished. Repeat its command to go on.");
  if (sees && !NoteBillboards(folder, summary) && settings.Flag("billboards", false))
    evidence.skipped_stages.emplace_back("the billboard stage");
  if (domain.world->recording && manifest.command == kTestCommand)
    NoteRecordedRoad(domain, summary);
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
  for (const std::string& note : summary.notes) page.settings.emplace_back("Drives", note);
  if (const std::optional<ModelView> view = SampleView(subject, domain)) {
    page.input_png = EncodePng(view->input);
    if (view->decoded) page.decoded_png = EncodePng(*view->decoded);
  }
  WriteFileAtomically(summary.report, RenderPage(page, findings, runner, options.threads));
  return summary;
}

CaseKind RoadKind() {
  return {kRoadKind,
          {kTestCommand, kRoadSearchCommand},
          [](const Case& test, const std::string& where, std::span<const Fields> overrides) {
            return ToCase(RoadCaseFrom(test, where, overrides));
          },
          [](const fs::path& folder, const ReportOptions& options) {
            const Subject subject = SubjectOfRun(folder, options.moved);
            const DrivingRunner runner(subject);
            return WriteReport(ReadFindings(folder, runner), subject, runner, options.limits,
                               {.threads = options.threads});
          }};
}

}  // namespace skidpad
