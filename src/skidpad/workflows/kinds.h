#pragma once

// The kinds of case whose subject is no driver, for the commands that take any case or run.

#include <array>

#include "skidpad/workflows/replay.h"
#include "skidpad/workflows/run_report.h"

namespace skidpad {

struct CaseKind {
  std::string_view name;         // A case's `kind`.
  std::string_view run_command;  // The manifest's `command` of a run of such cases.
  // `moved` names another subject, or is empty for the stored one.
  Replay (*replay)(const CaseFile& file, const std::string& where, const SubjectName& moved);
  RunSummary (*rewrite_report)(const std::filesystem::path& folder, const SubjectName& moved,
                               int threads);
};

CaseKind ParkingKind();
CaseKind AssessmentKind();

inline std::array<CaseKind, 2> OtherKinds() { return {ParkingKind(), AssessmentKind()}; }

}  // namespace skidpad
