#pragma once

#include "skidpad/methods/selection/evaluation.h"

namespace skidpad::service {

// The tool at HOST:PORT. An answer that breaks the competition's rules is an InputError.
std::unique_ptr<selection::Tool> Connect(const std::string& address, double timeout_s);

}  // namespace skidpad::service
