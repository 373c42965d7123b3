#pragma once

// Files of episodes: configurations to replay, and training logs.

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>

#include "skidpad/methods/parking/configuration_text.h"

namespace skidpad::parking {

// The files that `path` stands for: itself, or a folder's JSON files in natural order.
std::vector<std::filesystem::path> EpisodeFiles(const std::filesystem::path& path);

struct EpisodeRecord {
  Json id;  // Its `id` or `episode`, or else its place from 0.
  Configuration configuration;
  std::optional<std::vector<Action>> actions;
  Collisions collisions = Collisions::kExact;
  std::string problem;  // Why it cannot be run.
};

// Streams JSON Lines, JSON, lines in the text form, or a folder of JSON files. `source` may also be
// one configuration in the text form.
void ReadEpisodes(const std::string& source, const std::function<void(EpisodeRecord)>& visit);

struct LoggedEpisode {
  Configuration configuration;
  Ending ending = Ending::kSuccess;
  int steps = 0;        // 0 if unknown.
  double progress = 0;  // Of the training, in percent.

  [[nodiscard]] bool failed() const { return ending != Ending::kSuccess; }
};

struct TrainingLog {
  std::filesystem::path path;  // Empty if there is no log.
  std::string sha256;
  std::vector<LoggedEpisode> episodes;
  std::vector<std::string> skipped;  // Why each unreadable entry was left out.

  [[nodiscard]] std::vector<Configuration> Failures() const;
};

// From JSON Lines, or from Indago's folder of one file an episode.
TrainingLog ReadLog(const std::filesystem::path& path);
std::string ToLogLine(std::size_t number, const LoggedEpisode& episode);

}  // namespace skidpad::parking
