// Tests a steering law with two look-ahead distances, and then a bundled network.

#include <skidpad/skidpad.h>

#include <cmath>
#include <iostream>

namespace sp = skidpad::v1;

// Steers along the circle through a point of the lane. One too far ahead cuts corners.
sp::Driver PurePursuit(std::size_t look_ahead_m) {
  const auto steer = [=](const sp::Observation& seen) {
    const auto [x_m, y_m] = seen.lane[look_ahead_m];
    return std::atan2(2 * seen.wheelbase_m * y_m, x_m * x_m + y_m * y_m);
  };
  return {.name = "pursuit-" + std::to_string(look_ahead_m) + "m", .revision = "1", .start = [=] {
            return steer;
          }};
}

void Print(const sp::Summary& summary) {
  std::cout << summary.failures << " of " << summary.simulations << " drives failed. "
            << summary.verdict << ".\n  " << summary.report.string() << '\n';
}

int main() {
  std::cout << "skidpad " << sp::Version() << '\n';
  Print(sp::Test(PurePursuit(6), {.budget = "200"}));
  Print(sp::Test(PurePursuit(16), {.budget = "200"}));
  Print(sp::Test("dave2", {.budget = "2", .domain = "speed_limit = 25"}));
}
