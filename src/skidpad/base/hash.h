#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace skidpad {

inline constexpr std::uint64_t kGoldenGamma = 0x9e3779b97f4a7c15;

// SplitMix64's finaliser: every input bit affects every output bit.
constexpr std::uint64_t MixBits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

// A quick hash of a sequence of numbers, for seeds and for telling whether two drives are the same.
class Fingerprint {
 public:
  void Add(std::uint64_t bits) { value_ = MixBits((value_ ^ bits) + kGoldenGamma); }
  void Add(double number) { Add(std::bit_cast<std::uint64_t>(number)); }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

// SHA-256, in hexadecimal, of `text` followed by the contents of `files`.
std::string Sha256(std::string_view text, std::span<const std::filesystem::path> files = {});

}  // namespace skidpad
