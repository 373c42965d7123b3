#include "skidpad/methods/parking/episode_replay.h"

#include "skidpad/base/parallel.h"

namespace skidpad::parking {

void ReplayEpisodes(const std::string& source, const ReplayOptions& options,
                    const std::function<void(const EpisodeRecord&, const Episode&)>& report) {
  constexpr std::size_t kBatch = 1024;
  std::optional<Agent> agent;
  if (!options.agent.driver.empty()) agent.emplace(options.agent);
  std::vector<EpisodeRecord> waiting;
  const auto flush = [&] {
    ParallelStream(
        waiting.size(), options.threads,
        [&](std::size_t i) {
          const EpisodeRecord& record = waiting[i];
          if (!record.problem.empty()) return Episode();
          const Collisions collisions = options.collisions.value_or(record.collisions);
          return record.actions ? PlayActions(record.configuration, *record.actions, collisions)
                                : agent->Play(record.configuration, collisions);
        },
        [&](std::size_t i, const Episode& episode) {
          report(waiting[i], episode);
          return true;
        });
    waiting.clear();
  };
  bool any_valid = false;
  ReadEpisodes(source, [&](EpisodeRecord record) {
    if (!options.agent.driver.empty()) record.actions.reset();
    if (record.problem.empty() && !record.actions && !agent)
      agent.emplace(SubjectName{std::string(kBundledAgent)});
    any_valid = any_valid || record.problem.empty();
    waiting.push_back(std::move(record));
    if (any_valid && waiting.size() >= kBatch) flush();
  });
  if (!any_valid) {
    throw InputError("{}{}", waiting[0].problem,
                     waiting.size() > 1 ? ". No other episode is valid either" : "");
  }
  flush();
}

}  // namespace skidpad::parking
