#pragma once

#include "skidpad/drivers/subject.h"
#include "skidpad/run/case.h"

namespace skidpad {

struct Replay {
  Outcome recorded;
  Outcome outcome;
  std::string title;             // What went wrong, for a failure.
  bool subject_changed = false;  // The model or card is not the one that was recorded.
  std::vector<std::string> caveats;

  // The same verdict and the same drive, to the last bit.
  [[nodiscard]] bool matches() const { return outcome.Repeats(recorded); }
};

// Runs a case file again, with its stored subject and settings unless they are overridden.
Replay ReplayCase(const std::filesystem::path& path, const SubjectName& other,
                  std::span<const Fields> overrides);

struct ShrinkResult {
  Replay original;
  Shrinkage shrinkage;
  std::filesystem::path file;
};
Json ToJson(const ShrinkResult& result);

// Replays the case and, if it fails, writes its simplest form to the new file `out`.
ShrinkResult ShrinkCase(const std::filesystem::path& path, const SubjectName& other,
                        std::span<const Fields> overrides, const std::filesystem::path& out);

}  // namespace skidpad
