// For the commands that take any case or run, whatever its kind.
#pragma once

#include "skidpad/report/kind.h"
#include "skidpad/workflows/driving_runner.h"

namespace skidpad {

std::span<const CaseKind> CaseKinds();
// The kind of the runs that this command makes, or null.
const CaseKind* KindOfCommand(std::string_view command);

// The case with some of its stored settings replaced. Errors start with `where`.
Case CheckedCase(const Case& test, const std::string& where, std::span<const Fields> overrides);
// Loads `other` or, where that is empty, the stored subject.
Rig OpenRig(std::string_view kind, const Json& stored, const std::string& where,
            const SubjectName& other);

}  // namespace skidpad
