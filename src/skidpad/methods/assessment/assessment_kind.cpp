#include "skidpad/methods/assessment/assessment_run.h"
#include "skidpad/methods/assessment/sign_runner.h"
#include "skidpad/methods/assessment/stopping/stop_run.h"
#include "skidpad/report/kind.h"
#include "skidpad/run/ending.h"
#include "skidpad/run/relocation.h"

namespace skidpad::assessment {
namespace {

Case CheckSign(const Case& test, const std::string& where, std::span<const Fields> /*overrides*/) {
  ReadSignCase(test, where);
  return test;
}

template <class Runner>
Rig OpenClassifier(const Json& subject, const std::string& where, const SubjectName& other) {
  const Fields stored(subject, where + ": subject", {"model", "card", "sha256", "framing"});
  const bool other_model = !other.driver.empty();
  const std::shared_ptr<const Classifier> classifier = LoadClassifier(
      other_model ? other.driver : stored.Text("model"),
      other_model || !other.card.empty() ? other.card.string() : stored.Text("card", ""),
      other.network.get());
  return {OwningRunner<Runner>(classifier),
          SubjectOf(*classifier),
          std::filesystem::path(classifier->name).filename().string(),
          {},
          classifier->sha256 != stored.Text("sha256")};
}

RunSummary AsRunSummary(AssessSummary summary) {
  return {.total = {.simulations = summary.cases, .failures = summary.failures.size()},
          .distinct = std::move(summary.distinct),
          .cases = std::move(summary.failures),
          .notes = std::move(summary.notes),
          .judgement = {.reason = summary.headline + "."},
          .report = summary.report};
}

RunSummary RewriteAssessment(const std::filesystem::path& folder,
                             const ReportOptions& /*options*/) {
  return AsRunSummary(WriteAssessmentReport(folder));
}

RunSummary RewriteStopping(const std::filesystem::path& folder, const ReportOptions& options) {
  const Rig rig = OpenClassifier<StopRunner>(Relocated(ReadManifest(folder).subject, folder),
                                             folder.string(), options.moved);
  if (rig.changed)
    throw InputError("{}: is not the model that {} was made with", rig.label, folder.string());
  return AsRunSummary(
      WriteStopReport(folder, dynamic_cast<const StopRunner&>(*rig.runner), options.threads));
}

}  // namespace

CaseKind Kind() {
  return {kCaseKind,
          {kAssessCommand},
          CheckSign,
          RewriteAssessment,
          OpenClassifier<SignRunner>,
          [](const std::filesystem::path& folder, const Tally&) {
            return IsAssessmentFinished(folder);
          }};
}

CaseKind StopKind() {
  return {.name = kStopKind,
          .commands = {kStopCommand},
          .checked =
              [](const Case& test, const std::string& where, std::span<const Fields> overrides) {
                return ToCase(ReadStopCase(test, where, overrides));
              },
          .report = RewriteStopping,
          .open = OpenClassifier<StopRunner>,
          .is_finished =
              [](const std::filesystem::path& folder, const Tally& total) {
                return IsFinished(folder, total, /*reached_last_stage=*/false);
              },
          .has_domain = true};
}

}  // namespace skidpad::assessment
