#pragma once

// What every study's command needs to run on more than one machine.

#include "flags.h"
#include "skidpad/run/shards.h"

namespace skidpad::app {

std::vector<Flag> SharingFlags();

// Runs a study's jobs here, resuming whatever others have done, or else only this process's share.
// True if all are done, so that the tables can follow.
bool RunOrShare(const Arguments& arguments, std::string_view command,
                const std::function<StudyJobs()>& list_jobs);

// Runs the study that another process asked for. `own` adds this process's options.
Exit RunRequest(const StudyRequest& request, const Json& own);

}  // namespace skidpad::app
