#pragma once

// Roads that were driven in another simulator, with what happened there.

#include <filesystem>
#include <memory>
#include <optional>

#include "skidpad/drivers/domain.h"

namespace skidpad {

// A moment of a drive, relative to the road.
struct PathPoint {
  double along_m = 0;
  double left_m = 0;  // Of the body's axis, from the centre line.
  std::optional<double> speed_mps;
};

struct RecordedDrive {
  std::shared_ptr<const Road> road;
  bool failed = false;
  std::vector<PathPoint> path;  // Empty if only the verdict is known.
};

// Recordings that share one set-up.
struct RecordingSet {
  std::string name;
  Domain domain;
  double weight = 1;  // In a fit. At 0 the set is only measured.
  std::vector<RecordedDrive> recordings;
  std::vector<std::string> skipped;  // Why some entries are not among them.
};

struct RecordingFiles {
  std::filesystem::path roads;
  std::filesystem::path drives;  // May be empty.
  std::string source;            // If not empty, only the roads with this `source`.
};

// Roads need not be valid. Throws an InputError if none has a verdict.
RecordingSet ReadRecordings(const RecordingFiles& files, const Domain& domain);

// A TOML file of [[recordings]]. Its paths start at `data_folder` or, if that is empty, beside it.
std::vector<RecordingSet> ReadRecordingList(const std::filesystem::path& path,
                                            const std::filesystem::path& data_folder,
                                            const Domain& defaults);

}  // namespace skidpad
