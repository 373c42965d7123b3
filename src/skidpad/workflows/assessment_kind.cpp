#include "skidpad/methods/assessment/sign_runner.h"
#include "skidpad/workflows/assessment_run.h"
#include "skidpad/workflows/kinds.h"

namespace skidpad {
namespace assessment {
namespace {

void CheckSign(const Case& test, const std::string& where) { ReadSignCase(test, where); }

Rig OpenClassifier(const Json& subject, const std::string& where, const SubjectName& other) {
  const Fields stored(subject, where + ": subject", {"model", "card", "sha256", "framing"});
  const bool other_model = !other.driver.empty();
  const std::shared_ptr<const Classifier> classifier = LoadClassifier(
      other_model ? other.driver : stored.Text("model"),
      other_model || !other.card.empty() ? other.card.string() : stored.Text("card", ""));
  return {OwningRunner<SignRunner>(classifier),
          SubjectOf(*classifier),
          std::filesystem::path(classifier->name).filename().string(),
          {},
          classifier->sha256 != stored.Text("sha256")};
}

RunSummary RewriteAssessment(const std::filesystem::path& folder, const SubjectName& /*moved*/,
                             int /*threads*/) {
  AssessSummary summary = WriteAssessmentReport(folder);
  return {.total = {.simulations = summary.cases, .failures = summary.failures.size()},
          .distinct = std::move(summary.distinct),
          .cases = std::move(summary.failures),
          .notes = std::move(summary.notes),
          .judgement = {.reason = summary.headline + "."},
          .report = summary.report};
}

}  // namespace
}  // namespace assessment

CaseKind AssessmentKind() {
  using namespace assessment;
  return {kCaseKind,
          kAssessCommand,
          CheckSign,
          OpenClassifier,
          RewriteAssessment,
          [](const std::filesystem::path& folder, const Tally&) {
            return IsAssessmentFinished(folder);
          }};
}

}  // namespace skidpad
