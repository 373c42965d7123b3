#include "skidpad/run/shards.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "skidpad/base/error.h"
#include "skidpad/base/fields.h"
#include "skidpad/base/text.h"
#include "skidpad/base/version.h"
#include "skidpad/run/folder_checks.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kShardsFolder = "shards";

struct ShardRecord {
  Shard shard;
  Json study;  // Equal in the shards of one study.
  std::string directory;
  int rounds_done = 0;
};

fs::path RecordPath(const fs::path& folder, Shard shard) {
  return folder / kShardsFolder / fmt::format("{}-of-{}.json", shard.number, shard.count);
}

void WriteRecord(const fs::path& folder, const ShardRecord& record) {
  const fs::path path = RecordPath(folder, record.shard);
  WriteRunFile(path.parent_path(), path.filename().string(),
               {{"shard", record.shard.number},
                {"study", record.study},
                {"directory", record.directory},
                {"rounds_done", record.rounds_done}});
}

std::optional<ShardRecord> ReadRecord(const fs::path& path) {
  const std::optional<Json> stored = ReadRunFile(path.parent_path(), path.filename().string());
  if (!stored) return std::nullopt;
  const Fields fields(*stored, path.string(), {"shard", "study", "directory", "rounds_done"});
  const Fields study =
      fields.Table("study", {"command", "options", "inputs", "program_version", "shards"});
  if (study.Text("command").empty() || !study.Value("options").is_object() || !study.Has("inputs"))
    fields.Reject("study", "must have a command, options and inputs");
  const int count = study.Integer("shards", {1, kMaxShards});
  return ShardRecord{{fields.Integer("shard", {1, static_cast<double>(count)}), count},
                     fields.Value("study"),
                     fields.Text("directory"),
                     fields.Integer("rounds_done", {0, 1000})};
}

std::vector<ShardRecord> ReadRecords(const fs::path& folder) {
  std::vector<ShardRecord> records;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder / kShardsFolder, missing)) {
    if (entry.path().extension() == ".json") records.push_back(ReadRecord(entry.path()).value());
  }
  if (records.empty()) {
    throw InputError("{}: holds no shards. Name the --out folder of a study that ran with --shard",
                     folder.string());
  }
  std::ranges::sort(records, {}, [](const ShardRecord& record) {
    return std::pair(record.shard.number, record.shard.count);
  });
  return records;
}

// Names that sort together cost about the same, so dealing them in turn evens out the shards.
std::vector<StudyJob> InDealingOrder(std::vector<StudyJob> jobs) {
  std::ranges::sort(jobs, NaturalLess, &StudyJob::name);
  return jobs;
}

Shard OwnerOf(std::size_t place, int count) { return {static_cast<int>(place % count) + 1, count}; }

bool AllHaveDone(int rounds, const fs::path& folder, const ShardRecord& own) {
  for (int number = 1; number <= own.shard.count; ++number) {
    const auto other = ReadRecord(RecordPath(folder, {number, own.shard.count}));
    if (!other || other->study != own.study || other->rounds_done < rounds) return false;
  }
  return true;
}

const ShardRecord& CommonestStudy(const std::vector<ShardRecord>& records) {
  std::map<std::string, int> votes;
  for (const ShardRecord& record : records) ++votes[ToText(record.study)];
  return *std::ranges::max_element(
      records, {}, [&](const ShardRecord& record) { return votes[ToText(record.study)]; });
}

// Such as "1,4-7", which is also how Slurm's --array takes them.
std::string AsRanges(const std::set<int>& numbers) {
  std::vector<std::string> ranges;
  for (const int first : numbers) {
    if (numbers.contains(first - 1)) continue;
    int last = first;
    while (numbers.contains(last + 1)) ++last;
    ranges.push_back(last > first ? fmt::format("{}-{}", first, last) : std::to_string(first));
  }
  return fmt::format("{}", fmt::join(ranges, ","));
}

[[noreturn]] void RefuseMerge(const fs::path& folder, const std::vector<std::string>& problems) {
  throw InputError("{}: cannot be merged, and is left as it is.\n  {}", folder.string(),
                   fmt::join(problems, "\n  "));
}

}  // namespace

std::optional<Shard> Shard::Parse(std::string_view text) {
  const auto whole = [](std::string_view digits) {
    int value = 0;
    const char* stop = std::from_chars(digits.data(), digits.data() + digits.size(), value).ptr;
    return stop == digits.data() + digits.size() ? value : 0;
  };
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const Shard shard{whole(Trim(text.substr(0, slash))), whole(Trim(text.substr(slash + 1)))};
  if (shard.number < 1 || shard.number > shard.count || shard.count > kMaxShards)
    return std::nullopt;
  return shard;
}

