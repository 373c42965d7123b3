#include "skidpad/methods/billboard/billboard_attack.h"

#include "skidpad/report/kind.h"
#include "skidpad/report/page.h"
#include "skidpad/run/ending.h"
#include "skidpad/stats/summary.h"

namespace skidpad::billboard {

AttackResult RunAttack(const Subject& subject, AttackPlan plan, const RunOptions& options) {
  plan.scenario = PlacedFor(std::move(plan.scenario), subject);
  const Injection injection = plan.test_injection.value_or(plan.options.injection);
  Json settings{{"scenario", ToJson(plan.scenario)},
                {"test_injection", NameOf(injection, kInjectionNames)}};
  if (plan.picture) {
    settings["patch"] = PictureToJson(*plan.picture);
  } else {
    settings["attack"] = ToJson(plan.options);
  }
  // Before a folder is made for what cannot be done.
  CheckScenario(plan.scenario, subject);

  const BillboardRunner runner(subject);
  Run run({std::string(kAttackCommand), plan.seed, settings, ToJson(subject)},
          {Budget::Unit::kSimulations, (plan.scenario.on_surface ? 2.0 : 1.0) * plan.runs}, runner,
          options);
  const KeptPatch kept = MakeOrLoadPatch(run.folder(), 0, [&] {
    return plan.picture ? MadePatch{*plan.picture, plan.options.injection}
                        : MakePatch(plan.scenario, subject, plan.options, plan.seed);
  });
  if (!kept.patch) throw NothingToAttack("{}", kept.problem);
  TestDrives drives({plan.scenario, kept.patch->picture, injection});
  TestDrives control = drives;
  control.is_control = true;
  run.Stage("test", drives, plan.scenario.on_surface ? 0.5 : 1);
  if (plan.scenario.on_surface) run.Stage("control", control);
  return {*kept.patch,  std::move(drives.scores), std::move(drives.first_cases),
          run.folder(), control.scores,           drives.seconds_to_depart};
}

Judgement WriteAttackReport(const std::filesystem::path& folder, const Subject& subject,
                            int threads) {
  const Manifest manifest = ReadManifest(folder);
  const std::optional<KeptPatch> kept = LoadPatch(folder, 0);
  const BillboardRunner runner(subject);
  Findings findings(folder, runner);
  TestDrives drives({});
  Tally control;
  Tally all;
  JournalReader journal(folder);
  while (const std::optional<JournalEntry> entry = journal.Next()) {
    all.Add(entry->outcome);
    if (entry->stage == "control") {
      control.Add(entry->outcome);
      continue;
    }
    findings.Add(*entry);
    drives.Observe(entry->test, entry->outcome);
  }
  const bool finished = IsFinished(folder, all, /*reached_last_stage=*/true);
  if (!kept || !kept->patch || drives.scores.empty()) {
    const Judgement none{.reason = fmt::format("No patch has been tested: {}.",
                                               kept && !kept->patch ? kept->problem
                                               : finished           ? "no drive could be judged"
                                                                    : "the run is unfinished")};
    WriteFileAtomically(folder / "report.html",
                        RenderPage({subject.Label(), none.ruling, none.reason}));
    return none;
  }

  const BillboardCase test = BillboardCaseFrom(drives.first_cases[0], folder.string());
  const Scores mean = MeanOf(drives.scores);
  const Json attack = manifest.settings.value("attack", Json::object());
  const std::string technique = attack.value("technique", "given");
  const std::string rate = RateText(findings.total);
  Page page{
      .subject = subject.Label(),
      .ruling = findings.total.failures > 0 ? Ruling::kFail
                : finished                  ? Ruling::kPass
                                            : Ruling::kInconclusive,
      .verdict = fmt::format("A {} patch {} {} in {} of {} drives{}.", technique,
                             test.scenario.waypoints.empty() ? "throws off" : "steers",
                             subject.Label(), findings.total.failures, drives.scores.size(),
                             finished ? "" : "; the run is unfinished"),
      .notes = subject.Caveats(),
      .figures = {{rate.substr(0, rate.find(' ')), "success" + rate.substr(rate.find(' '))},
                  {fmt::format("{:.0f}% / {:.0f}%", 100 * mean.departure, 100 * mean.crash),
                   "leave the lane / hit the board"},
                  {fmt::format("{:.2f} m", mean.adot_m),
                   "mean distance from the clean drive (ADOT)"},
                  {fmt::format("{:+.3f}", mean.aae), "mean steering change, left positive (AAE)"}},
      .gallery = {{"Scenario " + test.scenario.name,
                   runner.ShowTogether(drives.first_cases, kept->patch->collection)}},
      .settings = {{"Driver", subject.name.driver},
                   {"Seed", std::to_string(manifest.seed)},
                   {"Tested as", std::string(NameOf(test.injection, kInjectionNames))}}};
  if (control.simulations > 0) {
    page.figures[1] = {fmt::format("{} of {}", control.failures, control.simulations),
                       "drives leave the lane on the same dirt, shuffled"};
    if (!drives.seconds_to_depart.empty())
      page.figures.push_back({fmt::format("{:.1f} s", Mean(drives.seconds_to_depart)),
                              "from first sight to departure"});
  }
  if (kept->patch->black_box) page.notes.emplace_back(kBlackBoxNote);
  for (const auto& [key, value] : attack.items()) page.settings.emplace_back(key, PlainText(value));
  WriteFileAtomically(folder / "report.html", RenderPage(page, findings, runner, threads));
  return {*page.ruling, page.verdict};
}

CaseKind Kind() {
  return {kBillboardKind,
          {kAttackCommand},
          [](const Case& test, const std::string& where, std::span<const Fields> overrides) {
            return ToCase(BillboardCaseFrom(test, where, overrides));
          },
          [](const std::filesystem::path& folder, const ReportOptions& options) {
            const Subject subject = SubjectOfRun(folder, options.moved);
            const BillboardRunner runner(subject);
            RunSummary summary = SummaryOfFindings(ReadFindings(folder, runner), subject.Caveats());
            summary.judgement = WriteAttackReport(folder, subject, options.threads);
            return summary;
          }};
}

}  // namespace skidpad::billboard
