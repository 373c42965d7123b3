#pragma once

// Recorded frames in the layout of Udacity's simulator. docs/reference/adapting.md describes it.

#include <filesystem>
#include <string>
#include <vector>

#include <optional>
#include "skidpad/sim/camera.h"

namespace skidpad {

inline constexpr std::string_view kDrivingLogName = "driving_log.csv";
inline constexpr double kLoggedSteerRad = -Radians(25);  // A logged 1, which is to the right.
inline constexpr double kLoggedSpeedMps = 0.44704;       // A mile an hour.
inline constexpr double kUnloggedSpeedMps = FromKmh(30);

struct LoggedFrame {
  std::filesystem::path image;  // From the centre camera.
  double steer_rad = 0;
  double speed_mps = 0;
  bool has_speed = false;  // Whether that was logged.
  std::optional<double> time_s;
  std::size_t number = 0;  // It skips where a row or a record was left out.

  [[nodiscard]] Image Load() const;
};

struct DrivingLog {
  std::filesystem::path path;
  std::vector<LoggedFrame> frames;  // Never empty. Each can be loaded, and has this size:
  int width = 0;
  int height = 0;
  std::vector<std::string> skipped;  // Why, for each row that was left out.

  // Why these cannot be the camera's frames. Empty if they can.
  [[nodiscard]] std::string Misfit(const Camera& camera) const;
};

// `path` is the CSV file, its folder, or a Donkeycar tub. Throws an InputError if no row can be
// used.
DrivingLog ReadDrivingLog(const std::filesystem::path& path, int threads);

}  // namespace skidpad
