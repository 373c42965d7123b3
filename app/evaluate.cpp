#include "commands.h"
#include "console.h"
#include "selector_flags.h"
#include "service/client.h"
#include "skidpad/base/files.h"
#include "skidpad/base/table.h"
#include "skidpad/methods/selection/drvn_network.h"
#include "skidpad/methods/selection/evaluation_report.h"

namespace skidpad::app {
namespace {

using namespace selection;

std::vector<std::unique_ptr<Tool>> ReadTools(const Arguments& arguments) {
  std::vector<std::unique_ptr<Tool>> tools;
  const std::string given =
      arguments.Text("selector", arguments.Has("url") ? "" : "default,curvature,random");
  for (const std::string& name :
       std::filesystem::exists(given) ? std::vector{given} : SplitCells(given, ',')) {
    if (const SelectorEntry* entry = EntryOrFile(name)) {
      SelectorOptions options = ReadSelectorOptions(arguments);
      options.drvn.cache = MakeFeatureCache();
      tools.push_back(MakeTool(*entry, options));
    } else {
      tools.push_back(MakeTool(name, LoadRanker(name, arguments)));
    }
  }
  if (arguments.Has("url")) {
    tools.push_back(service::Connect(
        arguments.Text("url"), arguments.For("timeout").Number("timeout", {0.01, 1e7}, 3600)));
  }
  if (tools.empty()) arguments.For("selector").Reject("selector", "names no selector");
  return tools;
}

std::vector<RoadRecord> ReadJudgedRoads(const Arguments& arguments) {
  std::vector<RoadRecord> roads = ReadSuite(arguments.Text("roads"), arguments.Text("source"));
  const std::vector<std::string> unusable = Unusable(roads);
  if (unusable.size() == roads.size())
    throw InputError("{}: no road can be used. The first, {}", arguments.Text("roads"),
                     unusable[0]);
  PrintSkipped(unusable);
  std::erase_if(roads,
                [](const RoadRecord& road) { return !road.failed || !Defect(road).empty(); });
  return roads;
}

Exit RunEvaluation(const Arguments& arguments) {
  EvaluationOptions options{.folds = arguments.For("folds").Integer("folds", {2, 1000}, 5),
                            .shuffles = arguments.For("shuffles").Integer("shuffles", {1, 1000}, 1),
                            .seed = arguments.Seed()};
  if (arguments.Has("split")) options.split = arguments.For("split").Number("split", {0, 0.999});
  const std::vector<RoadRecord> roads = ReadJudgedRoads(arguments);
  const std::vector<std::unique_ptr<Tool>> tools = ReadTools(arguments);
  const std::string protocol =
      options.split ? fmt::format("the first {:g}% as the history", 100 * *options.split)
                    : fmt::format("{} folds, {} shuffles, seed {}", options.folds, options.shuffles,
                                  options.seed);
  Manifest manifest{"evaluate",
                    options.seed,
                    {{"protocol", protocol}, {"source", arguments.Text("source")}},
                    {{"roads", std::filesystem::absolute(arguments.Text("roads")).string()},
                     {"sha256", FingerprintOf(roads)}}};
  for (const auto& tool : tools) manifest.settings["selectors"].push_back(tool->Name());
  const std::filesystem::path folder = arguments.Text("out", manifest.DefaultFolder().string());
  const auto lock = OpenRunFolder(folder, manifest);
  options.folder = folder / "trials";

  std::vector<Evaluation> evaluations;
  for (const auto& tool : tools) {
    ProgressBar progress;
    options.on_progress = [&](double share_done) { progress.Update(share_done, tool->Name()); };
    evaluations.push_back(Evaluate(*tool, roads, options));
  }
  Page page = EvaluationPage(evaluations, roads);
  page.settings = {{"Roads", arguments.Text("roads")}, {"Trials", protocol}};
  if (arguments.Has("source")) page.settings.emplace_back("Source", arguments.Text("source"));
  if (std::ranges::count(evaluations, "drvn", &Evaluation::tool) > 0)
    page.settings.emplace_back("DRVN's backbone",
                               arguments.Text("backbone", DrvnOptions().backbone));
  const std::filesystem::path report = folder / "report.html";
  WriteFileAtomically(report, RenderPage(page));
  WriteTableFiles(folder / "tables" / "prioritisation", page.tables[0]);
  WriteTableFiles(folder / "tables" / "selection", page.tables[1]);

  if (!arguments.json()) {
    PrintTables(page.tables, report);
    return Exit::kDone;
  }
  for (const Evaluation& evaluation : evaluations) {
    Json line{{"selector", evaluation.tool},
              {"roads", roads.size()},
              {"trials", evaluation.trials.size()},
              {"report", report.string()}};
    for (const auto& [name, value] : evaluation.metrics) line[name] = OrNull(value);
    PrintJson(line);
  }
  return Exit::kDone;
}

}  // namespace

Command EvaluateCommand() {
  std::vector<Flag> selector = SelectorFlags();
  selector[0].help = "Selectors or saved files, with commas (default,curvature,random)";
  return {
      "evaluate", "Measure selectors on recorded verdicts, as the SDC competition does",
      Join({{{"roads", "ROADS", "Roads with outcomes", true},
             {"url", "TEXT", "HOST:PORT of a tool that speaks the competition's gRPC", false, 'u'},
             {"timeout", "S", "For each call to that tool (3600)"},
             {"folds", "N", "Of the cross-validation (5)"},
             {"shuffles", "N", "How often it is repeated (1)"},
             {"split", "SHARE",
              "Instead, learn from the first roads and test on the rest, as at 0.8 in 2025"},
             {"out", "DIR", "For the report and the tables (under skidpad-runs)"}},
            selector}),
      RunEvaluation};
}

}  // namespace skidpad::app
