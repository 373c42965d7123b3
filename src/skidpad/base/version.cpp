#include "skidpad/base/version.h"

namespace skidpad {

std::string_view ProgramVersion() { return SKIDPAD_VERSION; }

}  // namespace skidpad
