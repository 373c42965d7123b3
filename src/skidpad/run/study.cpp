#include "skidpad/run/study.h"

#include <sys/file.h>

#include <algorithm>
#include <cstdio>
#include <thread>

#include "skidpad/base/error.h"
#include "skidpad/base/parallel.h"
#include "skidpad/run/folder_checks.h"

namespace skidpad {

namespace {

void LockJournal(std::FILE* journal, int how, const std::filesystem::path& folder) {
  if (journal != nullptr && flock(fileno(journal), how | LOCK_NB) == 0) return;
  const int code = errno;
  if (code == EWOULDBLOCK)
    throw InputError("{}: another skidpad is writing this run", folder.string());
  throw std::system_error(code, std::generic_category(), "cannot lock " + folder.string());
}

}  // namespace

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
  if (study.shared_lock) LockJournal(study.shared_lock.get(), LOCK_EX, study.folder);
  for (int round = 0; round < study.rounds; ++round)
    RunJobs(study.of_round(round), threads, on_progress);
}

std::shared_ptr<std::FILE> ShareRunFolder(const std::filesystem::path& folder,
                                          const Manifest& manifest) {
  CheckFolderSuits(folder, manifest);
  // NFS grants a shared lock only on a file that is open for reading.
  std::shared_ptr<std::FILE> journal(std::fopen((folder / kJournalName).c_str(), "a+e"),
                                     [](std::FILE* file) {
                                       if (file != nullptr) std::fclose(file);
                                     });
  LockJournal(journal.get(), LOCK_SH, folder);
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
