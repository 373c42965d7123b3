#pragma once

#include <filesystem>
#include <functional>

#include "skidpad/drivers/domain.h"

namespace skidpad {

struct CollectionOptions {
  std::filesystem::path out;  // A new or empty folder.
  View view;
  double rate_hz = kDefaultRateHz;
  std::size_t frames = 20'000;
  int every = 5;  // Steps of a drive for each frame that is kept.
  bool side_cameras = true;
  std::uint64_t seed = 1;
  int threads = 1;
  std::function<void(double share_done)> on_progress;
};

// Writes a driving log. The car wanders in its lane, and each label is what a careful driver would
// do from there. Returns the number of drives.
std::size_t CollectFrames(const Domain& domain, const CollectionOptions& options);

}  // namespace skidpad