std::string Shard::Text() const { return fmt::format("{}/{}", number, count); }

ShardProgress RunShard(const StudyJobs& study, const StudyRequest& request, Shard shard,
                       int threads, const std::function<void(double share_done)>& on_progress) {
  ShardRecord record{shard,
                     {{"command", request.command},
                      {"options", request.options},
                      {"inputs", study.inputs},
                      {"program_version", ProgramVersion()},
                      {"shards", shard.count}},
                     request.directory.string()};
  // Other shards may be counting on what an earlier call finished.
  const std::optional<ShardRecord> earlier = ReadRecord(RecordPath(study.folder, shard));
  if (earlier && earlier->study == record.study) record.rounds_done = earlier->rounds_done;
  WriteRecord(study.folder, record);

  ShardProgress progress;
  for (int round = 0; round < study.rounds; ++round) {
    if (round > 0 && !AllHaveDone(round, study.folder, record)) break;
    const std::vector<StudyJob> jobs = InDealingOrder(study.of_round(round));
    std::vector<StudyJob> own;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if (OwnerOf(i, shard.count).number == shard.number) own.push_back(jobs[i]);
    }
    RunJobs(own, threads, on_progress);
    progress = {progress.jobs + own.size(), round + 1};
    record.rounds_done = std::max(record.rounds_done, progress.rounds_done);
    WriteRecord(study.folder, record);
  }
  return progress;
}

FinishedShards::FinishedShards(const fs::path& folder) {
  const std::vector<ShardRecord> records = ReadRecords(folder);
  const ShardRecord& usual = CommonestStudy(records);
  request = {usual.study.at("command"), usual.study.at("options"), usual.directory};
  rounds_done = usual.rounds_done;
  inputs_ = usual.study.at("inputs");
  count_ = usual.shard.count;

  std::vector<std::string> problems;
  std::set<int> missing;
  std::set<int> unfinished;
  for (int number = 1; number <= count_; ++number) missing.insert(number);
  for (const ShardRecord& record : records) {
    if (record.shard.count == count_) missing.erase(record.shard.number);
    if (record.study == usual.study) {
      if (record.rounds_done == 0) unfinished.insert(record.shard.number);
      rounds_done = std::min(rounds_done, record.rounds_done);
      continue;
    }
    problems.push_back(fmt::format("Shard {} does not match shard {}: {}. {}", record.shard.Text(),
                                   usual.shard.Text(), FirstDifference(record.study, usual.study),
                                   record.shard.count == count_
                                       ? "Run it again as the others were run."
                                       : fmt::format("Delete {}; its runs are kept.",
                                                     RecordPath(folder, record.shard).string())));
  }
  if (!missing.empty())
    problems.push_back(fmt::format("Missing: shard {} of {}.", AsRanges(missing), count_));
  if (!unfinished.empty()) {
    problems.push_back(
        fmt::format("Unfinished: shard {} of {}. A stopped shard resumes if it is run again.",
                    AsRanges(unfinished), count_));
  }
  if (const std::string version = usual.study.value("program_version", "");
      version != ProgramVersion()) {
    problems.push_back(
        fmt::format("The shards are from skidpad {}, and this is {}.", version, ProgramVersion()));
  }
  if (!problems.empty()) RefuseMerge(folder, problems);
}

void FinishedShards::CheckAgainst(const StudyJobs& study) const {
  if (inputs_ != study.inputs) {
    RefuseMerge(study.folder, {fmt::format("An input has changed since the shards ran: {}.",
                                           FirstDifference(study.inputs, inputs_))});
  }
  std::map<int, std::string> lost;
  for (int round = 0; round < std::min(rounds_done, study.rounds) && lost.empty(); ++round) {
    const std::vector<StudyJob> jobs = InDealingOrder(study.of_round(round));
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if (fs::exists(study.folder / jobs[i].name)) continue;
      const Shard owner = OwnerOf(i, count_);
      lost.emplace(owner.number,
                   fmt::format("Shard {} lacks {}. Copy its files here, or run it again.",
                               owner.Text(), jobs[i].name));
    }
  }
  std::vector<std::string> problems;
  problems.reserve(lost.size());
  for (const auto& [number, problem] : lost) problems.push_back(problem);
  if (!problems.empty()) RefuseMerge(study.folder, problems);
}

}  // namespace skidpad
