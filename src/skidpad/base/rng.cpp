#include "skidpad/base/rng.h"

#include <numeric>

#include "skidpad/base/hash.h"
#include "skidpad/base/order.h"

namespace skidpad {

Rng::Rng(std::uint64_t seed, std::string_view purpose, std::uint64_t index) {
  Fingerprint fingerprint;
  fingerprint.Add(seed);
  for (const char letter : purpose)
    fingerprint.Add(std::uint64_t{static_cast<unsigned char>(letter)});
  fingerprint.Add(index);
  state_ = fingerprint.value();
}

std::uint64_t Rng::Bits() {
  state_ += kGoldenGamma;
  return MixBits(state_);
}

int Rng::Integer(int low, int high) {
  return low + static_cast<int>(Index(static_cast<std::size_t>(high - low) + 1));
}

std::size_t Rng::Index(std::size_t size) {
  return static_cast<std::size_t>(Uniform() * static_cast<double>(size));
}

std::size_t Rng::Weighted(std::span<const double> weights) {
  double left = Uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t i = 0; i + 1 < weights.size(); ++i) {
    left -= weights[i];
    if (left < 0) return i;
  }
  return weights.size() - 1;
}

std::vector<std::size_t> Rng::Permutation(std::size_t size) {
  std::vector<std::size_t> order = Indices(size);
  for (std::size_t left = size; left > 1; --left) std::swap(order[left - 1], order[Index(left)]);
  return order;
}

double Rng::Normal() {
  const double radius = std::sqrt(-2 * std::log(1 - Uniform()));
  return radius * std::cos(2 * kPi * Uniform());
}

}  // namespace skidpad
