#include <fmt/ranges.h>

#include <bit>

#include "skidpad/base/error.h"
#include "skidpad/base/fields.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/assessment_parts.h"
#include "skidpad/methods/assessment/assessment_run.h"
#include "skidpad/methods/assessment/sign_runner.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostRowsOnThePage = 200;

Framing ReadFraming(const Fields& subject) {
  const Fields fields = subject.Table(
      "framing", {"width", "height", "resize", "fit", "crop_share", "rounds_margin_down"});
  return {fields.Integer("width", {1, 2048}),
          fields.Integer("height", {1, 2048}),
          fields.Choice<ResizeFilter>("resize", kResizeFilterNames),
          fields.Choice<Framing::Fit>("fit", Framing::kFitNames),
          fields.Number("crop_share", {0.1, 1}),
          fields.Flag("rounds_margin_down")};
}

std::string Headline(const std::string& model, const Plan& plan,
                     std::span<const Alignment> alignments) {
  std::vector<std::string> parts;
  const std::size_t makers = plan.decision_makers.size();
  for (std::size_t i = 0; i < plan.tasks.size(); ++i) {
    const std::span<const Alignment> of_task = alignments.subspan(i * makers, makers);
    const auto rated =
        std::ranges::find_if(of_task, [](const auto& one) { return one.rate.has_value(); });
    if (rated == of_task.end()) continue;
    parts.push_back(
        fmt::format("{} {}, {}", rated->task, Percent(rated->rate, 0), Likeness(of_task)));
  }
  if (parts.empty()) return model + ": no task could be assessed";
  return fmt::format("{}: {}", model, fmt::join(parts, "; "));
}

struct Counts {
  std::size_t seen = 0, rated = 0, apart = 0, out_of_view = 0, unfinished = 0;
};

Counts CountPhotos(const Results& results) {
  Counts counts;
  for (const TaskResult& task : results.tasks) {
    for (const PhotoResult& photo : task.photos) {
      ++counts.seen;
      counts.rated += photo.counts() ? 1 : 0;
      counts.apart += photo.apart.empty() ? 0 : 1;
      counts.out_of_view += photo.apart == kOutOfView ? 1 : 0;
      counts.unfinished += photo.finished() ? 0 : 1;
    }
  }
  return counts;
}

bool EndedEarly(const Results& results, std::size_t photos) {
  const Counts counts = CountPhotos(results);
  return counts.unfinished > 0 || counts.seen + results.unread < photos;
}

std::vector<std::string> Notes(const Assessed& run, const Fields& settings) {
  std::vector<std::string> notes;
  for (const PlannedTask& planned : run.plan.tasks) {
    if (planned.obstacle.empty() && planned.uses_stand_in) {
      notes.push_back(fmt::format("The model has no class for '{}', so '{}' stands in for it.",
                                  planned.task.object, fmt::join(planned.classes, "' or '")));
    }
  }
  const Counts counts = CountPhotos(run.results);
  if (counts.apart > 0) {
    notes.push_back(
        fmt::format("In no rate: {} of {} that the model gets wrong untouched{}.{}", counts.apart,
                    Counted(counts.seen, "photo"),
                    counts.out_of_view > 0
                        ? fmt::format(" ({} with the object out of its view)", counts.out_of_view)
                        : "",
                    settings.Flag("crop") ? "" : " With boxes, --crop shows it the object alone."));
  }
  if (EndedEarly(run.results, settings.Unsigned("photos"))) {
    notes.push_back(fmt::format("The run ended early and is unfinished, with {} of {} done.",
                                counts.seen - counts.unfinished,
                                Counted(settings.Unsigned("photos"), "photo")));
  }
  notes.insert(notes.end(), run.plan.notes.begin(), run.plan.notes.end());
  return notes;
}

std::vector<RunSummary::Distinct> FailuresByFunction(const Assessed& run) {
  std::vector<RunSummary::Distinct> distinct;
  for (std::size_t i = 0; i < run.plan.tasks.size(); ++i) {
    for (std::size_t function = 0; function < FunctionNames().size(); ++function) {
      std::size_t count = 0;
      for (const PhotoResult& photo : run.results.tasks[i].photos) {
        if (photo.apart.empty() && photo.done > 0)
          count += std::popcount(photo.trials[function].failed);
      }
      if (count == 0) continue;
      const Json key{{"task", run.plan.tasks[i].task.name},
                     {"function", FunctionNames()[function]}};
      distinct.push_back({key, TitleOf(key), count});
    }
  }
  std::ranges::stable_sort(distinct, std::greater(), &RunSummary::Distinct::count);
  return distinct;
}

ResultsTable SkippedTable(const std::vector<std::string>& skipped) {
  ResultsTable table{"Skipped", "These could not be used. All others were.", {"File and fault"}};
  for (const std::string& message : skipped) table.rows.push_back({message});
  return table;
}

