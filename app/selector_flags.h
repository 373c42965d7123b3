#pragma once

#include "flags.h"
#include "skidpad/methods/selection/ranker.h"

namespace skidpad::app {

// The selector, and the set-up of the history.
std::vector<Flag> SelectorFlags();
Flag HistoryFlag();

selection::SelectorOptions ReadSelectorOptions(const Arguments& arguments);
// Null if `name` is the path of a saved selector.
const selection::SelectorEntry* EntryOrFile(const std::string& name);
selection::Ranker LoadRanker(const std::string& path, const Arguments& arguments);
// The saved selector, or the named one trained on --history.
selection::Ranker ReadRanker(const Arguments& arguments);

// Two roads with one id are an error.
std::vector<RoadRecord> ReadSuite(const std::string& path, const std::string& source = "");

}  // namespace skidpad::app
