#pragma once

#include "skidpad/drivers/parking_agent.h"
#include "skidpad/stats/clustering.h"

namespace skidpad::parking {

struct Trial {
  Configuration configuration;
  Episode episode;
  bool is_new = false;  // A failure unlike the log's and the earlier ones.
};

struct Diversity {
  ClusterSpread input;   // Of the configurations.
  ClusterSpread output;  // Of the paths.
};

// Indago's measures for one run of each strategy. Their failures are clustered together, so each
// score depends on the competitors.
std::vector<Diversity> PooledDiversity(std::span<const std::vector<Trial>> runs, Rng& rng);

}  // namespace skidpad::parking
