#pragma once

// Whether a folder may be written to, for the one writer of a run or the many of a study.

#include "skidpad/run/run_folder.h"

namespace skidpad {

// What two manifests must share to resume one another.
Json IdentityOf(const Manifest& manifest);

// Such as "settings/budget is 10, not 20". Empty if the two are equal.
std::string FirstDifference(const Json& found, const Json& wanted);

// Without the path of any file whose fingerprint stands beside it, so that a subject may move.
Json WithoutPlaces(Json identity);

// Throws an InputError unless the folder is empty or holds the run of this manifest.
void CheckFolderSuits(const std::filesystem::path& folder, const Manifest& manifest);

void WriteManifest(const std::filesystem::path& folder, const Manifest& manifest);

}  // namespace skidpad
