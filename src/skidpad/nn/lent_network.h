#pragma once

#include <functional>
#include <string>

#include "skidpad/base/json.h"
#include "skidpad/nn/network.h"

namespace skidpad::nn {

// A host's network, in place of a model's file and its card. Its sessions give an empty gradient if
// it has none.
struct LentNetwork {
  std::function<std::unique_ptr<Network>()> load;
  std::string version;  // Stands for the weights in a fingerprint.
  std::shared_ptr<const Json> card;
  std::string card_where;
};

}  // namespace skidpad::nn
