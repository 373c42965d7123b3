#include "skidpad/base/video.h"

#include <algorithm>
#include <reproc++/drain.hpp>
#include <reproc++/run.hpp>

#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/text.h"

namespace skidpad {

std::vector<VideoFrame> UnpackVideo(const std::filesystem::path& video,
                                    const std::filesystem::path& folder, int most_width) {
  namespace fs = std::filesystem;
  OpenFile(video);
  fs::create_directories(folder);
  // Each file is named by its time in microseconds.
  const std::vector<std::string> words{
      fs::exists(SKIDPAD_BUILD_FFMPEG) ? SKIDPAD_BUILD_FFMPEG : "ffmpeg",
      "-nostdin",
      "-v",
      "error",
      "-protocol_whitelist",
      "file",
      "-i",
      "file:" + fs::absolute(video).string(),
      "-map",
      "0:V:0",
      "-vf",
      fmt::format("scale='min({},iw*sar)':'ow/dar':flags=area", most_width),
      "-fps_mode",
      "passthrough",
      "-enc_time_base",
      "1/1000000",
      "-frame_pts",
      "1",
      "-q:v",
      "2",
      "-pix_fmt",
      "yuvj420p",
      "%d.jpg"};
  reproc::options options;
  options.working_directory = folder.c_str();
  options.redirect.err.type = reproc::redirect::pipe;
  std::string complaint;
  const auto [status, error] =
      reproc::run(words, options, reproc::sink::null, reproc::sink::string(complaint));
  if (error)
    throw InputError("{}: reading a video needs ffmpeg: {}", video.string(), error.message());
  if (status != 0) {
    throw InputError("{}: FFmpeg cannot read it as a video: {}", video.string(),
                     Trim(complaint.substr(0, complaint.find('\n'))));
  }
  std::vector<VideoFrame> frames;
  for (const fs::path& path : fs::directory_iterator(folder))
    frames.push_back({path, ParseNumber(path.stem().string()).value_or(0) / 1e6});
  std::ranges::sort(frames, {}, &VideoFrame::time_s);
  return frames;
}

}  // namespace skidpad
