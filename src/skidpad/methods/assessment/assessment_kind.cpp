#include "skidpad/methods/assessment/assessment_run.h"
#include "skidpad/methods/assessment/sign_runner.h"
#include "skidpad/report/kind.h"

namespace skidpad::assessment {
namespace {

Case CheckSign(const Case& test, const std::string& where, std::span<const Fields> /*overrides*/) {
  ReadSignCase(test, where);
  return test;
}

Rig OpenClassifier(const Json& subject, const std::string& where, const SubjectName& other) {
  const Fields stored(subject, where + ": subject", {"model", "card", "sha256", "framing"});
  const bool other_model = !other.driver.empty();
  const std::shared_ptr<const Classifier> classifier = LoadClassifier(
      other_model ? other.driver : stored.Text("model"),
      other_model || !other.card.empty() ? other.card.string() : stored.Text("card", ""),
      other.network.get());
  return {OwningRunner<SignRunner>(classifier),
          SubjectOf(*classifier),
          std::filesystem::path(classifier->name).filename().string(),
          {},
          classifier->sha256 != stored.Text("sha256")};
}

RunSummary RewriteAssessment(const std::filesystem::path& folder,
                             const ReportOptions& /*options*/) {
  AssessSummary summary = WriteAssessmentReport(folder);
  return {.total = {.simulations = summary.cases, .failures = summary.failures.size()},
          .distinct = std::move(summary.distinct),
          .cases = std::move(summary.failures),
          .notes = std::move(summary.notes),
          .judgement = {.reason = summary.headline + "."},
          .report = summary.report};
}

}  // namespace

CaseKind Kind() {
  return {kCaseKind,
          {kAssessCommand},
          CheckSign,
          RewriteAssessment,
          nullptr,
          OpenClassifier,
          [](const std::filesystem::path& folder, const Tally&) {
            return IsAssessmentFinished(folder);
          }};
}

}  // namespace skidpad::assessment
