#include "standings.h"

#include "console.h"
#include "skidpad/methods/roads/contest_report.h"

namespace skidpad::app {

Flag BinsFlag() {
  return {"bins", "NAME", "pooled, over the range of all failures, or fixed (pooled)"};
}

Binning ReadBinning(const Arguments& arguments) {
  return arguments.For("bins").Choice<Binning>("bins", kBinningNames, Binning::kPooled);
}

void PrintStandings(std::span<const Standings> subjects, Binning binning,
                    const std::filesystem::path& report, bool json) {
  for (const std::string& problem : ContestProblems(subjects)) PrintNote(problem);
  if (!json) {
    PrintTables(ContestTables(subjects, binning), report);
    return;
  }
  for (const Standings& standings : subjects) {
    for (const Entrant& entrant : standings.entrants) {
      const EntrantMeans means(standings, entrant);
      PrintJson(
          {{"generator", entrant.generator},
           {"driver", standings.subject},
           {"repetitions", entrant.repetitions.size()},
           {"ended_early", entrant.repetitions.size() -
                               std::ranges::count(entrant.repetitions, "", &Repetition::problem)},
           {"tests", means.tests},
           {"simulations", means.simulations},
           {"valid_share", means.valid_share},
           {"failures", means.failures},
           {"excused_failures", means.excused},
           {"left", means.left},
           {"right", means.right},
           {"sparseness", OrNull(means.sparseness)},
           {"shapes", means.shapes},
           {"frontier_pairs", OrNull(means.frontier_pairs)},
           {"frontier_radius_m", OrNull(means.frontier_radius_m)},
           {"frontier_apart_m", OrNull(means.frontier_apart_m)},
           {"bins", NameOf(binning, kBinningNames)},
           {"cells", means.cells},
           {"coverage", means.coverage},
           {"final_score", FinalScore(subjects, entrant.generator)},
           {"report", report.empty() ? Json() : Json(report.string())}});
    }
  }
}

void RequireJudged(std::span<const Standings> subjects) {
  for (const Standings& standings : subjects) {
    for (const Entrant& entrant : standings.entrants) {
      if (EntrantMeans(standings, entrant).simulations > 0) return;
    }
  }
  throw InputError("no road was judged, because no generator gave a valid one");
}

}  // namespace skidpad::app
