#include "skidpad/methods/rebuilding/footage.h"

#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/photo_files.h"
#include "skidpad/base/resize.h"
#include "skidpad/base/text.h"
#include "skidpad/base/video.h"
#include "skidpad/stats/summary.h"

namespace skidpad::rebuilding {
namespace {

namespace fs = std::filesystem;

constexpr int kUsualMostWidth = 640;

bool IsLog(const fs::path& path) {
  const std::string ending = Lowercase(path.extension().string());
  std::error_code ignored;
  return fs::is_directory(path, ignored) || ending == ".csv" || ending == ".tsv" ||
         ending == ".txt";
}

DrivingLog LogOfVideo(const fs::path& path, const FootageOptions& options) {
  DrivingLog log{path};
  for (const auto& [jpeg, time_s] : UnpackVideo(
           path, options.scratch,
           options.width.value_or(options.height ? kMaxCameraPixelsASide : kUsualMostWidth)))
    log.frames.push_back({.image = jpeg, .time_s = time_s, .number = log.frames.size()});
  if (log.frames.empty()) throw InputError("{}: the video has no frame", path.string());
  const Image first = log.frames[0].Load();
  log.width = first.width;
  log.height = first.height;
  return log;
}

std::optional<double> UsualSeconds(const Footage& footage) {
  std::vector<double> seconds;
  for (std::size_t i = 0; i + 1 < footage.frames.size(); ++i) {
    if (const double step_s = footage.SecondsAfter(i).value_or(0); step_s > 0)
      seconds.push_back(step_s);
  }
  return seconds.empty() ? std::nullopt : std::optional(Quantile(seconds, 0.5));
}

}  // namespace

Image Footage::Load(std::size_t frame) const {
  Image image = frames[frame].Load();
  return image.width == width && image.height == height ? image : Resize(image, width, height);
}

std::string Footage::Jpeg(std::size_t frame) const {
  const Image image = Load(frame);
  std::string bytes = ReadFile(frames[frame].image, 512 * kMegabyte);
  const bool fits =
      bytes.starts_with("\xff\xd8") && DecodeJpeg(bytes, frames[frame].image) == image;
  return fits ? bytes : EncodeJpeg(image, 95);
}

std::optional<double> Footage::SecondsAfter(std::size_t frame) const {
  const std::optional<double> from_s = frames[frame].time_s;
  const std::optional<double> to_s = frames[frame + 1].time_s;
  if (from_s && to_s) return *to_s - *from_s;
  return rate_hz ? std::optional(1 / *rate_hz) : std::nullopt;
}

std::optional<double> Footage::StepAfterM(std::size_t frame) const {
  const std::optional<double> seconds = SecondsAfter(frame);
  if (!seconds || !frames[frame].has_speed) return std::nullopt;
  return *seconds * (frames[frame].speed_mps + frames[frame + 1].speed_mps) / 2;
}

void Footage::NoteSplit(std::size_t frame, std::string_view why) {
  notes.push_back(fmt::format("Split after frame {}: {}.", frames[frame].number + 1, why));
}

Footage OpenFootage(const fs::path& path, const FootageOptions& options) {
  Footage footage{IsLog(path) ? ReadDrivingLog(path, options.threads) : LogOfVideo(path, options)};
  const double shape = 1.0 * footage.width / footage.height;
  footage.width =
      options.width.value_or(options.height ? static_cast<int>(std::lround(*options.height * shape))
                                            : std::min(footage.width, kUsualMostWidth));
  footage.height = options.height.value_or(static_cast<int>(std::lround(footage.width / shape)));
  if (std::abs(footage.width / shape - footage.height) > 1.5) {
    throw InputError("{}: its frames are {:.2f} times as wide as high, so they cannot be {}x{}",
                     path.string(), shape, footage.width, footage.height);
  }
  if (std::min(footage.width, footage.height) < 48) {
    throw InputError("{}: its frames of {}x{} are too small to follow; the least is 48 a side",
                     path.string(), footage.width, footage.height);
  }
  const std::optional<double> seconds = UsualSeconds(footage);
  footage.rate_hz = options.rate_hz;
  if (seconds && !options.rate_hz) footage.rate_hz = 1 / *seconds;
  if (options.rate_hz) {
    // A stated rate corrects a clock that runs fast or slow, as in a time-lapse.
    for (LoggedFrame& frame : footage.frames) {
      if (frame.time_s && seconds) *frame.time_s /= *seconds * *options.rate_hz;
    }
  }
  return footage;
}

std::vector<Clip> UnbrokenClips(Footage& footage) {
  constexpr double kStandingMps = 0.1;
  const auto stands = [&](std::size_t i) {
    return footage.frames[i].has_speed && footage.frames[i].speed_mps < kStandingMps;
  };
  const double usual_s = 1 / footage.rate_hz.value_or(1);
  std::vector<Clip> clips;
  for (std::size_t i = 0; i < footage.frames.size(); ++i) {
    std::string why;
    if (!clips.empty() && clips.back().end == i) {
      const double seconds = footage.SecondsAfter(i - 1).value_or(usual_s);
      const std::size_t missing = footage.frames[i].number - footage.frames[i - 1].number - 1;
      if (seconds <= 0 || seconds > 2.5 * usual_s)
        why = fmt::format("time jumps by {:.2f} s", seconds);
      if (missing > 0) why = Counted(missing, "frame") + " missing";
      if (stands(i)) why = "the car stops";
      if (!why.empty()) footage.NoteSplit(i - 1, why);
    }
    if (stands(i)) continue;
    if (clips.empty() || clips.back().end != i || !why.empty()) clips.push_back({i, i});
    ++clips.back().end;
  }
  return clips;
}

}  // namespace skidpad::rebuilding
