#pragma once

#include <functional>
#include <memory>
#include <span>

#include "skidpad/sim/drive.h"

namespace skidpad {

// Drives each road as RunDrive would, without conditions, and hands the drives over as they end.
// The drivers may not have a view. Their cars move together, in vectors.
void RunBlindDrives(std::span<const std::shared_ptr<const Road>> roads, const RoadLayout& layout,
                    const DriveSettings& settings,
                    const std::function<std::unique_ptr<Driver>()>& new_driver,
                    const std::function<void(std::size_t road, const Drive&)>& take);

}  // namespace skidpad
