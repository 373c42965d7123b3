// Steers by how far to the side the path's nearest point is, by its sum and by its change.
#include "skidpad/drivers/controllers/controller.h"

namespace skidpad {
namespace {

struct Pid {
  double proportional, integral, derivative;
  std::optional<double> last_m;
  double sum_ms = 0;
  double steer_rad = 0;

  double operator()(const Guidance& guidance, const ControlStep& step) {
    if (guidance.path.empty()) {
      last_m.reset();
      return steer_rad;
    }
    const double error_m = guidance.path.front().y;
    const double rate_mps = (error_m - last_m.value_or(error_m)) / step.dt_s;
    last_m = error_m;
    if (std::abs(steer_rad) < step.car.max_steer_rad || error_m * steer_rad < 0)
      sum_ms += error_m * step.dt_s;
    return steer_rad = proportional * error_m + integral * sum_ms + derivative * rate_mps;
  }
};

Controller ReadPid(const Fields& table) {
  // The defaults damp the saloon about critically at 30 km/h.
  constexpr Interval kGains{0, 1000};
  return Pid{Radians(table.Number("p_deg_per_m", kGains, 8)),
             Radians(table.Number("i_deg_per_m_s", kGains, 0)),
             Radians(table.Number("d_deg_per_mps", kGains, 6))};
}

}  // namespace

ControllerKind PidControl() {
  return {"pid", {"p_deg_per_m", "i_deg_per_m_s", "d_deg_per_mps"}, /*takes_path=*/true, ReadPid};
}

}  // namespace skidpad
