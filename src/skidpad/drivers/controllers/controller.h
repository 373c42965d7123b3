#pragma once

#include <functional>

#include "skidpad/drivers/decoders/decoder.h"

namespace skidpad {

struct ControlStep {
  const Car& car;
  double speed_mps;
  double dt_s;  // Since the step before.
};

// Gives the road-wheel angle that follows a decoder's guidance. It may remember earlier steps, so
// each drive takes a copy of the card's.
using Controller = std::function<double(const Guidance&, const ControlStep&)>;

// A `kind` of [controller].
struct ControllerKind {
  std::string_view name;
  KeyList keys;
  bool takes_path;
  Controller (*read)(const Fields& table);
};

std::span<const ControllerKind> ControllerKinds();

}  // namespace skidpad
