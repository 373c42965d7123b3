"""The object through which a generator has its roads driven."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from .budget import TimeBudget
from .program import program
from .tests_generation import RoadTestFactory, xy
from .validation import TestValidator
from .visualization import RoadTestVisualizer

OUT_OF_TIME = 123


class Record(NamedTuple):
    timer: float
    pos: list[float]
    dir: list[float]
    vel: list[float]
    steering: float
    steering_input: float
    brake: float
    brake_input: float
    throttle: float
    throttle_input: float
    wheelspeed: float
    vel_kmh: int
    is_oob: bool
    oob_counter: int
    max_oob_percentage: float
    oob_distance: float
    oob_percentage: float


@dataclass
class Stats:
    test_generated: int = 0
    test_valid: int = 0
    test_invalid: int = 0
    test_passed: int = 0
    test_failed: int = 0
    test_in_error: int = 0
    obes: int = 0


@dataclass
class Executor:
    _keep: Callable[[RoadTestFactory.RoadTest], None]
    time_budget: TimeBudget
    test_validator: TestValidator
    oob_tolerance: float
    result_folder: str
    road_visualizer: RoadTestVisualizer | None = None

    def __post_init__(self) -> None:
        self.stats = Stats()
        self.real_seconds = 0.0
        self.simulated_seconds = 0.0

    def __deepcopy__(self, memo: object) -> Executor:
        """There is one budget and one result folder, however often a search copies its problem."""
        return self

    def run(self, generator: Any) -> None:
        try:
            generator(executor=self, map_size=self.test_validator.map_size).start()
        except SystemExit as end:
            if end.code not in (OUT_OF_TIME, 0, None):
                raise

    def execute_test(self, the_test: Any) -> tuple[str, str, list[Record]]:
        self.time_budget.note_test()
        if self.is_over():
            raise SystemExit(OUT_OF_TIME)
        if not isinstance(the_test, RoadTestFactory.RoadTest):
            self._count(None)
            return "INVALID", "Wrong type", []
        start = time.monotonic()
        driven = program().ask(road_points=xy(the_test.road_points))
        if self.is_over():
            raise SystemExit(OUT_OF_TIME)
        the_test.set_validity(driven["is_valid"], driven["validation_message"])
        records = driven["execution_data"] = list(
            map(Record._make, driven.get("execution_data", []))
        )
        if driven["is_valid"]:
            for key in ("execution_data", "test_outcome", "description", "features"):
                setattr(the_test, key, driven[key])
            self.time_budget.simulations += 1
            self.real_seconds += time.monotonic() - start
            self.simulated_seconds += records[-1].timer if records else 0
            self.stats.obes += driven["test_outcome"] == "FAIL" and records[-1].is_oob
        self._count(driven.get("test_outcome"))
        self._keep(the_test)
        if self.road_visualizer is not None:
            self.road_visualizer.visualize_road_test(the_test)
        if not driven["is_valid"]:
            return "INVALID", driven["validation_message"], []
        return driven["test_outcome"], driven["description"], records

    def _count(self, outcome: str | None) -> None:
        stats = self.stats
        stats.test_generated += 1
        stats.test_valid += outcome is not None
        stats.test_invalid += outcome is None
        stats.test_passed += outcome == "PASS"
        stats.test_failed += outcome == "FAIL"
        stats.test_in_error += outcome == "ERROR"

    def validate_test(self, the_test: Any) -> tuple[bool, str]:
        return self.test_validator.validate_test(the_test)

    def is_over(self) -> bool:
        return self.time_budget.is_over()

    def get_remaining_time(self) -> dict[str, float]:
        return self.time_budget.get_remaining_time()

    def get_stats(self) -> Stats:
        return self.stats

    def close(self) -> None:
        """Nothing is open: the program keeps the simulator."""
