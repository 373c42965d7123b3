#include "skidpad/methods/parking/episode_files.h"

#include <algorithm>

#include "skidpad/base/encoding.h"
#include "skidpad/base/error.h"
#include "skidpad/base/fields.h"
#include "skidpad/base/files.h"
#include "skidpad/base/hash.h"
#include "skidpad/base/json_lines.h"
#include "skidpad/base/text.h"

namespace skidpad::parking {
namespace {

namespace fs = std::filesystem;

constexpr int kLogFormatVersion = 1;
constexpr std::size_t kMaxLineBytes = 4096;  // Of the text form.

// `parse` throws if the entry is damaged.
using Visitor = std::function<void(const std::function<Json()>& parse, const std::string& where)>;

bool IsTextForm(std::string_view line) {
  line = Trim(line);
  return line.find_first_of("0123456789") == 0 && line.find('#') != std::string_view::npos;
}

Json ParseLeniently(std::string_view text, const std::string& where) {
  try {
    return ParseJsonEntry(text, where);
  } catch (const InputError&) {
    if (text.find("_ego") == std::string_view::npos || text.find('(') == std::string_view::npos)
      throw;
    return ParseJsonEntry(LiteralToJson(text), where);
  }
}

// Lines before the first configuration are a title, and those that start with # are comments.
// False if the file turns out to be JSON.
bool VisitTextForm(const fs::path& path, const Visitor& visit, std::size_t& title_lines) {
  const std::unique_ptr<std::istream> stream = OpenText(path);
  bool started = false;
  std::string line;
  for (std::size_t number = 1; ReadLine(*stream, line, kMaxLineBytes); ++number) {
    const std::string_view text = Trim(line);
    if (!started && text.find_first_of("{[") == 0) {
      title_lines = number - 1;
      return false;
    }
    started = started || IsTextForm(text);
    if (started && !text.empty() && !text.starts_with('#'))
      visit([&] { return Json(RepairUtf8(text)); },
            fmt::format("{}, line {}", path.string(), number));
  }
  return true;
}

void VisitEntries(const fs::path& path, const Visitor& visit) {
  for (const fs::path& file : EpisodeFiles(path)) {
    std::size_t title_lines = 0;
    if (VisitTextForm(file, visit, title_lines)) continue;
    const std::unique_ptr<std::istream> stream = OpenText(file);
    std::string title;
    for (std::size_t i = 0; i < title_lines; ++i) ReadLine(*stream, title, 0);
    SplitJsonEntries(
        *stream, file, title_lines + 1, [](std::string_view) { return false; },
        [&](std::string_view text, std::size_t line) {
          const std::string where = fmt::format("{}, line {}", file.string(), line);
          visit([&] { return ParseLeniently(text, where); }, where);
        });
  }
}

std::vector<Action> ActionsFrom(const Json& list, const std::string& where) {
  if (!list.is_array())
    throw InputError("{}: actions = {}: must be a list", where, Excerpt(skidpad::ToText(list)));
  std::vector<Action> actions;
  for (const Json& pair : list) {
    if (!pair.is_array() || pair.size() != 2 || !pair[0].is_number() || !pair[1].is_number()) {
      throw InputError("{}: actions[{}] = {}: must be two numbers, throttle and steering", where,
                       actions.size(), Excerpt(skidpad::ToText(pair)));
    }
    actions.push_back({pair[0].get<double>(), pair[1].get<double>()});
  }
  return actions;
}

Collisions CollisionsIn(const Json& entry, const std::string& where) {
  for (const std::string_view key : {"case", "spec"}) {
    if (const Json* inner = FindMember(entry, key)) return CollisionsIn(*inner, where);
  }
  const Json* rule = FindMember(entry, "collisions");
  if (rule == nullptr || !rule->is_string()) return Collisions::kExact;
  const Json alone{{"collisions", *rule}};
  return Fields(alone, where, {"collisions"}).Choice<Collisions>("collisions", kCollisionNames);
}

Ending EndingIn(const Json& entry, int steps, const std::string& where) {
  const Json* outcome = FindMember(entry, "outcome");
  const std::string word = outcome != nullptr && outcome->is_string()
                               ? Lowercase(outcome->get<std::string>())
                               : std::string();
  const Json* flag = FindMember(entry, "is_success");
  if (flag == nullptr && word != "success" && word != "crash" && word != "timeout")
    throw InputError("{}: needs is_success, or an outcome of success, crash or timeout", where);
  if (flag != nullptr && !flag->is_boolean() && *flag != 0 && *flag != 1)
    throw InputError("{}: is_success = {}: must be 0 or 1", where, Excerpt(skidpad::ToText(*flag)));
  if (flag != nullptr ? *flag == 1 || *flag == true : word == "success") return Ending::kSuccess;
  return word == "timeout" || (word != "crash" && steps == kMaxSteps) ? Ending::kTimeout
                                                                      : Ending::kCrash;
}

// The progress is negative if the entry has none.
LoggedEpisode LoggedFrom(const Json& entry, const std::string& where) {
  LoggedEpisode episode{.configuration = ConfigurationIn(entry, where), .progress = -1};
  if (const Json* steps = FindMember(entry, "steps"); steps != nullptr && steps->is_number()) {
    episode.steps = static_cast<int>(std::clamp<double>(steps->get<double>(), 0, kMaxSteps));
  } else if (const Json* actions = FindMember(entry, "actions")) {
    episode.steps = static_cast<int>(std::min<std::size_t>(actions->size(), kMaxSteps));
  }
  episode.ending = EndingIn(entry, episode.steps, where);
  const Json* state = FindMember(entry, "agent_state");
  if (const Json* progress = FindMember(state != nullptr ? *state : entry, "training_progress")) {
    // Training ends with a whole episode, a little after 100.
    if (!progress->is_number() || !Interval{0, 200}.Contains(progress->get<double>())) {
      throw InputError("{}: training_progress = {}: must be a percentage", where,
                       Excerpt(skidpad::ToText(*progress)));
    }
    episode.progress = progress->get<double>();
  }
  return episode;
}

}  // namespace

std::vector<fs::path> EpisodeFiles(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) {
    OpenFile(path);
    if (!fs::is_regular_file(path)) throw InputError("{}: must be a plain file", path.string());
    return {path};
  }
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (Lowercase(entry.path().extension().string()) == ".json" &&
        !entry.path().filename().string().starts_with('.'))
      files.push_back(entry.path());
  }
  std::ranges::sort(files, NaturalLess, [](const fs::path& file) { return file.string(); });
  return files;
}

