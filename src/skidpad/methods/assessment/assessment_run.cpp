#include "skidpad/methods/assessment/assessment_run.h"

#include "skidpad/base/fields.h"
#include "skidpad/base/hash.h"
#include "skidpad/methods/assessment/sign_runner.h"
#include "skidpad/run/run.h"

namespace skidpad::assessment {
namespace {

constexpr Budget kNoLimit{Budget::Unit::kSimulations, 1e12};
constexpr std::size_t kMostSkippedStored = 10'000;

Json SettingsOf(const Plan& plan, std::span<const SignCase> instances,
                const ProcedureOptions& options) {
  std::string hash;
  for (const SignCase& instance : instances)
    hash = Sha256(hash.append(ToText(ToCase(instance).spec)));
  Json functions = Json::object();
  for (const PlannedTask& planned : plan.tasks) {
    if (planned.obstacle.empty()) functions[planned.task.name] = planned.functions;
  }
  Json mask = ToJson(options.mask);
  mask.erase("stops_at_change");
  mask["full_descents"] = options.full_descents;
  return {{"corpus", plan.corpus}, {"photos", instances.size()},
          {"photos_sha256", hash}, {"functions", functions},
          {"crop", options.crop},  {"vary_wrong", options.vary_wrong},
          {"mask", mask}};
}

void WriteCosts(const std::filesystem::path& folder, const Costs& costs) {
  WriteRunFile(folder, "costs.json",
               {{"photos_seconds", costs.photos_s.load()},
                {"synthesis_seconds", costs.synthesis_s.load()},
                {"inference_seconds", costs.inference_s.load()},
                {"queries", costs.queries.load()},
                {"gradients", costs.gradients.load()}});
}

bool WantsGradients(const Plan& plan, const MaskOptions& mask) {
  const auto has_mask = [](const PlannedTask& planned) {
    return std::ranges::any_of(planned.functions, [](const std::string& function) {
      return SignCase{.function = function}.MaskChannel().has_value();
    });
  };
  return mask.descent == MaskOptions::Descent::kGradient &&
         std::ranges::any_of(plan.tasks, has_mask);
}

bool GivesGradients(const Classifier& classifier) {
  const Levels grey(3UL * classifier.framing.width * classifier.framing.height, 0.5F);
  const auto ones = [](std::span<const float> logits) { return std::vector(logits.size(), 1.0F); };
  return !classifier.Read(grey, ones).gradient.empty();
}

}  // namespace

Json SubjectOf(const Classifier& classifier) {
  const Framing& framing = classifier.framing;
  Json subject{{"model", classifier.name},
               {"sha256", classifier.sha256},
               {"framing",
                {{"width", framing.width},
                 {"height", framing.height},
                 {"resize", NameOf(framing.filter, kResizeFilterNames)},
                 {"fit", NameOf(framing.fit, Framing::kFitNames)},
                 {"crop_share", framing.crop_share},
                 {"rounds_margin_down", framing.rounds_margin_down}}}};
  if (!classifier.card.empty()) subject["card"] = classifier.card.string();
  return subject;
}

AssessSummary Assess(const Assessment& assessment, const Corpus& corpus,
                     const Classifier& classifier, const AssessOptions& options) {
  Plan plan = MakePlan(assessment, corpus, classifier.labels, options.functions);
  std::vector<SignCase> instances =
      ListInstances(plan, corpus, classifier.labels, options.procedure.crop, options.seed);
  if (plan.skipped.size() > kMostSkippedStored) {
    plan.notes.push_back(fmt::format("{} more files were skipped than are named.",
                                     plan.skipped.size() - kMostSkippedStored));
    plan.skipped.resize(kMostSkippedStored);
  }
  if (WantsGradients(plan, options.procedure.mask) && !GivesGradients(classifier)) {
    plan.notes.emplace_back(
        "The model gives no gradients, so the colour masks were black-box: they were found from "
        "its answers alone.");
  }
  const Manifest manifest{std::string(kAssessCommand), options.seed,
                          SettingsOf(plan, instances, options.procedure), SubjectOf(classifier)};
  Procedure procedure(plan, std::move(instances), options.procedure);
  const SignRunner runner(classifier);
  const auto on_progress = [&](double share_spent, const Tally& tally) {
    if (options.on_progress)
      options.on_progress(std::max(share_spent, procedure.ShareDone()), tally.simulations,
                          tally.failures);
  };
  Run run(manifest, options.budget.value_or(kNoLimit), runner,
          {options.folder, options.threads, on_progress});
  WriteRunFile(run.folder(), kPlanFile, ToJson(plan));
  run.Stage(std::string(kAssessCommand), procedure);
  if (runner.costs().queries > 0) WriteCosts(run.folder(), runner.costs());
  AssessSummary summary = WriteAssessmentReport(run.folder());
  summary.resumed = run.resumed();
  return summary;
}

}  // namespace skidpad::assessment
