#pragma once

#include "skidpad/drivers/driving_log.h"

namespace skidpad::rebuilding {

// Frames from `first` up to `end`.
struct Clip {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
};

// The frames of a log or a video, at the size that a world keeps.
struct Footage : DrivingLog {
  std::optional<double> rate_hz;
  std::vector<std::string> notes;

  [[nodiscard]] Image Load(std::size_t frame) const;
  [[nodiscard]] std::string Jpeg(std::size_t frame) const;
  [[nodiscard]] std::optional<double> SecondsAfter(std::size_t frame) const;
  // To the next frame, by the logged speed.
  [[nodiscard]] std::optional<double> StepAfterM(std::size_t frame) const;
  // Notes that it is split after this frame.
  void NoteSplit(std::size_t frame, std::string_view why);
};

struct FootageOptions {
  std::filesystem::path scratch;     // For a video's frames.
  std::optional<int> width, height;  // To keep the frames at.
  std::optional<double> rate_hz;     // For frames without times.
  int threads = 1;
};

Footage OpenFootage(const std::filesystem::path& path, const FootageOptions& options);

// Its runs of frames without a gap, a jump in time or a logged stop.
std::vector<Clip> UnbrokenClips(Footage& footage);

}  // namespace skidpad::rebuilding
