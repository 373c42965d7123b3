#pragma once

// Donkeycar's recordings: a file for each record, or the newer catalogues of JSON Lines.

#include "skidpad/drivers/driving_log.h"

namespace skidpad {

bool IsDonkeyTub(const std::filesystem::path& folder);
// Adds the frames of the tub at `log.path`, in their order and without the deleted ones.
void ReadDonkeyTub(DrivingLog& log);

}  // namespace skidpad
