#pragma once

#include <filesystem>
#include <vector>

namespace skidpad {

struct VideoFrame {
  std::filesystem::path jpeg;
  double time_s = 0;
};

// Has FFmpeg write each frame into `folder`, upright, with square pixels, and at most `most_width`
// wide. Throws an InputError if the file is no video, or is damaged.
std::vector<VideoFrame> UnpackVideo(const std::filesystem::path& video,
                                    const std::filesystem::path& folder, int most_width);

}  // namespace skidpad
