#pragma once

// The statistics of Stable-Baselines3's VecNormalize, which it saves apart from the model.

#include "skidpad/drivers/baselines_policy.h"

namespace skidpad {

// Where people, CheckpointCallback and the RL Zoo put them.
std::optional<std::filesystem::path> StatisticsBeside(const std::filesystem::path& archive);

// One for each value of `parts`. Empty if only rewards were normalised.
std::vector<InputScaling> ReadStatistics(const std::filesystem::path& path,
                                         std::span<const ObservationPart> parts);

}  // namespace skidpad
