#include "skidpad/drivers/driving_log.h"

#include <algorithm>
#include <array>
#include <map>

#include <chrono>
#include <regex>
#include "skidpad/base/encoding.h"
#include "skidpad/base/error.h"
#include "skidpad/base/parallel.h"
#include "skidpad/base/photo_files.h"
#include "skidpad/base/table.h"
#include "skidpad/base/text.h"
#include "skidpad/drivers/donkey_tub.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxLogRows = 10'000'000;

bool NamesImage(std::string_view cell) {
  const std::string name = Lowercase(cell);
  return name.ends_with(".jpg") || name.ends_with(".jpeg") || name.ends_with(".png");
}

// What one of a column's units is, by the last word of its name, as in "speed (km/h)".
double UnitOf(std::string_view cell,
              std::initializer_list<std::pair<std::string_view, double>> units, double usual) {
  std::string name = NormalName(RepairUtf8(cell));
  std::erase_if(name, [](char letter) {
    return std::string_view("()[]_/").find(letter) != std::string_view::npos;
  });
  for (const auto& [ending, unit] : units) {
    if (name.ends_with(ending)) return unit;
  }
  return usual;
}

struct LogColumns {
  std::size_t centre = 0;
  std::size_t steering = 3;
  std::optional<std::size_t> speed = 6;
  std::size_t count = 7;
  double steer_rad = kLoggedSteerRad;  // In any unit, a positive angle is to the right.
  double speed_mps = kLoggedSpeedMps;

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
    LogColumns columns{*centre, *steering, find({"speed", "velocity"}), cells.size()};
    constexpr double kDegree = -Radians(1);
    // The last is what a degree sign in Windows-1252 comes to.
    columns.steer_rad = UnitOf(cells[*steering],
                               {{"rad", -1},
                                {"radian", -1},
                                {"radians", -1},
                                {"deg", kDegree},
                                {"degree", kDegree},
                                {"degrees", kDegree},
                                {"°", kDegree},
                                {"%", kLoggedSteerRad / 100},
                                {"\ufffd", kDegree}},
                               kLoggedSteerRad);
    if (columns.speed) {
      columns.speed_mps = UnitOf(
          cells[*columns.speed],
          {{"kmh", FromKmh(1)}, {"kph", FromKmh(1)}, {"kmph", FromKmh(1)}, {"mps", 1}, {"ms", 1}},
          kLoggedSpeedMps);
    }
    return columns;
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

// Udacity's recorder ends each name with the date and the time, down to milliseconds.
std::optional<double> TimeInName(const fs::path& image) {
  static const std::regex kTime(R"((\d{4})_(\d\d)_(\d\d)_(\d\d)_(\d\d)_(\d\d)_(\d{3})$)");
  const std::string name = image.stem().string();
  std::smatch found;
  if (!std::regex_search(name, found, kTime)) return std::nullopt;
  const auto part = [&](int index) { return std::stoi(found[index]); };
  const std::chrono::sys_days day = std::chrono::year(part(1)) / part(2) / part(3);
  return 86400.0 * static_cast<double>(day.time_since_epoch().count()) + 3600 * part(4) +
         60 * part(5) + part(6) + part(7) / 1000.0;
}

LoggedFrame FrameIn(TableReader& table, const LogColumns& columns, const fs::path& folder) {
  const Cells& cells = table.cells();
  if (cells.size() > columns.count) {
    throw InputError(
        "{}: has {} cells, not {}. With decimal commas, separate the cells by semicolons or by a "
        "comma and a space",
        table.Where(), cells.size(), columns.count);
  }
  if (cells.size() <= std::max({columns.centre, columns.steering, columns.speed.value_or(0)}))
    throw InputError("{}: has only {} of its {} cells", table.Where(), cells.size(), columns.count);
  const double steering = table.Number(columns.steering);
  const bool is_share = columns.steer_rad == kLoggedSteerRad;
  if (is_share ? std::abs(steering) > 1.5 : std::abs(steering * columns.steer_rad) > Radians(60)) {
    throw InputError(
        "{}: steering = {}: must be {}", table.Where(), steering,
        is_share
            ? "a share of 25°, from -1 to 1, unless the header names a unit, as in steering_deg"
            : "the angle of the road wheels, up to 60°");
  }
  const fs::path image = FindLoggedImage(cells[columns.centre], folder, table.Where());
  return {image, steering * columns.steer_rad,
          columns.speed ? table.Number(*columns.speed) * columns.speed_mps : kUnloggedSpeedMps,
          columns.speed.has_value(), TimeInName(image)};
}

void ReadLogTable(DrivingLog& log) {
  TableReader table(log.path);
  LogColumns columns;
  table.ExpectWidth(columns.count);
  for (bool started = false; table.NextRow();) {
    if (table.line() > kMaxLogRows)
      throw InputError("{}: a driving log has at most {} lines", table.Where(), kMaxLogRows);
    if (const std::optional<LogColumns> header = LogColumns::FromHeader(table.cells())) {
      columns = *header;
      table.ExpectWidth(columns.count);
      continue;
    }
    // Before any row, it is a title.
    started = started || std::ranges::any_of(table.cells(), NamesImage);
    if (!started) continue;
    try {
      const std::size_t number = log.frames.size() + log.skipped.size();
      log.frames.emplace_back(FrameIn(table, columns, log.path.parent_path())).number = number;
    } catch (const InputError& error) {
      log.skipped.emplace_back(error.what());
    }
  }
}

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
  DrivingLog log{path};
  if (IsDonkeyTub(path)) {
    ReadDonkeyTub(log);
  } else {
    if (fs::is_directory(path, ignored)) log.path /= kDrivingLogName;
    ReadLogTable(log);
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
