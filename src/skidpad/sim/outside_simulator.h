#pragma once

#include <functional>
#include <string>

#include "skidpad/sim/simulator.h"

namespace skidpad {

// Makes a simulator other than the built-in one. It need not draw the scene's boards.
struct OutsideSimulator {
  using Maker = std::function<std::unique_ptr<Simulator>()>;

  // Null if `maker` is not one of these.
  static const OutsideSimulator* Behind(const Maker& maker) {
    return maker.target<OutsideSimulator>();
  }
  std::unique_ptr<Simulator> operator()() const { return make(); }

  std::string name;  // With its version, as runs store it.
  Maker make;
};

}  // namespace skidpad
