"""What Python objects cost, in CPU time. It runs in the Python that the module was built for."""

import json
import tempfile
import time
from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

import skidpad

Floats = NDArray[np.float64]
STEPS_A_SECOND = 15


def winding_roads(task: skidpad.GeneratorTask) -> Generator[list[Floats], list[skidpad.Outcome]]:
    """One road of 200 m at a time, as a generator that learns from each outcome would."""
    while True:
        points = 250 + 250j + np.cumsum(20 * np.exp(1j * task.rng.uniform(-0.4, 0.4, 11).cumsum()))
        yield [np.column_stack([points.real, points.imag])]


def drives_a_second() -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        found = skidpad.search_roads(
            winding_roads, "planner", budget=3000, map_size=500, threads=1, out=folder
        )
        return found.simulations / (time.process_time() - start)


def step_us(camera: skidpad.Camera | None) -> float:
    driver = skidpad.Driver(lambda task: lambda seen: 0.0, camera=camera)
    start = time.process_time()
    drives = skidpad.drive([[(10, 10), (900, 10)]] * 40, driver, map_size=1000, jitter=0)
    steps = STEPS_A_SECOND * sum(drive["sim_seconds"] or 0 for drive in drives)
    return 1e6 * (time.process_time() - start) / steps


if __name__ == "__main__":
    figures = {
        "Planner drives a second for a Python generator": drives_a_second(),
        "A whole step of a Python driver, µs": step_us(None),
        "The same with a frame of one pixel, µs": step_us(skidpad.Camera(1, 1)),
    }
    print(json.dumps(figures))
