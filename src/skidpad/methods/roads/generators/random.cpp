// Valid roads of random curvature in random worlds. Their failures give a failure rate.
#include "skidpad/methods/roads/generator.h"

namespace skidpad {
namespace {

class RandomGenerator final : public RoadGenerator {
 public:
  explicit RandomGenerator(Domain domain) : domain_(std::move(domain)) {}

  std::vector<RoadTest> Propose(Rng& rng) override {
    std::vector<RoadTest> batch(128);
    for (RoadTest& test : batch)
      test = {RandomRoad(domain_.Roads(), rng).points(), domain_.DrawConditions(rng)};
    return batch;
  }

  void Observe(const RoadTest& /*road*/, const RoadResult& /*result*/) override {}

 private:
  Domain domain_;
};

}  // namespace

std::unique_ptr<RoadGenerator> MakeRandom(const GeneratorTask& task) {
  return std::make_unique<RandomGenerator>(task.domain);
}

}  // namespace skidpad
