"""Tests a steering law, and looks closely at its first failure."""

import math
from collections.abc import Callable

import numpy as np

import skidpad

LOOK_AHEAD_M = 11


def pure_pursuit(task: skidpad.Task) -> Callable[[skidpad.Observation], float]:
    scene = task.scene
    centre = scene.nodes @ [1, 1j]
    ahead = np.gradient(centre)
    lane = centre + 1j * scene.lane_left_m * ahead / abs(ahead)

    def steer(seen: skidpad.Observation) -> float:
        car = seen.state
        goal = lane[min(int(seen.along_m) + LOOK_AHEAD_M, len(lane) - 1)]
        local = (goal - complex(car.x_m, car.y_m)) * np.exp(-1j * car.heading_rad)
        return math.atan2(2 * scene.wheelbase_m * local.imag, abs(local) ** 2)

    return steer


driver = skidpad.Driver(pure_pursuit)

if __name__ == "__main__":
    found = skidpad.test(driver, budget=100, oob_tolerance=0.1)
    print(f"{found['failures']} of {found['simulations']} drives fail: {found['report']}")
    samples = skidpad.trace(found["cases"][0], driver).samples
    print(f"The first leaves its lane after {samples['along_m'][-1]:.0f} m.")