void ReadEpisodes(const std::string& source, const std::function<void(EpisodeRecord)>& visit) {
  std::size_t count = 0;
  const Visitor read = [&](const std::function<Json()>& parse, const std::string& where) {
    EpisodeRecord record{.id = count++};
    try {
      const Json entry = parse();
      for (const std::string_view key : {"episode", "id"}) {
        if (const Json* id = FindMember(entry, key)) record.id = *id;
      }
      record.configuration = ConfigurationIn(entry, where);
      record.collisions = CollisionsIn(entry, where);
      if (const Json* actions = FindMember(entry, "actions"))
        record.actions = ActionsFrom(*actions, where);
    } catch (const InputError& error) {
      record.problem = error.what();
    }
    visit(std::move(record));
  };
  std::error_code ignored;
  if (IsTextForm(source) && !fs::exists(source, ignored)) {
    read([&] { return Json(RepairUtf8(source)); }, "EPISODES");
  } else {
    VisitEntries(source, read);
  }
  if (count == 0) {
    throw InputError("{}: holds no episode, as JSON or as in 10#4#0.45#[7, 18]#(-7.94, 2.85)",
                     source);
  }
}

std::vector<Configuration> TrainingLog::Failures() const {
  std::vector<Configuration> failures;
  for (const LoggedEpisode& episode : episodes) {
    if (episode.failed()) failures.push_back(episode.configuration);
  }
  return failures;
}

TrainingLog ReadLog(const fs::path& path) {
  TrainingLog log{.path = path, .sha256 = Sha256("", EpisodeFiles(path))};
  VisitEntries(path, [&](const std::function<Json()>& parse, const std::string& where) {
    try {
      const Json entry = parse();
      CheckOptionalVersion(entry, where, kLogFormatVersion);
      log.episodes.push_back(LoggedFrom(entry, where));
    } catch (const InputError& error) {
      log.skipped.emplace_back(error.what());
    }
  });
  if (log.episodes.empty()) {
    throw InputError("{}: the log holds no episode{}{}", path.string(),
                     log.skipped.empty() ? "" : " that can be read. The first: ",
                     log.skipped.empty() ? "" : log.skipped[0]);
  }
  for (std::size_t i = 0; i < log.episodes.size(); ++i) {
    double& progress = log.episodes[i].progress;
    if (progress < 0)
      progress = 100 * static_cast<double>(i) / static_cast<double>(log.episodes.size());
  }
  return log;
}

std::string ToLogLine(std::size_t number, const LoggedEpisode& episode) {
  return skidpad::ToText({{"format_version", kLogFormatVersion},
                          {"episode", number},
                          {"env_config", ToJson(episode.configuration)},
                          {"is_success", episode.failed() ? 0 : 1},
                          {"agent_state", {{"training_progress", Hundredths(episode.progress)}}},
                          {"steps", episode.steps},
                          {"outcome", NameOf(episode.ending, kEndingNames)}}) +
         '\n';
}

}  // namespace skidpad::parking
