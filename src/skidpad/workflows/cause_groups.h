#pragma once

#include "skidpad/methods/roads/needs.h"

namespace skidpad {

// What taking things away showed of one drive.
struct Proof {
  Needs present;
  Needs needed;
  bool fails = true;  // Or it only crosses the line.
  Needs decisive;
};

// Drives that need the same things.
struct NeedGroup {
  Needs needs;            // Beside any bend.
  bool any_bend = false;  // A bend of either hand will do.
  std::vector<std::size_t> members;
};

// Each drive's own list is noisy, because a failure on the edge needs everything. So a group needs
// only what nearly all its members do, and a small one joins a larger that explains it.
std::vector<NeedGroup> GroupByNeeds(std::span<const Proof> proofs);

}  // namespace skidpad
