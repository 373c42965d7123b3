#include "skidpad/drivers/driving_log.h"

#include <algorithm>
#include <array>
#include <map>

#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/parallel.h"
#include "skidpad/base/photo_files.h"
#include "skidpad/base/table.h"
#include "skidpad/base/text.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxLogLineBytes = 64 << 10;
constexpr std::size_t kMaxLogRows = 10'000'000;

bool NamesImage(std::string_view cell) {
  const std::string name = Lowercase(cell);
  return name.ends_with(".jpg") || name.ends_with(".jpeg") || name.ends_with(".png");
}

// Older recorders put a space after each separating comma, and some write decimal commas. That
// space is then all that tells the two apart.
std::vector<std::string> LogCells(std::string line) {
  for (const char separator : {';', '\t', '|'}) {
    if (std::ranges::count(line, separator) >= 1 && SplitCells(line, separator).size() >= 2)
      return SplitCells(line, separator);
  }
  std::vector<std::string> cells = SplitCells(line, ',');
  if (cells.size() <= 7) return cells;
  for (std::size_t at = line.find(", "); at != std::string::npos; at = line.find(", ", at))
    line[at] = '\t';
  const std::vector<std::string> spaced = SplitCells(line, '\t');
  return spaced.size() == 7 ? spaced : cells;
}

struct LogColumns {
  std::size_t centre = 0;
  std::size_t steering = 3;
  std::optional<std::size_t> speed = 6;
  std::size_t count = 7;

  static std::optional<LogColumns> FromHeader(const std::vector<std::string>& cells) {
    const auto find = [&](std::initializer_list<std::string_view> starts) {
      std::optional<std::size_t> found;
      for (std::size_t i = cells.size(); i-- > 0;) {
        for (const std::string_view start : starts) {
          if (NormalName(cells[i]).starts_with(start)) found = i;
        }
      }
      return found;
    };
    const auto centre = find({"center", "centre", "image"});
    const auto steering = find({"steer", "angle"});
    if (!centre || !steering || std::ranges::any_of(cells, NamesImage)) return std::nullopt;
    return LogColumns{*centre, *steering, find({"speed"}), cells.size()};
  }
};

// A recorder stores paths of its own computer, so the image is first looked for beside the log.
fs::path FindLoggedImage(std::string written, const fs::path& folder, const std::string& where) {
  std::ranges::replace(written, '\\', '/');
  const fs::path given(written);
  const fs::path name = given.filename();
  std::error_code ignored;
  for (const fs::path& candidate :
       {folder / given.relative_path(), folder / given.parent_path().filename() / name,
        folder / "IMG" / name, folder / name, folder / given}) {
    if (fs::is_regular_file(candidate, ignored)) return candidate;
  }
  throw InputError("{}: the image '{}' is neither at its path nor in {}", where,
                   Excerpt(name.string()), (folder / "IMG").string());
}

class LogReader {
 public:
  explicit LogReader(DrivingLog& log) : log_(log) {}

  void Take(const std::string& line, std::size_t number) {
    const std::vector<std::string> cells = LogCells(line);
    if (cells.empty() || cells[0].starts_with('#')) return;
    if (const std::optional<LogColumns> header = LogColumns::FromHeader(cells)) {
      columns_ = *header;
      return;
    }
    // A title, before any row.
    if (!started_ && std::ranges::none_of(cells, NamesImage)) return;
    started_ = true;
    try {
      log_.frames.push_back(Row(cells, fmt::format("{}, line {}", log_.path.string(), number)));
    } catch (const InputError& error) {
      log_.skipped.emplace_back(error.what());
    }
  }

