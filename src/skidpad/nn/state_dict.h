#pragma once

#include <map>
#include <string>
#include <string_view>

#include "skidpad/nn/graph.h"

namespace skidpad::nn {

// The tensors of a state_dict that torch.save wrote, in either of its formats. No pickled code is
// run, and a file that names any is refused. Errors are InputErrors without the file's name.
std::map<std::string, TensorData> ParseStateDict(std::string_view bytes);

}  // namespace skidpad::nn
