#pragma once

#include "skidpad/methods/parking/diversity.h"
#include "skidpad/methods/parking/strategy.h"
#include "skidpad/report/kind.h"
#include "skidpad/run/run.h"

namespace skidpad::parking {

inline constexpr std::string_view kSearchCommand = "parking search";
inline constexpr std::size_t kMaxTests = 1'000'000;
inline constexpr std::size_t kKeptTrials = 1000;

// The agent under test, with what is known about it.
struct Testbed {
  Agent agent;
  TrainingLog log;
  Collisions collisions = Collisions::kExact;
};

// `log` is a path, "none", or empty for the one beside the agent if there is one.
Testbed LoadTestbed(const SubjectName& agent, const std::string& log, Collisions collisions);

struct SearchPlan {
  // With the strategy's usual surrogate and effort.
  explicit SearchPlan(const StrategyEntry& entry);

  const StrategyEntry* strategy;
  std::optional<SurrogateOptions> surrogate;
  Effort effort;
  std::size_t tests = 50;  // Each is simulated once.
  std::optional<Budget> budget;
  std::uint64_t seed = 1;
  std::optional<std::uint64_t> surrogate_seed;  // If it is not `seed`.
};

// Throws the InputError that the search would, if the log does not suit it.
void CheckPlan(const SearchPlan& plan, const TrainingLog& log);

// What a search's folder holds.
struct SearchResult {
  struct Learnt {
    SurrogateKind kind;
    SurrogateScores scores;
    std::vector<double> saliency;  // The mean over the tests.
  };

  std::filesystem::path folder;
  Tally total;
  std::vector<std::size_t> failures;  // The numbers of those tests.
  std::vector<std::size_t> new_failures;
  std::size_t logged_failures = 0;
  std::vector<Trial> trials;  // The first kKeptTrials.
  std::optional<Learnt> learnt;
  std::size_t resumed = 0;
};
SearchResult ReadSearch(const std::filesystem::path& folder);

// `surrogate` may hold the plan's surrogate already. If not, it gets it when one is trained.
SearchResult SearchLots(const Testbed& testbed, const SearchPlan& plan, const RunOptions& options,
                        std::shared_ptr<const Surrogate>& surrogate);

bool IsSearchFinished(const std::filesystem::path& folder, const Tally& total);

RunSummary WriteSearchReport(const SearchResult& result, const Agent& agent, int threads);

}  // namespace skidpad::parking
