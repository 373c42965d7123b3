#pragma once

// Shares a study's jobs among processes that know only their own number. Each keeps a record under
// "shards" in the study's folder.

#include "skidpad/run/study.h"

namespace skidpad {

inline constexpr int kMaxShards = 100'000;

struct Shard {
  int number = 1;  // From 1 to `count`.
  int count = 1;

  // "2/4". Nothing for any other text.
  static std::optional<Shard> Parse(std::string_view text);
  [[nodiscard]] std::string Text() const;
};

// How a study was asked for: enough for another process to ask again.
struct StudyRequest {
  std::string command;
  Json options;                     // Only those that decide the results.
  std::filesystem::path directory;  // Where its relative paths start.
};

struct ShardProgress {
  std::size_t jobs = 0;  // Done or resumed by this call.
  int rounds_done = 0;
};

// Does the shard's part of each round, until one needs what other shards have yet to finish.
ShardProgress RunShard(const StudyJobs& study, const StudyRequest& request, Shard shard,
                       int threads, const std::function<void(double share_done)>& on_progress);

// The shards of a study, once they agree and each has finished the first round.
class FinishedShards {
 public:
  // Throws an InputError that names every missing, unfinished or mismatched shard.
  explicit FinishedShards(const std::filesystem::path& folder);

  // The same if the study's inputs have changed since, or if a shard's results are not there.
  void CheckAgainst(const StudyJobs& study) const;

  StudyRequest request;
  int rounds_done = 0;  // By all of them.

 private:
  Json inputs_;
  int count_ = 0;
};

}  // namespace skidpad
