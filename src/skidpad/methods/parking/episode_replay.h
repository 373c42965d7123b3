#pragma once

#include "skidpad/drivers/parking_agent.h"
#include "skidpad/methods/parking/episode_files.h"

namespace skidpad::parking {

struct ReplayOptions {
  // It drives every episode. If it is empty, recorded actions are replayed, and the bundled agent
  // drives where there are none.
  SubjectName agent;
  // Without it, an entry keeps the rule that it recorded, and the others are exact.
  std::optional<Collisions> collisions;
  int threads = 1;
};

// Calls `report` in the file's order. A record with a problem gets an empty episode. Throws an
// InputError if no episode could be run.
void ReplayEpisodes(const std::string& source, const ReplayOptions& options,
                    const std::function<void(const EpisodeRecord&, const Episode&)>& report);

}  // namespace skidpad::parking
