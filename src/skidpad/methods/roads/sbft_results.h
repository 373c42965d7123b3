#pragma once

// The SBFT pipeline's own result files: test.NNNN.json and three CSV files, a folder for each run.

#include "skidpad/methods/roads/score.h"

namespace skidpad {

inline constexpr std::string_view kDescriptionFile = "experiment_description.csv";

// What test.NNNN.json holds, but for its id.
Json SbftTestOf(const RoadTest& road, const RoadDrive& driven, const Domain& domain);
// Counts such a test as the pipeline does. Errors start with `where`.
void ScoreSbftTest(const Json& test, const std::string& where, Rules rules, Scorekeeper& keeper);
// The text of oob_stats.csv.
std::string OobStatsOf(const Repetition& repetition);

class SbftResultsWriter {
 public:
  // `executor` names the subject in the files. The subject must outlive the writer.
  SbftResultsWriter(std::filesystem::path folder, std::string executor, const Subject& subject,
                    Domain domain);

  // Drives the road again, because a journal keeps no samples.
  void Add(const RoadTest& road);
  void Finish(const std::string& generator, const Repetition& repetition) const;

 private:
  std::filesystem::path folder_;
  std::string executor_;
  const Subject& subject_;
  Domain domain_;
  std::array<std::size_t, kVerdictNames.size()> verdicts_{};
  Scorekeeper keeper_{Scorekeeper::kPipelineStretches};
  std::size_t count_ = 0;
  double real_seconds_ = 0;
  double simulated_seconds_ = 0;
};

struct SbftResults {
  std::vector<std::pair<std::string, std::vector<Entrant>>> by_subject;
  std::vector<std::string> skipped;  // Tests that could not be read or analysed.
};

// Every run at or below `folder`. A run's generator is its folder's name without a final number,
// and its subject is the driver and the settings in its experiment_description.csv.
SbftResults ReadSbftResults(const std::filesystem::path& folder, Rules rules, int threads);

}  // namespace skidpad
