#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "skidpad/base/geometry.h"

namespace skidpad {

// A SplitMix64 random stream. The standard library's distributions differ between vendors, and a
// stored seed must mean the same everywhere, so the draws are defined here.
class Rng {
 public:
  // Streams with different `purpose` or `index` are independent.
  explicit Rng(std::uint64_t seed, std::string_view purpose = {}, std::uint64_t index = 0);

  std::uint64_t Bits();
  // A seed for something else. It has 53 bits, so any JSON reader keeps it exact.
  std::uint64_t Seed() { return Bits() >> 11U; }
  double Uniform() { return static_cast<double>(Seed()) * 0x1p-53; }
  double Uniform(double low, double high) { return low + (high - low) * Uniform(); }
  double Uniform(Interval range) { return Uniform(range.low, range.high); }
  // Both ends are included.
  int Integer(int low, int high);
  std::size_t Index(std::size_t size);
  // An index drawn in proportion to its weight.
  std::size_t Weighted(std::span<const double> weights);
  bool Chance(double probability) { return Uniform() < probability; }
  double Sign() { return Chance(0.5) ? 1 : -1; }
  double Normal();
  // 0 to `size` - 1, shuffled.
  std::vector<std::size_t> Permutation(std::size_t size);

 private:
  std::uint64_t state_;
};

}  // namespace skidpad
