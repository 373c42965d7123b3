#pragma once

#include "skidpad/methods/assessment/effect.h"
#include "skidpad/methods/assessment/plan.h"
#include "skidpad/methods/assessment/sign_case.h"
#include "skidpad/run/run_folder.h"

namespace skidpad::assessment {

// What one function did to one photo.
struct Trial {
  bool tried = false;
  std::uint8_t failed = 0;  // A bit for each severity. A mask has only the first.
  // The least severity, or a mask's first iteration, that changes the answer. 0 if none does.
  std::uint16_t breaking_point = 0;
};

struct PhotoResult {
  std::string name;
  std::string sample;  // Shared by photos of one sign, and by copies of one file.
  std::string apart;   // Why the untouched photo failed, or empty.
  std::string answer;
  double confidence = 0;
  int planned = 0, done = 0, passed = 0;  // Variants.
  std::vector<Trial> trials;              // As FunctionNames().
  // For the first photos only, the entries that a report shows: the untouched one, each mask's,
  // and each effect's at its breaking point.
  std::vector<JournalEntry> shown;

  [[nodiscard]] bool finished() const { return done == planned; }
  // Whether it has a part in the task's rate.
  [[nodiscard]] bool counts() const { return apart.empty() && planned > 0 && finished(); }
  [[nodiscard]] double rate() const { return 1.0 * passed / planned; }
};

struct TaskResult {
  static constexpr std::size_t kShownPhotos = 60;

  std::vector<PhotoResult> photos;  // By name.

  // Each sample's share of variants on which the agent did the task. Variants of one photo are
  // far from independent, and so are photos of one sign.
  [[nodiscard]] std::vector<double> SampleRates() const;
  // The same for one severity of an effect, or for a mask with severity 1. Nothing if not tried.
  [[nodiscard]] std::optional<double> RateUnder(std::size_t function, int severity) const;
};

struct Results {
  std::vector<TaskResult> tasks;  // As the plan's.
  std::vector<std::string> skipped;
  std::size_t unread = 0;  // Instances whose photo was skipped.
  std::size_t cases = 0;
  std::vector<std::size_t> failures;  // Indices in the journal.
};

Results ReadResults(const std::filesystem::path& folder, const Plan& plan, bool vary_wrong);

}  // namespace skidpad::assessment
