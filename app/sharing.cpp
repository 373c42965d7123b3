#include "sharing.h"

#include "commands.h"
#include "console.h"
#include "parking_commands.h"
#include "ray_engine.h"
#include "skidpad/base/escape.h"
#include "skidpad/base/text.h"
#include "skidpad/base/version.h"
#include "skidpad/run/folder_checks.h"

namespace skidpad::app {
namespace {

enum class Engine { kLocal, kRay };
constexpr std::array<std::string_view, 2> kEngineNames{"local", "ray"};

Command StudyNamed(std::string_view name) {
  for (const auto make : {RoadsCompeteCommand, BillboardStudyCommand, ParkingStudyCommand}) {
    if (Command command = make(); command.name == name) return command;
  }
  throw InputError("'{}' is no study of this skidpad", Excerpt(name));
}

StudyRequest RequestOf(const Arguments& arguments, std::string_view command) {
  StudyRequest request{std::string(command), Json::object(), std::filesystem::current_path()};
  const auto keep = [&](std::string_view key) {
    if (arguments.Has(key)) request.options[key] = arguments.For(key).Value(key);
  };
  for (const Flag& flag : StudyNamed(command).flags) keep(flag.key);
  for (const std::string_view key : DomainKeys()) keep(key);  // A --config file can hold them all.
  for (const Flag& flag : SharingFlags()) request.options.erase(flag.key);
  request.options.erase("out");
  request.options.erase("threads");
  return request;
}

void RunOwnShard(const Arguments& arguments, std::string_view command,
                 const std::function<StudyJobs()>& list_jobs) {
  const std::optional<Shard> shard = Shard::Parse(arguments.Text("shard"));
  if (!shard) {
    arguments.For("shard").Reject(
        "shard",
        fmt::format("must be I/N, such as 2/4, with I from 1 to N and N at most {}", kMaxShards));
  }
  const StudyJobs study = list_jobs();
  const ShardProgress done = [&] {
    ProgressBar progress;
    return RunShard(study, RequestOf(arguments, command), *shard, arguments.Threads(),
                    [&](double share_done) { progress.Update(share_done); });
  }();
  if (arguments.json()) {
    PrintJson({{"shard", shard->number},
               {"shards", shard->count},
               {"jobs", done.jobs},
               {"rounds_done", done.rounds_done},
               {"rounds", study.rounds},
               {"folder", study.folder.string()}});
    return;
  }
  PrintLine(fmt::format("Shard {}: {} jobs are done.", shard->Text(), done.jobs));
  if (done.rounds_done < study.rounds) {
    PrintLine(fmt::format("Round {} of {} needs the others' results. Run all shards again for it.",
                          done.rounds_done + 1, study.rounds));
  }
  PrintLine("Once all have finished: skidpad merge " +
            ShellQuote(std::filesystem::absolute(study.folder).string()));
}

void CheckShards(const StudyJobs& study) {
  const FinishedShards shards(study.folder);
  shards.CheckAgainst(study);
  if (shards.rounds_done < study.rounds) {
    PrintNote(fmt::format(
        "The shards have finished {} of {} rounds, and the rest runs here. To share that out too, "
        "stop this and run all shards again.",
        shards.rounds_done, study.rounds));
  }
}

void RunOnRay(const StudyJobs& study, const StudyRequest& request, RayEngine& ray) {
  Json order{{"program_version", ProgramVersion()},
             {"command", request.command},
             {"options", request.options},
             {"directory", request.directory.string()},
             {"folder", std::filesystem::absolute(study.folder).string()},
             {"inputs", study.inputs}};
  const std::string program = std::filesystem::read_symlink("/proc/self/exe").string();
  ProgressBar progress;
  for (int round = 0; round < study.rounds; ++round) {
    const std::vector<StudyJob> jobs = study.of_round(round);
    std::vector<RayEngine::Task> tasks;
    tasks.reserve(jobs.size());
    for (const StudyJob& job : jobs) {
      order.update({{"round", round}, {"job", job.name}});
      tasks.push_back({job.name, {program, std::string(kJobCommand), ToText(order)}});
    }
    ray.Run(tasks, [&](double share_done) {
      progress.Update(share_done, fmt::format("on Ray, round {} of {}", round + 1, study.rounds));
    });
    for (const StudyJob& job : jobs) {
      if (std::filesystem::exists(study.folder / job.name)) continue;
      throw InputError("{}: a node wrote this, but not where it can be seen from here. {}",
                       (study.folder / job.name).string(), kSharedDiskAdvice);
    }
  }
}

void RunOrderedJob(const Arguments& arguments, const StudyJobs& study) {
  const Json& inputs = arguments.For("inputs").Value("inputs");
  if (inputs != study.inputs) {
    throw InputError("an input is not the one that the study began with: {}",
                     FirstDifference(study.inputs, inputs));
  }
  RunOneJob(study, arguments.For("round").Integer("round", {0, study.rounds - 1.0}),
            arguments.Text("job"));
}

}  // namespace

std::vector<Flag> SharingFlags() {
  return {{"engine", "NAME", "local or ray (local)"},
          {"address", "ADDRESS", "Of a Ray cluster, as HOST:PORT or auto (a new local instance)"},
          {"shard", "I/N", "Do only part I of N, from 1/N to N/N; then use 'skidpad merge'"}};
}

bool RunOrShare(const Arguments& arguments, std::string_view command,
                const std::function<StudyJobs()>& list_jobs) {
  const auto engine =
      arguments.For("engine").Choice<Engine>("engine", kEngineNames, Engine::kLocal);
  if (engine != Engine::kRay && arguments.Has("address"))
    arguments.For("address").Reject("address", "needs --engine ray");
  if (engine == Engine::kRay && arguments.Has("shard"))
    arguments.For("shard").Reject("shard", "cannot be combined with --engine ray");

  // No flag sets "job" or "merging"; they come through RunRequest.
  if (arguments.Has("job")) RunOrderedJob(arguments, list_jobs());
  if (arguments.Has("shard")) RunOwnShard(arguments, command, list_jobs);
  if (arguments.Has("job") || arguments.Has("shard")) return false;
  std::optional<RayEngine> ray;
  if (engine == Engine::kRay) ray.emplace(arguments.Text("address"), arguments.Threads());
  const StudyJobs study = list_jobs();
  if (arguments.Has("merging")) CheckShards(study);
  if (ray) RunOnRay(study, RequestOf(arguments, command), *ray);
  ray.reset();
  ProgressBar progress;
  RunStudy(study, arguments.Threads(), [&](double share_done) { progress.Update(share_done); });
  return true;
}

Exit RunRequest(const StudyRequest& request, const Json& own) {
  Json options = request.options;
  options.update(own);
  std::vector<Flag> flags;
  for (const auto& option : options.items()) flags.push_back({option.key(), "TEXT"});
  // Where the folder is gone, relative paths start here, and fingerprints catch a wrong file.
  std::error_code ignored;
  std::filesystem::current_path(request.directory, ignored);
  return StudyNamed(request.command).run(Arguments(options, flags));
}

}  // namespace skidpad::app
