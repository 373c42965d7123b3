#pragma once

#include <filesystem>

#include "skidpad/base/json.h"

namespace skidpad {

// Cases and subjects name their files by absolute paths. Where one is gone, because the project has
// moved, this finds it again from `stored_in`, which moved with it. Hashes then say if it is the
// same.
Json Relocated(Json stored, const std::filesystem::path& stored_in);

// The same for the recorded world of a case's spec or of a domain.
void RelocateWorld(Json& holder, const std::filesystem::path& stored_in);

}  // namespace skidpad