 private:
  LoggedFrame Row(const std::vector<std::string>& cells, const std::string& where) {
    if (cells.size() > columns_.count) {
      throw InputError(
          "{}: has {} cells, not {}. With decimal commas, separate the cells by semicolons or by a "
          "comma and a space",
          where, cells.size(), columns_.count);
    }
    if (cells.size() <= std::max({columns_.centre, columns_.steering, columns_.speed.value_or(0)}))
      throw InputError("{}: has only {} of its {} cells", where, cells.size(), columns_.count);
    const auto number = [&](std::size_t column) {
      return numbers_.Parse(cells[column], [&] { return where; });
    };
    const double steering = number(columns_.steering);
    if (std::abs(steering) > 1.5)
      throw InputError("{}: steering = {}: must be a share of 25°, from -1 to 1", where, steering);
    return {FindLoggedImage(cells[columns_.centre], log_.path.parent_path(), where),
            steering * kLoggedSteerRad,
            columns_.speed ? number(*columns_.speed) * kLoggedSpeedMps : FromKmh(30)};
  }

  DrivingLog& log_;
  LogColumns columns_;
  TableNumbers numbers_;
  bool started_ = false;
};

// Keeps the frames of the commonest size, so that no damaged image stops training halfway.
void KeepSoundImages(DrivingLog& log, int threads) {
  struct Probe {
    std::pair<int, int> size;
    std::string problem;
  };
  const std::vector<Probe> probes = ParallelMap(log.frames.size(), threads, [&](std::size_t i) {
    try {
      const Image image = log.frames[i].Load();
      return Probe{{image.width, image.height}};
    } catch (const InputError& error) {
      return Probe{.problem = error.what()};
    }
  });
  std::map<std::pair<int, int>, std::size_t> counts{{{}, 0}};
  for (const Probe& probe : probes) counts[probe.size] += probe.problem.empty() ? 1 : 0;
  const std::pair size =
      std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
  std::tie(log.width, log.height) = size;
  std::vector<LoggedFrame> frames = std::exchange(log.frames, {});
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (!probes[i].problem.empty()) {
      log.skipped.push_back(probes[i].problem);
    } else if (probes[i].size != size) {
      log.skipped.push_back(fmt::format("{}: is {}x{}, and most frames are {}x{}",
                                        frames[i].image.string(), probes[i].size.first,
                                        probes[i].size.second, log.width, log.height));
    } else {
      log.frames.push_back(std::move(frames[i]));
    }
  }
}

}  // namespace

Image LoggedFrame::Load() const { return ReadPhoto(image).upright; }

std::string DrivingLog::Misfit(const Camera& camera) const {
  if (width == camera.width && height == camera.height) return "";
  return fmt::format(
      "The frames of {} are {}x{}, and the card's camera is {}x{}. Give the recorded size as "
      "'width' and 'height' under [camera], and the crop under [image].",
      path.string(), width, height, camera.width, camera.height);
}

DrivingLog ReadDrivingLog(const fs::path& path, int threads) {
  std::error_code ignored;
  DrivingLog log{fs::is_directory(path, ignored) ? path / kDrivingLogName : path};
  const std::unique_ptr<std::istream> stream = OpenText(log.path);
  LogReader reader(log);
  std::size_t number = 0;
  for (std::string line; ReadLine(*stream, line, kMaxLogLineBytes);) {
    if (++number > kMaxLogRows || line.size() > kMaxLogLineBytes) {
      throw InputError("{}, line {}: a driving log has at most {} lines of {} bytes",
                       log.path.string(), number, kMaxLogRows, kMaxLogLineBytes);
    }
    reader.Take(line, number);
  }
  // The rows that happen to be readable would be a biased sample, such as those without steering.
  if (log.skipped.size() > log.frames.size())
    throw InputError("most rows cannot be used. The first: {}", log.skipped.front());
  KeepSoundImages(log, threads);
  if (log.frames.empty()) {
    throw InputError("{}", log.skipped.empty()
                               ? log.path.string() +
                                     ": has no row of center, left, right, steering, throttle, "
                                     "brake and speed"
                               : log.skipped.back());
  }
  return log;
}

}  // namespace skidpad
