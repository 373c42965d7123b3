#include "skidpad/workflows/run_report.h"

#include <algorithm>

#include "skidpad/base/text.h"
#include "skidpad/methods/roads/contest.h"
#include "skidpad/report/page.h"
#include "skidpad/stats/intervals.h"
#include "skidpad/workflows/billboard_attack.h"
#include "skidpad/workflows/harden.h"
#include "skidpad/workflows/kinds.h"
#include "skidpad/workflows/regress.h"
#include "skidpad/workflows/runners.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

std::string VerdictText(const RunSummary& summary, const std::string& label,
                        std::size_t max_failures) {
  if (summary.checkup && !summary.checkup->ok())
    return label + " fails the doctor's check, so it was not tested";
  const std::string drives = Counted(summary.total.simulations, "drive");
  if (summary.total.errors > 0 && summary.distinct.size() <= max_failures) {
    return fmt::format("{} cannot pass: the simulator broke down in {} of {}", label,
                       summary.total.errors, drives);
  }
  if (summary.distinct.empty()) return fmt::format("{} has no failure in {}", label, drives);
  return fmt::format("{} has {} in {}{}", label,
                     Counted(summary.distinct.size(), "distinct failure"), drives,
                     max_failures > 0 ? fmt::format(" ({} allowed)", max_failures) : "");
}

std::vector<Page::Figure> Figures(const RunSummary& summary) {
  if (summary.total.simulations == 0) return {};
  std::vector<Page::Figure> figures{
      {std::to_string(summary.distinct.size()),
       summary.distinct.size() == 1 ? "distinct failure" : "distinct failures"},
      {std::to_string(summary.total.failures),
       fmt::format("failing drives of {}; a search, so not a rate", summary.total.simulations)}};
  if (summary.random.simulations > 0) {
    const std::string rate = RateText(summary.random);
    const std::size_t space = rate.find(' ');
    figures.push_back(
        {rate.substr(0, space),
         fmt::format("of {} random roads fail{}", summary.random.simulations, rate.substr(space))});
  }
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

RunSummary Summarise(const Findings& findings, const Subject& subject, std::size_t max_failures) {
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
  const bool healthy = !summary.checkup || summary.checkup->ok();
  if (const auto boards = findings.by_stage.find(kBillboardStage);
      boards != findings.by_stage.end()) {
    summary.notes.push_back(fmt::format("Billboards took {} of the drives, and {} of those failed.",
                                        boards->second.simulations, boards->second.failures));
    for (std::size_t i = 0; const auto kept = billboard::LoadPatch(folder, i); ++i) {
      if (!kept->patch || !kept->patch->black_box) continue;
      summary.caveats.emplace_back(billboard::kBlackBoxNote);
      break;
    }
  } else if (const auto first = billboard::LoadPatch(folder, 0); first && !first->patch) {
    summary.notes.push_back(fmt::format("No billboard was tested: {}.", first->problem));
  }
  summary.passed = healthy && summary.distinct.size() <= max_failures && summary.total.errors == 0;
  summary.verdict = VerdictText(summary, subject.Label(), max_failures);
  return summary;
}

}  // namespace

std::string RateText(const Tally& tally) {
  const std::size_t judged = tally.simulations - tally.errors;
  const Interval interval = WilsonInterval(tally.failures, judged);
  return fmt::format("{:.1f}% (95% interval {:.1f} to {:.1f}%)",
                     100 * static_cast<double>(tally.failures) /
                         static_cast<double>(std::max<std::size_t>(judged, 1)),
                     100 * interval.low, 100 * interval.high);
}

RunSummary WriteReport(const Findings& findings, const Subject& subject, const CaseRunner& runner,
                       int threads, std::size_t max_failures) {
  const fs::path& folder = findings.folder;
  const Manifest manifest = ReadManifest(folder);
  const Fields settings(manifest.settings, (folder / kManifestName).string(),
                        {"billboards", "budget", "domain", "generator"});
  const Domain domain = WithLayers({}, std::array{settings.Table("domain", kDomainKeys)});

  RunSummary summary = Summarise(findings, subject, max_failures);
  Page page{.subject = subject.Label(),
            .passed = summary.passed,
            .verdict = summary.verdict,
            .figures = Figures(summary),
            .settings = Settings(manifest, subject, domain)};
  page.notes =
      summary.checkup && !summary.checkup->ok() ? summary.checkup->findings : summary.notes;
  page.notes.insert(page.notes.begin(), summary.caveats.begin(), summary.caveats.end());
  if (const std::optional<ModelView> view = SampleView(subject, domain)) {
    page.input_png = EncodePng(view->input);
    if (view->decoded) page.decoded_png = EncodePng(*view->decoded);
  }
  WriteFileAtomically(summary.report, RenderPage(page, findings, runner, threads));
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

RunSummary RewriteReport(const fs::path& folder, const SubjectName& moved, int threads,
                         std::size_t max_failures) {
  if (ReadManifest(folder).command == kContestCommand) {
    throw InputError(
        "{}: this is a contest. Repeat its command to write its report again, or name one run "
        "under 'runs'",
        folder.string());
  }
  if (const std::string command = ReadManifest(folder).command;
      command == kRegressCommand || command == kHardenCommand) {
    throw InputError("{}: this is a run of '{}'. Repeat its command to write its report again",
                     folder.string(), command);
  }
  for (const CaseKind& kind : OtherKinds()) {
    if (kind.run_command == ReadManifest(folder).command)
      return kind.rewrite_report(folder, moved, threads);
  }
  const Subject subject = SubjectOfRun(folder, moved);
  const DrivingRunner runner(subject);
  const Findings findings = ReadFindings(folder, runner);
  if (ReadManifest(folder).command == billboard::kAttackCommand) {
    RunSummary summary = Summarise(findings, subject, max_failures);
    billboard::WriteAttackReport(folder, subject, threads);
    return summary;
  }
  return WriteReport(findings, subject, runner, threads, max_failures);
}

}  // namespace skidpad
