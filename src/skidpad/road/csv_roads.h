#pragma once

#include <istream>

#include "skidpad/road/road_files.h"

namespace skidpad {

// Reads a table of x and y. docs/reference/roads.md says what splits it into roads. `first_line` is
// the number of the stream's next line in the file.
void ReadCsvRoads(std::istream& stream, const std::filesystem::path& path, std::size_t first_line,
                  const RoadVisitor& visit);

}  // namespace skidpad
