#include "skidpad/sim/conditions/condition.h"

namespace skidpad {
namespace {

// A delay of part of a step blends the two commands around it.
Relay Delay(double delay_ms, Rng /*rng*/) {
  return [delay_ms, sent = std::vector<Controls>()](Controls asked, double dt_s) mutable {
    sent.push_back(asked);
    const double step =
        std::max(0.0, static_cast<double>(sent.size() - 1) - delay_ms / 1000 / dt_s);
    const Controls before = sent[static_cast<std::size_t>(step)];
    const Controls after = sent[static_cast<std::size_t>(std::ceil(step))];
    const double share = step - std::floor(step);
    return Controls{std::lerp(before.steer_rad, after.steer_rad, share),
                    std::lerp(before.pedal, after.pedal, share)};
  };
}

}  // namespace

Condition LatencyCondition() {
  return {.name = "latency",
          .unit = "ms",
          .meaning = "From a frame to its command reaching the car",
          .words = "with late commands",
          .range = {0, 1000},
          .everyday = {0, 200},
          .noticeable = 40,
          .strong = 120,
          .relay = Delay};
}

}  // namespace skidpad
