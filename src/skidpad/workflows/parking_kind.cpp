#include "skidpad/workflows/kinds.h"

namespace skidpad {

CaseKind ParkingKind() { return {}; }

}  // namespace skidpad
