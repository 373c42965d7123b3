#pragma once

#include <array>
#include <string_view>

#include "skidpad/drivers/imitation.h"
#include "skidpad/drivers/subject.h"

namespace skidpad {

enum class Architecture {
  kDave2,     // DeepManeuver's small network.
  kPilotnet,  // NVIDIA's five convolutions.
};
inline constexpr std::array<std::string_view, 2> kArchitectureNames{"dave2", "pilotnet"};

enum class Schooling {
  kSkidpad,       // Fresh frames from all over the road.
  kDeepManeuver,  // Its authors' recipe, for dave2.
  kSbft,          // The competition's: only from the middle of the lane.
};
inline constexpr std::array<std::string_view, 3> kSchoolingNames{"skidpad", "deepmaneuver", "sbft"};

// Trains a new network.
TrainingSummary TrainDriver(Architecture architecture, const TrainingOptions& options,
                            Schooling schooling = Schooling::kSkidpad);

// Only an ONNX file is. The second throws an InputError that says so.
bool IsAdaptable(const Subject& subject);
void CheckAdaptable(const Subject& subject);

// Lessons from the domain, for this subject's camera.
Teacher TeacherFor(const Subject& subject, const Domain& domain);

// Fine-tunes a copy of the subject's own graph. The new card names the original, and `purpose`
// completes "It was retrained ...".
TrainingSummary AdaptDriver(const Subject& subject, const Teacher& teacher,
                            std::string_view purpose, const TrainingOptions& options);

}  // namespace skidpad
