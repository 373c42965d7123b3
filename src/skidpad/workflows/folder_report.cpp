#include "skidpad/workflows/folder_report.h"

#include <regex>

#include "skidpad/base/text.h"
#include "skidpad/methods/roads/contest.h"
#include "skidpad/methods/roads/contest_report.h"
#include "skidpad/report/page.h"
#include "skidpad/run/ending.h"
#include "skidpad/workflows/envelope.h"
#include "skidpad/workflows/kinds.h"
#include "skidpad/workflows/regress.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kOverviewNote =
    "This page is made from the folder alone. Repeat its command for every table and picture.";

std::vector<fs::path> Below(const fs::path& folder,
                            const std::function<bool(const fs::path&)>& wanted) {
  std::vector<fs::path> paths;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (*entry.path().lexically_relative(folder).begin() != kShelfName && wanted(entry.path()))
      paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

// A row for each stage of each run in the folder. Runs that differ only in their seed are one.
ResultsTable RunsTable(const fs::path& folder, RunSummary& summary) {
  std::vector<fs::path> runs = Below(folder, IsRunFolder);
  if (IsRunFolder(folder)) runs.push_back(folder);
  const std::regex seed_suffix(R"((-world|-seed|_)\d+$)");
  std::map<std::pair<std::string, std::string>, Tally> tallies;
  for (const fs::path& run : runs) {
    const std::string name =
        std::regex_replace(run.lexically_relative(folder).string(), seed_suffix, "");
    JournalReader journal(run);
    while (const std::optional<JournalEntry> entry = journal.Next()) {
      tallies[{name, entry->stage}].Add(entry->outcome);
      summary.total.Add(entry->outcome);
      if (entry->outcome.IsFailure()) summary.cases.push_back(CasePath(run, *entry).string());
    }
  }
  ResultsTable table{.title = "Runs", .header = {"Folder", "Stage", "Cases", "Failing", "Share"}};
  for (const auto& [key, tally] : tallies) {
    table.rows.push_back({key.first, key.second, std::to_string(tally.simulations),
                          std::to_string(tally.failures), RateText(tally)});
  }
  return table;
}

ResultsTable TrialsTable(const fs::path& folder) {
  ResultsTable table{.title = "Finished trials",
                     .header = {"Selector", "Roads", "Selected", "Seconds"}};
  const auto is_trial = [](const fs::path& path) {
    return path.parent_path().filename() == "trials" && path.extension() == ".json";
  };
  for (const fs::path& path : Below(folder, is_trial)) {
    const std::string name = path.filename().string();
    const Json stored = ReadRunFile(path.parent_path(), name).value();
    const Fields trial(stored, path.string(), {"order", "selected", "seconds"});
    const auto count = [&](std::string_view key) {
      return std::to_string(
          trial.Table(key, {"places", "scores"}).Numbers("places", kAnyNumber).size());
    };
    const std::vector<double> seconds = trial.Numbers("seconds", kAnyNumber);
    table.rows.push_back({name.substr(0, name.rfind('-')), count("order"), count("selected"),
                          Decimal(std::reduce(seconds.begin(), seconds.end()), 3)});
  }
  return table;
}

// For a folder of runs or trials. The report of its own command is fuller, and is never replaced.
RunSummary WriteOverview(const fs::path& folder, const std::string& command) {
  RunSummary summary{.report = folder / "report.html"};
  Page page{.subject = command,
            .notes = {std::string(kOverviewNote)},
            .settings = {{"Command", "skidpad " + command}}};
  for (const ResultsTable& table : {RunsTable(folder, summary), TrialsTable(folder)}) {
    if (!table.rows.empty()) page.tables.push_back(table);
  }
  summary.judgement.reason =
      summary.total.simulations == 0 && !page.tables.empty()
          ? fmt::format("'{}' has finished {}.", command,
                        Counted(page.tables[0].rows.size(), "trial"))
          : fmt::format("'{}' has {} in {}.", command, Counted(summary.total.failures, "failure"),
                        Counted(summary.total.simulations, "case"));
  bool is_cut = false;
  if (command == kEnvelopeCommand &&
      !IsFinished(folder, summary.total, /*reached_last_stage=*/false))
    summary.judgement.reason += " The run is unfinished.";
  if (command == kRegressCommand) {
    is_cut = !IsFinished(folder, summary.total, fs::exists(folder / "summary.md"));
    if (is_cut) summary.judgement.reason += " The run is unfinished.";
    const std::optional<Judgement> stored = StoredJudgement(folder);
    if (stored && (!is_cut || !stored->passed())) summary.judgement = *stored;
    summary.is_gate = is_cut || stored;
  }
  if (summary.is_gate) page.ruling = summary.judgement.ruling;
  page.verdict = summary.judgement.reason;
  if (fs::exists(summary.report) && (!is_cut || summary.judgement.ruling == Ruling::kFail) &&
      ReadFile(summary.report, 1024 * kMegabyte).find(kOverviewNote) == std::string::npos) {
    summary.notes = {"The report of its own command is there, and is kept."};
  } else if (command == kContestCommand && summary.total.simulations > 0) {
    WriteContestReport(folder, ReadContest(folder), Binning::kPooled, page.settings);
  } else {
    WriteFileAtomically(summary.report, RenderPage(page));
  }
  return summary;
}

}  // namespace

RunSummary RewriteReport(const fs::path& folder, const ReportOptions& options) {
  if (const std::optional<Json> study = ReadRunFile(folder, "study.json"))
    return WriteOverview(folder, PlainText(study->value("command", Json("study"))));
  const std::string command = ReadManifest(folder).command;
  const CaseKind* kind = KindOfCommand(command);
  return kind != nullptr ? kind->report(folder, options) : WriteOverview(folder, command);
}

}  // namespace skidpad
