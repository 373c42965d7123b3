#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

namespace skidpad {

enum class Architecture {
  kDave2,     // DeepManeuver's small network.
  kPilotnet,  // NVIDIA's five convolutions.
};
inline constexpr std::array<std::string_view, 2> kArchitectureNames{"dave2", "pilotnet"};

struct TrainingOptions {
  Architecture architecture = Architecture::kDave2;
  std::filesystem::path out;  // The ONNX file. Its card goes beside it. Neither may exist yet.
  std::int64_t frames = 200'000;
  std::uint64_t seed = 1;
  int threads = 1;
  std::function<void(double share_done)> on_progress;
};

struct TrainingSummary {
  std::int64_t frames = 0;
  double steering_error_deg = 0;  // Root mean square over the last twentieth, all of it unseen.
};

// Trains a network to imitate a careful driver, on frames that are each rendered afresh.
TrainingSummary TrainDriver(const TrainingOptions& options);

}  // namespace skidpad
