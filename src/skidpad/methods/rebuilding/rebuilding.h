#pragma once

#include <filesystem>
#include <functional>
#include <set>

#include "skidpad/base/fields.h"
#include "skidpad/road/lane.h"
#include "skidpad/sim/camera.h"

namespace skidpad::rebuilding {

struct RebuildOptions {
  std::filesystem::path recording;  // A driving log, a Donkeycar tub or a video.
  std::filesystem::path out;
  std::span<const Fields> stated;  // Any keys of [camera], and `lane_width`.
  int threads = 1;
  std::function<void(double share_done, std::string_view stage)> on_progress;
};

struct RebuiltWorld {
  std::filesystem::path folder;
  Camera camera;
  std::optional<double> rate_hz;
  std::set<std::string> assumed;  // Keys of the camera that were neither given nor to be seen.
  RoadLayout layout;
  double length_m = 0;  // A lap counts once.
  double recorded_m = 0;
  double min_radius_m = 0;
  double trusted_m = 0;
  std::size_t parts = 0;
  std::size_t stretches = 0;
  std::vector<std::string> notes;
  std::vector<std::string> splits;  // Where, and why.
  std::vector<std::string> skipped;

  [[nodiscard]] std::filesystem::path report() const { return folder / "report.html"; }
};

// Throws an InputError for a recording that cannot be used, and then leaves no world.
RebuiltWorld RebuildWorld(const RebuildOptions& options);

// As `world --json` prints it.
Json ToJson(const RebuiltWorld& world);

}  // namespace skidpad::rebuilding
