#include "skidpad/run/study.h"

#include <sys/file.h>

#include <algorithm>
#include <cstdio>
#include <thread>

#include "skidpad/base/error.h"
#include "skidpad/base/parallel.h"
#include "skidpad/run/folder_checks.h"

namespace skidpad {

void RunJobs(std::span<const StudyJob> jobs, int threads, const StudyProgress& on_progress) {
  const int threads_a_job = std::max(1, threads / std::max(1, static_cast<int>(jobs.size())));
  ParallelStream(
      jobs.size(), threads, [&](std::size_t i) { return jobs[i].run(threads_a_job); },
      [&](std::size_t i, const StudyJob::Keep& keep) {
        if (keep) keep();
        if (on_progress) on_progress(static_cast<double>(i + 1) / static_cast<double>(jobs.size()));
        return true;
      });
}

void RunStudy(const StudyJobs& study, int threads, const StudyProgress& on_progress) {
  for (int round = 0; round < study.rounds; ++round)
    RunJobs(study.of_round(round), threads, on_progress);
}

std::shared_ptr<void> ShareRunFolder(const std::filesystem::path& folder,
                                     const Manifest& manifest) {
  CheckFolderSuits(folder, manifest);
  const std::filesystem::path path = folder / kJournalName;
  const auto fail = [&] {
    const int code = errno;
    return std::system_error(code, std::generic_category(), "cannot lock " + path.string());
  };
  // NFS grants a shared lock only on a file that is open for reading.
  std::FILE* const opened = std::fopen(path.c_str(), "a+e");
  if (opened == nullptr) throw fail();
  std::shared_ptr<void> journal(opened, [](std::FILE* file) { std::fclose(file); });
  if (flock(fileno(opened), LOCK_SH | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw fail();
    throw InputError("{}: another skidpad is writing this run", folder.string());
  }
  if (!std::filesystem::exists(folder / kManifestName)) WriteManifest(folder, manifest);
  return journal;
}

void ClaimStudyFolder(const std::filesystem::path& folder, const Json& identity) {
  constexpr std::string_view kStudyFile = "study.json";
  CheckFolderIsWritable(folder);
  // In this order, because another shard may start the study at any moment.
  const bool is_empty =
      std::ranges::all_of(std::filesystem::directory_iterator(folder), IsUnfinishedWrite);
  const std::optional<Json> stored = ReadRunFile(folder, kStudyFile);
  const std::string difference =
      stored ? FirstDifference(WithoutPlaces(*stored), WithoutPlaces(identity)) : "";
  if (stored ? !difference.empty() : !is_empty) {
    throw InputError("{}: holds {}. It is left as it is; choose another --out", folder.string(),
                     stored ? "another study, where " + difference : "files that are not a study");
  }
  if (!stored) WriteRunFile(folder, kStudyFile, identity);
}

void RunOneJob(const StudyJobs& study, int round, std::string_view name) {
  const std::vector<StudyJob> jobs = study.of_round(round);
  const auto job = std::ranges::find(jobs, name, &StudyJob::name);
  if (job == jobs.end()) throw InputError("'{}' is no job of this study", name);
  const std::filesystem::path journal = study.folder / name / kJournalName;
  std::error_code ignored;
  for (int waited_s = 0; waited_s < 60 && std::filesystem::exists(journal, ignored); ++waited_s) {
    if (WritableFile(journal).TryLock()) break;
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  job->run(1);
}

}  // namespace skidpad
