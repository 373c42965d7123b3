#pragma once

// What every study's command needs to run on more than one machine.

#include "flags.h"
#include "skidpad/run/shards.h"

namespace skidpad::app {

std::vector<Flag> SharingFlags();

// Called before a study runs. True if this process has done its share, and must not go on to the
// tables. Otherwise the study runs as usual, and finds in its folder whatever others have done.
bool ShareOut(const Arguments& arguments, std::string_view command,
              const std::function<StudyJobs()>& list_jobs);

// Runs the study that another process asked for. `own` adds this process's options.
Exit RunRequest(const StudyRequest& request, const Json& own);

}  // namespace skidpad::app
