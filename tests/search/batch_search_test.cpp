#include <gtest/gtest.h>

#include <bit>

#include "skidpad/search/genetic.h"
#include "skidpad/search/hill_climbing.h"

namespace skidpad {
namespace {

using Bits = std::uint32_t;

// The share of 32 bits that are set, times `scale`.
BatchProblem<Bits> OneMax(double scale, int& scored) {
  const auto flipped = [](Bits bits, Rng& rng) { return bits ^ (1U << rng.Index(32)); };
  return {.start = [](Rng& rng) { return static_cast<Bits>(rng.Bits()); },
          .score =
              [scale, &scored](std::span<const Bits> batch) {
                std::vector<double> scores;
                for (const Bits bits : batch) scores.push_back(scale * std::popcount(bits) / 32);
                scored += static_cast<int>(batch.size());
                return scores;
              },
          .mutate =
              [=](std::span<Bits> batch, Rng& rng) {
                for (Bits& bits : batch) bits = flipped(bits, rng);
              },
          .neighbours =
              [=](Bits bits, std::size_t count, Rng& rng) {
                std::vector<Bits> mutants(count);
                for (Bits& mutant : mutants) mutant = flipped(bits, rng);
                return mutants;
              },
          .cross =
              [](Bits& first, Bits& second, Rng& rng) {
                const Bits swapped = (first ^ second) & (~0U << rng.Index(32));
                first ^= swapped;
                second ^= swapped;
              }};
}

TEST(BatchSearch, ClimbingAndEvolvingBeatSampling) {
  int scored = 0;
  Rng rng(1);
  EXPECT_LT(BestSample(OneMax(1, scored), 2600, rng).score, 0.9);
  EXPECT_EQ(scored, 2600);
  EXPECT_EQ(Climb(OneMax(1, scored), {}, rng).genome, ~0U);
  EXPECT_EQ(Evolve(OneMax(1, scored), {}, rng).genome, ~0U);
}

TEST(BatchSearch, AStalledSearchGivesUp) {
  int scored = 0;
  Rng rng(1);
  Climb(OneMax(0, scored), {}, rng);
  EXPECT_EQ(scored, 1 + 20 * 49);
  scored = 0;
  Evolve(OneMax(0, scored), {}, rng);
  // 21 generations of children, the last ten with newcomers.
  EXPECT_EQ(scored, 50 + 21 * 48 + 10 * 10);
}

}  // namespace
}  // namespace skidpad
