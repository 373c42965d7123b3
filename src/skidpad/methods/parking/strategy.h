#pragma once

#include <functional>
#include <memory>

#include "skidpad/drivers/parking_agent.h"
#include "skidpad/methods/parking/surrogate.h"
#include "skidpad/methods/parking/variation.h"

namespace skidpad::parking {

// Chooses tests. It never sees the agent, so it learns only from simulations that are counted.
class Strategy {
 public:
  virtual ~Strategy() = default;

  // From 1 to `most` valid configurations, or none if it has run out. It may depend only on `rng`
  // and on what it has observed.
  virtual std::vector<Configuration> Propose(std::size_t most, Rng& rng) = 0;
  virtual void Observe(const Configuration& /*test*/, const Episode& /*episode*/) {}
};

// How hard the published searches try for each test.
struct Effort {
  Operators operators = Operators::kIndago;
  int rounds = 100;  // Generations, or steps uphill.
  int samples = 100'000;
};

// What a strategy may use. All of it outlives the strategy.
struct StrategyContext {
  const TrainingLog& log;
  const Surrogate* surrogate;  // If its entry asks for one.
  Effort effort;
  int threads = 1;
};

struct StrategyEntry {
  enum class Log { kUnused, kOptional, kRequired };

  std::string_view name;
  Log log = Log::kRequired;
  std::function<std::unique_ptr<Strategy>(const StrategyContext&)> make;
  std::optional<SurrogateKind> surrogate;  // Its usual one, if it needs any.
  Effort effort;
  double seeds_from = -1;  // If it starts from the log's failures: their least progress.
};

// The default is the first.
const std::vector<StrategyEntry>& Strategies();
std::vector<std::string_view> StrategyNames();
const StrategyEntry& StrategyNamed(std::string_view name);

// Throws an InputError that names the cause if the strategy cannot work from this log.
void CheckLogSuits(const StrategyEntry& strategy, const TrainingLog& log);

enum class Search { kSampling, kHillClimbing, kGenetic };
struct PublishedSearch {
  Search search;
  bool saliency = false;
  double seeds_from = -1;
};

std::unique_ptr<Strategy> MakeRandom(const StrategyContext& context);
std::unique_ptr<Strategy> MakePrioritizedReplay(const StrategyContext& context);
std::unique_ptr<Strategy> MakePublished(PublishedSearch search, const StrategyContext& context);
std::unique_ptr<Strategy> MakeAdaptive(const StrategyContext& context);

}  // namespace skidpad::parking
