#pragma once

#include "skidpad/drivers/imitation.h"

namespace skidpad {

inline constexpr std::int64_t kDeepManeuverFrames = 82'193;
inline constexpr int kDeepManeuverEpochs = 100;

// Trains the `dave2` graph afresh as DeepManeuver's authors did theirs: over and over on one set of
// frames, which is kept in memory, with dropout, and with mirrored, blurred and noisy copies.
TrainingSummary TrainAsDeepManeuver(nn::Graph& graph, const ModelCard& card, const Teacher& teacher,
                                    const TrainingOptions& options);

}  // namespace skidpad
