#include "skidpad/methods/assessment/sign_runner.h"
#include "skidpad/workflows/assessment_run.h"
#include "skidpad/workflows/kinds.h"

namespace skidpad {
namespace assessment {
namespace {

Replay ReplaySign(const CaseFile& file, const std::string& where, const SubjectName& moved) {
  ReadSignCase(file.test, where);  // So that an error names the file.
  const Fields stored(file.subject, where + ": subject", {"model", "card", "sha256", "framing"});
  const bool other_model = !moved.driver.empty();
  const std::unique_ptr<Classifier> classifier = LoadClassifier(
      other_model ? moved.driver : stored.Text("model"),
      other_model || !moved.card.empty() ? moved.card.string() : stored.Text("card", ""));
  const SignRunner runner(*classifier);
  Replay replay{.recorded = file.outcome,
                .outcome = runner.Run(file.test),
                .subject_changed = classifier->sha256 != stored.Text("sha256")};
  if (replay.outcome.verdict == Verdict::kFail) {
    const Description description = runner.Describe(file.test, replay.outcome);
    replay.title = fmt::format("{}; {}", description.title, description.detail);
  }
  return replay;
}

RunSummary RewriteAssessment(const std::filesystem::path& folder, const SubjectName& /*moved*/,
                             int /*threads*/) {
  AssessSummary summary = WriteAssessmentReport(folder);
  return {.total = {.simulations = summary.cases, .failures = summary.failures.size()},
          .distinct = std::move(summary.distinct),
          .cases = std::move(summary.failures),
          .notes = std::move(summary.notes),
          .verdict = summary.headline,
          .report = summary.report};
}

}  // namespace
}  // namespace assessment

CaseKind AssessmentKind() {
  using namespace assessment;
  return {kCaseKind, kAssessCommand, ReplaySign, RewriteAssessment};
}

}  // namespace skidpad
