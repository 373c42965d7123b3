#pragma once

// A study is jobs, which any process can do. A job leaves its result in the study's folder, and
// resumes from there when it is run again. So it cannot matter who did which job.

#include <functional>
#include <memory>
#include <vector>

#include <cstdio>
#include "skidpad/run/run_folder.h"

namespace skidpad {

struct StudyJob {
  using Keep = std::function<void()>;  // Adds the job's result to the study's. It may be empty.
  std::string name;                    // What it writes, relative to the study's folder.
  std::function<Keep(int threads)> run;
};

struct StudyJobs {
  std::filesystem::path folder;
  Json inputs;  // Fingerprints of the files that the study reads.
  int rounds = 1;
  // A round's jobs are independent. Listing them needs the results of all earlier rounds.
  std::function<std::vector<StudyJob>(int round)> of_round;
  std::shared_ptr<std::FILE> shared_lock;  // From ShareRunFolder, if the folder is a run.
};

using StudyProgress = std::function<void(double share_done)>;
// Does them side by side, and keeps their results in order.
void RunJobs(std::span<const StudyJob> jobs, int threads, const StudyProgress& on_progress);
// All its rounds, in this process alone.
void RunStudy(const StudyJobs& study, int threads, const StudyProgress& on_progress = {});

// As OpenRunFolder, for any number of processes at once. While the result lives, OpenRunFolder
// refuses the folder.
[[nodiscard]] std::shared_ptr<std::FILE> ShareRunFolder(const std::filesystem::path& folder,
                                                        const Manifest& manifest);

// For a study whose parts can be run at different times: marks an empty folder as the study's, and
// refuses any other that is not marked with this `identity`.
void ClaimStudyFolder(const std::filesystem::path& folder, const Json& identity);

// Does one job on one thread. It may be a second try, and waits for the first to let go of the run.
void RunOneJob(const StudyJobs& study, int round, std::string_view name);

}  // namespace skidpad
