#include "skidpad/drivers/donkey_tub.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/json_lines.h"
#include "skidpad/base/text.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> RecordFilesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename().string();
    if ((name.starts_with("record_") && name.ends_with(".json")) ||
        (name.starts_with("catalog_") && name.ends_with(".catalog")))
      files.push_back(entry.path());
  }
  std::ranges::sort(files, NaturalLess, [](const fs::path& file) { return file.string(); });
  return files;
}

// The manifest is JSON Lines, and the older form's meta.json lists nothing as deleted.
std::set<Json> DeletedIndexesIn(const fs::path& folder) {
  std::set<Json> deleted;
  if (!fs::exists(folder / "manifest.json")) return deleted;
  const std::unique_ptr<std::istream> stream = OpenText(folder / "manifest.json");
  for (std::string line; ReadLine(*stream, line, 64 * kMegabyte);) {
    if (line.find("deleted_indexes") == std::string::npos) continue;
    const Json part = ParseJson(line, (folder / "manifest.json").string());
    if (const Json* indexes = FindMember(part, "deleted_indexes"))
      deleted.insert(indexes->begin(), indexes->end());
  }
  return deleted;
}

LoggedFrame FrameOfRecord(const Json& record, const fs::path& folder, const std::string& where) {
  const Json* image = FindMember(record, "cam/image_array");
  // Under autopilot the user's angle is only where the stick was left.
  const Json* mode = FindMember(record, "user/mode");
  const char* key = mode != nullptr && *mode != "user" ? "pilot/angle" : "user/angle";
  const Json* angle = FindMember(record, key);
  if (image == nullptr || !image->is_string() || angle == nullptr || !angle->is_number())
    throw InputError("{}: needs cam/image_array and {}", where, key);
  if (std::abs(angle->get<double>()) > 1.5)
    throw InputError("{}: {} = {}: must be from -1 to 1", where, key, ToText(*angle));
  const fs::path name = fs::path(image->get<std::string>()).filename();
  std::error_code ignored;
  LoggedFrame frame{
      fs::exists(folder / "images" / name, ignored) ? folder / "images" / name : folder / name,
      angle->get<double>() * kLoggedSteerRad, kUnloggedSpeedMps};
  for (const char* clock : {"milliseconds", "_timestamp_ms"}) {
    if (const Json* time = FindMember(record, clock); time != nullptr && time->is_number())
      frame.time_s = time->get<double>() / 1000;
  }
  return frame;
}

}  // namespace

bool IsDonkeyTub(const fs::path& folder) {
  std::error_code ignored;
  return !fs::exists(folder / kDrivingLogName, ignored) && !RecordFilesIn(folder).empty();
}

void ReadDonkeyTub(DrivingLog& log) {
  const std::set<Json> deleted = DeletedIndexesIn(log.path);
  std::size_t count = 0;
  const auto take = [&](std::string_view text, const std::string& where) {
    const std::size_t number = count++;
    try {
      const Json record = ParseJsonEntry(text, where);
      const Json* index = FindMember(record, "_index");
      if (index == nullptr || !deleted.contains(*index))
        log.frames.emplace_back(FrameOfRecord(record, log.path, where)).number = number;
    } catch (const InputError& error) {
      log.skipped.emplace_back(error.what());
    }
  };
  for (const fs::path& file : RecordFilesIn(log.path)) {
    SplitJsonEntries(
        *OpenText(file), file, 1, [](std::string_view) { return false; },
        [&](std::string_view text, std::size_t line) {
          take(text, fmt::format("{}, line {}", file.string(), line));
        });
  }
}

}  // namespace skidpad
