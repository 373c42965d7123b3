#include "skidpad/workflows/kinds.h"

namespace skidpad {

CaseKind AssessmentKind() { return {}; }

}  // namespace skidpad
