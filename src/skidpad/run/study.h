#pragma once

// A study as jobs that other processes can do. A job leaves its result in the study's folder, and
// the study, run afterwards, resumes from there. So it cannot matter who did which job.

#include <functional>
#include <memory>
#include <vector>

#include "skidpad/run/run_folder.h"

namespace skidpad {

struct StudyJob {
  std::string name;  // What it writes, relative to the study's folder.
  std::function<void(int threads)> run;
};

struct StudyJobs {
  std::filesystem::path folder;
  Json inputs;  // Fingerprints of the files that the study reads.
  int rounds = 1;
  // A round's jobs are independent. Listing them needs the results of all earlier rounds.
  std::function<std::vector<StudyJob>(int round)> of_round;
};

// As OpenRunFolder, for any number of processes at once. While the result lives, OpenRunFolder
// refuses the folder.
[[nodiscard]] std::shared_ptr<void> ShareRunFolder(const std::filesystem::path& folder,
                                                   const Manifest& manifest);

// For a study whose parts can be run at different times: marks an empty folder as the study's, and
// refuses any other that is not marked with this `identity`.
void ClaimStudyFolder(const std::filesystem::path& folder, const Json& identity);

// Does one job on one thread. It may be a second try, and waits for the first to let go of the run.
void RunOneJob(const StudyJobs& study, int round, std::string_view name);

}  // namespace skidpad
