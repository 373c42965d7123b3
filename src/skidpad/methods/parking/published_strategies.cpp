// Indago's strategies. Each test comes from a search of its own, and none learns from a verdict.

#include <algorithm>

#include "skidpad/base/parallel.h"
#include "skidpad/methods/parking/strategy.h"
#include "skidpad/search/genetic.h"
#include "skidpad/search/hill_climbing.h"

namespace skidpad::parking {
namespace {

template <class Draw>
std::vector<Configuration> Several(std::size_t count, const Draw& draw) {
  std::vector<Configuration> drawn(count);
  std::ranges::generate(drawn, draw);
  return drawn;
}

// The log's failures, drawn without replacement, and the later ones more readily.
class FailureUrn {
 public:
  FailureUrn(const TrainingLog& log, double least_progress) {
    for (const LoggedEpisode& episode : log.episodes) {
      if (episode.failed() && episode.progress >= least_progress) failures_.push_back(&episode);
    }
  }

  [[nodiscard]] std::size_t size() const { return failures_.size(); }

  // An empty urn is filled again.
  Configuration Draw(Rng& rng) {
    if (left_.empty()) {
      left_ = failures_;
      for (const LoggedEpisode* failure : left_) weights_.push_back(failure->progress);
    }
    const auto index = static_cast<std::ptrdiff_t>(rng.Weighted(weights_));
    const LoggedEpisode* drawn = left_[index];
    left_.erase(left_.begin() + index);
    weights_.erase(weights_.begin() + index);
    return drawn->configuration;
  }

 private:
  std::vector<const LoggedEpisode*> failures_;
  std::vector<const LoggedEpisode*> left_;
  std::vector<double> weights_;
};

class RandomStrategy final : public Strategy {
 public:
  std::vector<Configuration> Propose(std::size_t most, Rng& rng) override {
    return Several(most, [&] { return RandomConfiguration(rng); });
  }
};

class PrioritizedReplay final : public Strategy {
 public:
  explicit PrioritizedReplay(const TrainingLog& log) : urn_(log, 0), left_(urn_.size()) {}

  std::vector<Configuration> Propose(std::size_t most, Rng& rng) override {
    const std::size_t count = std::min(most, left_);
    left_ -= count;
    return Several(count, [&] { return urn_.Draw(rng); });
  }

 private:
  FailureUrn urn_;
  std::size_t left_;
};

class SurrogateSearch final : public Strategy {
 public:
  SurrogateSearch(PublishedSearch search, const StrategyContext& context)
      : search_(search), context_(context), urn_(context.log, search.seeds_from) {}

  // Each search has its own stream, so the size of a batch makes no difference.
  std::vector<Configuration> Propose(std::size_t most, Rng& rng) override {
    std::vector<std::pair<std::uint64_t, Configuration>> jobs(
        std::min<std::size_t>(most, context_.threads));
    for (auto& [seed, first] : jobs) {
      seed = rng.Seed();
      first = seeded() ? urn_.Draw(rng) : RandomConfiguration(rng);
    }
    return ParallelMap(jobs.size(), context_.threads, [&](std::size_t i) {
      Rng own(jobs[i].first);
      return Find(jobs[i].second, own);
    });
  }

 private:
  using Guide = std::vector<Influence>;  // Empty without saliency.

  [[nodiscard]] bool seeded() const { return search_.seeds_from >= 0; }

  [[nodiscard]] std::vector<Guide> GuidesFor(std::span<const Configuration> batch) const {
    std::vector<Guide> guides(batch.size());
    if (!search_.saliency) return guides;
    const learn::Matrix saliency = context_.surrogate->Saliency(batch);
    for (std::size_t i = 0; i < batch.size(); ++i)
      guides[i] = Influences(saliency[i], batch[i].row_spots, context_.surrogate->kind());
    return guides;
  }

  // Leaves the configuration alone if its mutant is invalid.
  bool TryMutation(Configuration& configuration, const Guide& guide, Rng& rng) const {
    const Operators operators = context_.effort.operators;
    Configuration mutant = guide.empty() ? Mutant(configuration, operators, rng)
                                         : GuidedMutant(configuration, guide, operators, rng);
    if (!mutant.IsValid()) return false;
    configuration = std::move(mutant);
    return true;
  }

  [[nodiscard]] BatchProblem<Configuration> Problem() const {
    return {.score = [this](auto batch) { return context_.surrogate->FailureChances(batch); },
            .mutate =
                [this](std::span<Configuration> batch, Rng& rng) {
                  const std::vector<Guide> guides = GuidesFor(batch);
                  for (std::size_t i = 0; i < batch.size(); ++i)
                    TryMutation(batch[i], guides[i], rng);
                },
            .neighbours =
                [this](const Configuration& centre, std::size_t count, Rng& rng) {
                  const Guide guide = GuidesFor({&centre, 1})[0];
                  return Several(count, [&] {
                    Configuration mutant = centre;
                    // In a full lot at the edge of its ranges, hardly any mutant is valid.
                    for (int left = 100; left > 0 && !TryMutation(mutant, guide, rng);) --left;
                    return mutant;
                  });
                },
            .cross = [this](Configuration& first, Configuration& second,
                            Rng& rng) { Cross(first, second, context_.effort.operators, rng); }};
  }

  Configuration Find(const Configuration& first, Rng& rng) const {
    BatchProblem<Configuration> problem = Problem();
    const Effort& effort = context_.effort;
    if (search_.search == Search::kHillClimbing) {
      problem.start = [&](Rng&) { return first; };
      return Climb(problem, {.rounds = effort.rounds}, rng).genome;
    }
    GeneticOptions options{.generations = effort.rounds};
    problem.start = RandomConfiguration;
    if (seeded()) {
      options.newcomers = options.dropped;
      problem.start = [urn = FailureUrn(context_.log, search_.seeds_from)](Rng& stream) mutable {
        return urn.Draw(stream);
      };
    }
    return search_.search == Search::kSampling ? BestSample(problem, effort.samples, rng).genome
                                               : Evolve(problem, options, rng).genome;
  }

  PublishedSearch search_;
  StrategyContext context_;
  FailureUrn urn_;
};

}  // namespace

std::unique_ptr<Strategy> MakeRandom(const StrategyContext& /*context*/) {
  return std::make_unique<RandomStrategy>();
}

std::unique_ptr<Strategy> MakePrioritizedReplay(const StrategyContext& context) {
  return std::make_unique<PrioritizedReplay>(context.log);
}

std::unique_ptr<Strategy> MakePublished(PublishedSearch search, const StrategyContext& context) {
  return std::make_unique<SurrogateSearch>(search, context);
}

}  // namespace skidpad::parking
