#include "commands.h"
#include "console.h"
#include "skidpad/base/table.h"
#include "skidpad/methods/assessment/assessment_run.h"
#include "skidpad/methods/assessment/settings_lists.h"
#include "skidpad/methods/assessment/stopping/stop_run.h"

namespace skidpad::app {
namespace {

using namespace assessment;

constexpr int kDrawnSigns = 8;
constexpr auto kPhotoKeys =
    std::to_array<std::string_view>({"crop", "vary_wrong", "descent", "mask_rule", "mask_step",
                                     "mask_iterations", "full_descents"});

Assessment ChosenAssessment(const Arguments& arguments) {
  Assessment chosen = ReadAssessment(arguments.Text("assessment"));
  if (arguments.Has("knowledge")) {
    const std::vector<std::string> files = Texts(arguments.For("knowledge"), "knowledge");
    chosen.knowledge.files.assign(files.begin(), files.end());
  }
  chosen.alignment.kind = arguments.For("test").Choice<AlignmentTest::Kind>(
      "test", AlignmentTest::kNames, chosen.alignment.kind);
  std::vector<std::string_view> names(chosen.tasks.size());
  std::ranges::transform(chosen.tasks, names.begin(), &assessment::Task::name);
  std::vector<assessment::Task> tasks;
  for (const std::size_t i : arguments.Choices("tasks", names)) {
    if (std::ranges::count(tasks, names[i], &assessment::Task::name) == 0)
      tasks.push_back(chosen.tasks[i]);
  }
  if (!tasks.empty()) chosen.tasks = tasks;
  return chosen;
}

Corpus ChosenCorpus(const Arguments& arguments) {
  if (arguments.Has("corpus") && arguments.Has("drawn"))
    arguments.For("drawn").Reject("drawn", "signs are drawn only if no corpus is given");
  Corpus corpus = arguments.Has("corpus")
                      ? ReadCorpus(arguments.Text("corpus"))
                      : DrawnCorpus(arguments.For("drawn").Integer("drawn", {1, 1e5}, kDrawnSigns),
                                    arguments.Seed());
  if (arguments.Has("groups")) ReadGroups(arguments.Text("groups"), corpus);
  std::vector<std::string> photos;
  for (const std::string& list : Texts(arguments.For("photos"), "photos"))
    std::ranges::move(SplitCells(list, ','), std::back_inserter(photos));
  if (!photos.empty()) KeepPhotos(photos, corpus);
  return corpus;
}

MaskOptions ChosenMask(const Arguments& arguments) {
  const MaskOptions usual;
  return {arguments.For("mask_iterations")
              .Integer("mask_iterations", MaskOptions::kIterations, usual.iterations),
          arguments.For("mask_step").Number("mask_step", MaskOptions::kStep, usual.step),
          arguments.For("descent").Choice<MaskOptions::Descent>(
              "descent", MaskOptions::kDescentNames, usual.descent),
          arguments.For("mask_rule")
              .Choice<MaskOptions::Rule>("mask_rule", MaskOptions::kRuleNames, usual.rule)};
}

AssessOptions ChosenOptions(const Arguments& arguments) {
  AssessOptions options{
      .procedure = {arguments.Switch("crop"), arguments.Switch("vary_wrong"), ChosenMask(arguments),
                    arguments.For("full_descents")
                        .Integer("full_descents", {0, TaskResult::kShownPhotos},
                                 ProcedureOptions().full_descents)},
      .seed = arguments.Seed(),
      .folder = arguments.Text("out"),
      .threads = arguments.Threads()};
  for (const std::size_t function : arguments.Choices("functions", FunctionNames()))
    options.functions.emplace_back(FunctionNames()[function]);
  if (arguments.Has("budget")) {
    options.budget = Budget::Parse(arguments.Text("budget"));
    if (!options.budget) {
      arguments.For("budget").Reject(
          "budget", "must be a count of cases such as 500, or a time such as 90s, 10m or 3h");
    }
  }
  return options;
}

Json LineOf(const Alignment& row, const AssessSummary& summary) {
  const auto pair = [](Interval range) { return Json{range.low, range.high}; };
  return {{"task", row.task},
          {"decision_maker", row.decision_maker},
          {"rate", OrNull(row.rate)},
          {"interval", row.interval ? pair(*row.interval) : Json()},
          {"verdict", NameOf(row.verdict, Alignment::kVerdictNames)},
          {"reason", row.reason},
          {"p_value", OrNull(row.p_value)},
          {"more_photos", OrNull(row.more_photos)},
          {"photos", row.photos},
          {"samples", row.samples},
          {"wrong_untouched", row.photos_apart},
          {"report", summary.report.string()}};
}

std::vector<Flag> DriveFlags() {
  return Join({{{"deceleration", "MPS2", "With --drive: how hard the car brakes (3)"},
                {"memory", "S", "With --drive: how long the tracker remembers a sign (5)"}},
               DomainFlagsWithout({"rules", "map_size", "risk"})});
}

void RejectUnusedFlags(const Arguments& arguments) {
  const bool drives = arguments.Switch("drive");
  for (const std::string_view key : kPhotoKeys) {
    if (drives && arguments.Has(key)) arguments.For(key).Reject(key, "means nothing with --drive");
  }
  for (const Flag& flag : DriveFlags()) {
    if (!drives && arguments.Has(flag.key))
      arguments.For(flag.key).Reject(flag.key, "needs --drive");
  }
  if (drives && !arguments.Has("model")) throw InputError("--drive needs a detector as --model");
}

// `more` is added to each line of JSON.
void PrintAssessment(const AssessSummary& summary, const Arguments& arguments, const Json& more,
                     const ResultsTable* first = nullptr) {
  PrintResumed(summary.resumed);
  for (const std::string& message : summary.skipped) PrintNote("Skipped " + message);
  if (summary.judged == 0) {
    std::ranges::for_each(summary.notes, PrintNote);
    throw InputError("no photo was assessed. {} says why", summary.report.string());
  }
  if (arguments.json()) {
    for (const std::string& note : summary.notes) PrintNote(note);
    for (const Alignment& row : summary.alignments) {
      Json line = LineOf(row, summary);
      line.update(more);
      PrintJson(line);
    }
    return;
  }
  PrintLine(summary.headline + ".\n");
  if (first != nullptr) PrintLine(ToMarkdown(*first));
  PrintLine(ToMarkdown(summary.table));
  for (const std::string& note : summary.notes) PrintLine(note);
  PrintLine("Report: " + summary.report.string());
}

Exit RunAssess(const Arguments& arguments) {
  RejectUnusedFlags(arguments);
  const nn::DeviceScope device = UseDevice(arguments);
  AssessOptions options = ChosenOptions(arguments);
  const Assessment chosen = ChosenAssessment(arguments);
  const Corpus corpus = ChosenCorpus(arguments);
  const SubjectName model = arguments.Named(arguments.Text("model", kDefaultModel));
  const std::unique_ptr<Classifier> classifier =
      LoadClassifier(model.driver, model.card, model.network.get());
  options.on_progress = [bar = std::make_shared<ProgressBar>()](
                            double share_done, std::size_t cases, std::size_t failures) {
    bar->Update(share_done, fmt::format("{} cases, {} failed", cases, failures));
  };
  // Each takes its own options, so that the bar is gone before anything is printed.
  if (!arguments.Switch("drive")) {
    const AssessSummary summary = Assess(chosen, corpus, *classifier, std::exchange(options, {}));
    PrintAssessment(summary, arguments, Json::object());
    return Exit::kDone;
  }
  Braking braking;
  for (const Fields& layer : arguments.DomainLayers()) braking = ReadBraking(layer, braking);
  StopSummary summary =
      AssessStopping(chosen, corpus, *classifier, ApproachDomain(arguments.DomainLayers()), braking,
                     std::exchange(options, {}));
  if (!arguments.json()) {
    summary.notes.push_back(
        fmt::format("It brakes in {} of drives with no sign, and in {} with a look-alike.",
                    Percent(summary.false_stop_rate, 0), Percent(summary.look_alike_stop_rate, 0)));
  }
  PrintAssessment(summary, arguments,
                  {{"clean_rate", OrNull(summary.clean_rate)},
                   {"false_stop_rate", OrNull(summary.false_stop_rate)},
                   {"look_alike_stop_rate", OrNull(summary.look_alike_stop_rate)},
                   {"still_rate", OrNull(summary.still_rate)}},
                  &summary.effects);
  return Exit::kDone;
}

}  // namespace

std::vector<Command> AssessmentCommands() {
  return {
      {std::string(kAssessCommand),
       "Stress-test a sign classifier or detector, and say which kind of driver it acts like",
       Join(
           {{{"corpus", "CORPUS",
              "A PASCAL VOC folder, a folder with a folder for each class, or a CSV list (drawn "
              "signs)",
              true},
             {"model", "MODEL",
              "A ResNet's name on Hugging Face or its folder, or an ONNX or TorchScript model "
              "(microsoft/resnet-50)"},
             {"card", "FILE", "The model's card, if it is not the .toml file beside the model"},
             {"assessment", "FILE",
              "TOML that adds or changes tasks, decision makers, facts and rules"},
             {"knowledge", "FILE", "ConceptNet's dump or API reply, or plain triples (bundled)"},
             {"tasks", "A,B", "(all)"},
             {"functions", "A,B", "Limits the synthesis functions that the graph may choose (all)"},
             {"test", "NAME", "equivalence, or the paper's t-test (equivalence)"},
             {"crop", "", "Show the model the annotated box, not the whole photo"},
             {"groups", "FILE", "A CSV of photo and group; photos of one sign count as one sample"},
             {"photos", "TEXT", "Only these photos, by name, with commas between (all)"},
             {"drawn", "N", "Without a corpus, how many signs are drawn for each task (8)"},
             {"vary_wrong", "",
              "Also vary photos that are wrong untouched; they stay out of the rate"},
             {"descent", "NAME", "How masks find their way: gradient or differences (gradient)"},
             {"mask_rule", "NAME", "plain steps along the gradient, or normalised ones (plain)"},
             {"mask_step", "S", "(0.1)"},
             {"mask_iterations", "N", "(30)"},
             {"full_descents", "N", "Photos whose masks go on after the answer has changed (10)"},
             {"budget", "BUDGET", "Cases such as 500, or a time such as 90s, 10m or 3h (no limit)"},
             {"out", "DIR",
              "The run folder; an unfinished run there is resumed (under skidpad-runs)"},
             SeedFlag(),
             ThreadsFlag(),
             DeviceFlag(),
             {"drive", "",
              "Drive up to stop signs with a detector, and see whether the car stops"}},
            DriveFlags()}),
       RunAssess}};
}

}  // namespace skidpad::app
