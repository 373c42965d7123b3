#include "commands.h"
#include "console.h"
#include "skidpad/base/files.h"
#include "skidpad/methods/roads/contest_report.h"
#include "skidpad/methods/roads/sbft_results.h"
#include "standings.h"

namespace skidpad::app {
namespace {

Exit Score(const Arguments& arguments) {
  const Binning binning = ReadBinning(arguments);
  const auto rules = arguments.For("rules").Choice<Rules>("rules", kRulesNames, Rules::kSbft);
  const std::filesystem::path out = arguments.Text("out");
  if (!out.empty()) {
    for (const char* name : {"report.html", "tables"}) CheckFileIsNew(out / name);
  }
  SbftResults results = ReadSbftResults(arguments.Text("results"), rules, arguments.Threads());
  PrintSkipped(results.skipped);
  std::vector<Standings> subjects;
  subjects.reserve(results.by_subject.size());
  for (auto& [subject, entrants] : results.by_subject)
    subjects.emplace_back(subject, std::move(entrants), binning);
  PrintStandings(subjects, binning,
                 out.empty()
                     ? out
                     : WriteContestReport(out, subjects, binning,
                                          {{"Results", arguments.Text("results")},
                                           {"Rules", std::string(NameOf(rules, kRulesNames))}}),
                 arguments.json());
  RequireJudged(subjects);
  return Exit::kDone;
}

}  // namespace

Command RoadsScoreCommand() {
  return {"roads score",
          "Score result folders of the SBFT competition's pipeline",
          {{"results", "DIR", "A folder with runs of test.NNNN.json files, at any depth", true},
           BinsFlag(),
           {"rules", "NAME", "By which the features are cut out (sbft)"},
           {"out", "DIR", "Where to write a report and the tables"},
           ThreadsFlag()},
          Score};
}

}  // namespace skidpad::app
