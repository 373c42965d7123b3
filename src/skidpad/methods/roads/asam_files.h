#pragma once

// ASAM's formats, which CARLA, esmini and most commercial simulators read.

#include <string>

#include "skidpad/drivers/domain.h"

namespace skidpad {

// OpenDRIVE 1.6, from lines and arcs alone.
std::string ToOpenDrive(const Road& road, const RoadLayout& layout, std::string_view name);

// OpenSCENARIO 1.2: the car at the start of its lane in `road_file`, speeding up to the limit.
std::string ToOpenScenario(const Road& road, const Domain& domain, std::string_view name,
                           std::string_view road_file);

}  // namespace skidpad