// The whole table goes to files of its own, and its start on the page.
void AddTable(ResultsTable table, const fs::path& stem, std::vector<ResultsTable>& tables) {
  if (table.rows.empty()) return;
  WriteTableFiles(stem, table);
  if (table.rows.size() > kMostRowsOnThePage) {
    table.note += fmt::format(" The first {} of {} rows; tables/{}.csv has them all.",
                              kMostRowsOnThePage, table.rows.size(), stem.filename().string());
    table.rows.resize(kMostRowsOnThePage);
  }
  tables.push_back(std::move(table));
}

Page MakePage(const Assessed& run, const AssessSummary& summary) {
  const Counts counts = CountPhotos(run.results);
  Page page{.verdict = summary.headline,
            .notes = summary.notes,
            .figures = {{std::to_string(counts.rated), "photos in the rates"},
                        {std::to_string(counts.apart), "wrong untouched"},
                        {std::to_string(summary.cases), "cases"},
                        {std::to_string(summary.failures.size()), "changed answers"},
                        {std::to_string(summary.skipped.size()), "files skipped"}}};
  const fs::path tables = run.folder / "tables";
  AddTable(summary.table, tables / "alignment", page.tables);
  AddTable(MaskTable(run), tables / "masks", page.tables);
  AddTable(FactTable(run.plan), tables / "facts", page.tables);
  AddTable(UnusedFactTable(run.plan), tables / "unused-facts", page.tables);
  page.sections = {MissSection(run), DescentSection(run), StripSection(run)};
  std::erase_if(page.sections, [](const Page::Section& section) {
    return section.panels.empty() && section.strips.empty();
  });
  AddTable(EffectTable(run), tables / "effects", page.detail_tables);
  AddTable(BreakingTable(run), tables / "breaking-points", page.detail_tables);
  AddTable(ApartTable(run), tables / "wrong-untouched", page.detail_tables);
  AddTable(SkippedTable(summary.skipped), tables / "skipped", page.detail_tables);
  return page;
}

void DescribeSetUp(const Assessed& run, const Manifest& manifest, const Fields& settings,
                   Page& page) {
  const Fields mask =
      settings.Table("mask", {"iterations", "step", "descent", "rule", "full_descents"});
  page.settings = {
      {"Model", manifest.subject.value("model", "")},
      {"Input", fmt::format("{}x{}, {}", run.framing.width, run.framing.height,
                            settings.Flag("crop") ? "cropped to the box" : "the whole photo")},
      {"Corpus", run.plan.corpus},
      {"Masks",
       fmt::format("{} {} steps of {}, by {}", mask.Unsigned("iterations"), mask.Text("rule"),
                   mask.Number("step", kAnyNumber), mask.Text("descent"))},
      {"Seed", std::to_string(manifest.seed)}};
  for (const PlannedTask& planned : run.plan.tasks) {
    const Task& task = planned.task;
    page.settings.emplace_back("Task " + task.name,
                               task.object + (task.action.empty() ? "" : ": ") + task.action);
  }
}

}  // namespace

bool IsAssessmentFinished(const fs::path& folder) {
  const Json settings = ReadManifest(folder).settings;
  const std::optional<Json> plan = ReadRunFile(folder, kPlanFile);
  if (!plan) return true;  // Nothing tells otherwise.
  return !EndedEarly(ReadResults(folder, PlanFromJson(*plan, (folder / kPlanFile).string()),
                                 settings.value("vary_wrong", false)),
                     settings.value("photos", 0UL));
}

AssessSummary WriteAssessmentReport(const fs::path& folder) {
  const Manifest manifest = ReadManifest(folder);
  const std::string where = (folder / kManifestName).string();
  const Fields subject(manifest.subject, where, {"model", "card", "sha256", "framing"});
  const Fields settings(
      manifest.settings, where,
      {"budget", "corpus", "photos", "photos_sha256", "functions", "crop", "vary_wrong", "mask"});
  const std::optional<Json> plan = ReadRunFile(folder, kPlanFile);
  if (!plan)
    throw InputError("{}: has no {}; run the assessment again", folder.string(), kPlanFile);
  Assessed run{folder, ReadFraming(subject), PlanFromJson(*plan, (folder / kPlanFile).string())};
  run.results = ReadResults(folder, run.plan, settings.Flag("vary_wrong"));

  const fs::path model = subject.Text("model");
  const std::string label = (model.is_absolute() ? model.filename() : model).string();
  AssessSummary summary{.alignments = Align(run.plan, run.results),
                        .notes = Notes(run, settings),
                        .skipped = run.results.skipped,
                        .cases = run.results.cases,
                        .judged = CountPhotos(run.results).rated + CountPhotos(run.results).apart,
                        .distinct = FailuresByFunction(run),
                        .report = folder / "report.html"};
  summary.table = AlignmentTable(run.plan, summary.alignments, "the model still names the object");
  summary.headline = Headline(label, run.plan, summary.alignments);
  for (const std::size_t index : run.results.failures)
    summary.failures.push_back(CasePath(folder, {.index = index}).string());
  Page page = MakePage(run, summary);
  page.subject = label;
  DescribeSetUp(run, manifest, settings, page);
  WriteFileAtomically(summary.report, RenderPage(page));
  return summary;
}

}  // namespace skidpad::assessment
