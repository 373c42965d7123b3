"""A hill climber enters a contest against two built-in generators."""

from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

import skidpad

Floats = NDArray[np.float64]


def road_of(turns: Floats) -> Floats:
    steps = 15 * np.exp(1j * np.cumsum(turns))
    points = np.cumsum(steps)
    points += 100 + 100j - points.mean()
    return np.column_stack([points.real, points.imag])


def climber(task: skidpad.GeneratorTask) -> Generator[list[Floats], list[skidpad.Outcome]]:
    best = np.zeros(10)
    while True:
        mutants = (best + task.rng.normal(0, 0.2, (16, best.size))).clip(-0.7, 0.7)
        outcomes = yield [road_of(turns) for turns in mutants]
        margins = [outcome["measures"].get("min_margin_m", np.inf) for outcome in outcomes]
        best = mutants[np.argmin(margins)]


if __name__ == "__main__":
    entrants: list[str | skidpad.RoadGenerator] = [climber, "random", "crag"]
    for line in skidpad.compete(entrants, "planner", risk=1.4, budget=100, repetitions=3):
        print(f"{line['generator']}: {line['failures']:.1f} failures in {line['cells']:.1f} cells")
