#include "skidpad/methods/parking/strategy.h"

#include <algorithm>

namespace skidpad::parking {
namespace {

constexpr double kSeedProgress = 30;

StrategyEntry Published(std::string_view name, PublishedSearch search) {
  return {
      .name = name,
      .make = [search](const StrategyContext& context) { return MakePublished(search, context); },
      .surrogate = SurrogateKind::kMlp,
      .seeds_from = search.seeds_from};
}

// The thesis names neither where its searches start nor how far they get in their three seconds.
// docs/reference/parking.md says how this reading was inferred.
StrategyEntry OfTheThesis(std::string_view name, SurrogateKind surrogate) {
  StrategyEntry entry = Published(name, {Search::kGenetic, true, kSeedProgress});
  entry.surrogate = surrogate;
  entry.effort = {.operators = Operators::kThesis, .rounds = 8};
  return entry;
}

}  // namespace

const std::vector<StrategyEntry>& Strategies() {
  using enum Search;
  using Log = StrategyEntry::Log;
  static const std::vector<StrategyEntry> strategies{
      {"adaptive", Log::kOptional, MakeAdaptive},
      {"random", Log::kUnused, MakeRandom},
      OfTheThesis("mlp", SurrogateKind::kMlp),
      OfTheThesis("cnn", SurrogateKind::kCnn),
      {.name = "prioritized-replay", .make = MakePrioritizedReplay, .seeds_from = 0},
      Published("nn", {kSampling}),
      Published("hc", {kHillClimbing}),
      Published("hc-failure", {kHillClimbing, false, kSeedProgress}),
      Published("hc-saliency-rnd", {kHillClimbing, true}),
      Published("hc-saliency-failure", {kHillClimbing, true, kSeedProgress}),
      Published("ga-rnd", {kGenetic}),
      Published("ga-failure", {kGenetic, false, kSeedProgress}),
      Published("ga-saliency-rnd", {kGenetic, true}),
      Published("ga-saliency-failure", {kGenetic, true, kSeedProgress})};
  return strategies;
}

std::vector<std::string_view> StrategyNames() {
  std::vector<std::string_view> names;
  std::ranges::transform(Strategies(), std::back_inserter(names), &StrategyEntry::name);
  return names;
}

const StrategyEntry& StrategyNamed(std::string_view name) {
  const auto found = std::ranges::find(Strategies(), name, &StrategyEntry::name);
  if (found == Strategies().end()) throw std::logic_error(fmt::format("no strategy '{}'", name));
  return *found;
}

void CheckLogSuits(const StrategyEntry& strategy, const TrainingLog& log) {
  if (strategy.log == StrategyEntry::Log::kUnused) return;
  if (log.path.empty()) {
    if (strategy.log == StrategyEntry::Log::kOptional) return;
    throw InputError("the strategy '{}' needs the agent's training log. Name it with --log",
                     strategy.name);
  }
  if (log.Failures().empty()) {
    throw InputError(
        "{}: the log has no failures among its {} episodes, so there is nothing to learn from. "
        "The strategy '{}' also works with --log none",
        log.path.string(), log.episodes.size(), Strategies().front().name);
  }
  if (std::ranges::none_of(log.episodes, [&](const LoggedEpisode& episode) {
        return episode.failed() && episode.progress >= strategy.seeds_from;
      })) {
    throw InputError("{}: the log has no failures from {}% of training on, where '{}' starts",
                     log.path.string(), strategy.seeds_from, strategy.name);
  }
}

}  // namespace skidpad::parking
