"""Stand between a user's objects and bindings/driving.cpp, and check what the objects return."""

import json
import math
import reprlib
from collections.abc import Callable, Generator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skidpad._core import InputError, SimulatorError
from skidpad._objects import (
    Camera,
    Driver,
    GeneratorTask,
    Lot,
    LotSimulator,
    LotState,
    Observation,
    RoadGenerator,
    Scene,
    Simulator,
    State,
    Task,
)

# Those of a model card.
_CAMERA_LIMITS = {
    "width": (1, 4096),
    "height": (1, 4096),
    "vertical_fov_deg": (1, 170),
    "forward_m": (-20, 20),
    "left_m": (-20, 20),
    "height_m": (0.05, 50),
    "pitch_deg": (-85, 85),
    "yaw_deg": (-180, 180),
    "rate_hz": (1, 200),
}


def _number(value: Any) -> float:
    """Also from an array or a tensor with one element."""
    return float(value.item() if hasattr(value, "item") else value)


def _numbers(values: Any, count: int, what: str) -> list[float]:
    try:
        numbers = [float(value) for value in values]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) != count:
        raise InputError(f"{what} is {reprlib.repr(values)}, and must be {count} numbers")
    if not all(map(math.isfinite, numbers)):
        raise SimulatorError(f"{what} is {numbers}, which is not finite")
    return numbers


class DriverAdapter:
    def __init__(self, driver: Driver, name: str, version: str) -> None:
        settings = {"rate_hz": driver.rate_hz, **(driver.camera._asdict() if driver.camera else {})}
        for key, value in settings.items():
            low, high = _CAMERA_LIMITS[key]
            if not low <= value <= high:
                raise InputError(f"{name}: {key} = {value}: must be from {low} to {high}")
        self._start = driver.start
        self._name = name
        self.camera = driver.camera
        self.rate_hz = driver.rate_hz
        self.chooses_speed = bool(driver.chooses_speed)
        self.version = repr((version, settings, self.chooses_speed))

    def start(self, scene: Any, speed_limit_mps: float, risk: float) -> Callable[..., Any]:
        steer = self._start(Task(Scene(*scene), speed_limit_mps, risk))
        if not callable(steer):
            raise InputError(
                f"{self._name} returned {reprlib.repr(steer)}. It is called once for each drive, "
                "and must return the function that steers"
            )

        def act(
            time_s: float, state: Any, along_m: float, left_m: float, frame: Any
        ) -> tuple[float, float | None]:
            answer: Any = steer(Observation(time_s, State(*state), along_m, left_m, frame))
            try:
                if not self.chooses_speed:
                    return _number(answer), None
                steer_rad, pedal = answer
                return _number(steer_rad), _number(pedal)
            except (TypeError, ValueError, RuntimeError):
                raise InputError(
                    f"{self._name} answered {reprlib.repr(answer)}. A driver answers with a "
                    "steering angle or, with chooses_speed=True, an angle and a pedal"
                ) from None

        return act


class SimulatorAdapter:
    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self.step = simulator.step

    def reset(self, scene: Any, start: Any) -> None:
        self._simulator.reset(Scene(*scene), State(*start))

    def state(self) -> list[float]:
        return _numbers(self._simulator.state(), len(State._fields), "the simulator's state")

    def frame(self, values: Any) -> NDArray[np.uint8]:
        camera = Camera(*values)
        frame = np.ascontiguousarray(self._simulator.frame(camera))
        shape = (camera.height, camera.width, 3)
        if frame.shape != shape or frame.dtype != np.uint8:
            raise InputError(
                f"the simulator's frame is {frame.shape} {frame.dtype}, and must be {shape} uint8"
            )
        return frame


class LotAdapter:
    def __init__(self, simulator: LotSimulator) -> None:
        self._simulator = simulator

    def reset(self, *values: Any) -> tuple[object, ...]:
        self._lot = Lot(*values)
        return self._checked(self._simulator.reset(self._lot))

    def step(self, throttle: float, steering: float) -> tuple[object, ...]:
        return self._checked(self._simulator.step(throttle, steering))

    def _checked(self, state: LotState) -> tuple[object, ...]:
        if state.hit is not None and state.hit not in self._lot.parked:
            raise InputError(f"the lot's hit = {state.hit}: must be the spot of a parked car")
        return (
            _numbers((state.x_m, state.y_m, state.heading_rad, state.speed_mps), 4, "the car"),
            _numbers(state.observation, 6, "the lot's observation"),
            _numbers(state.desired_goal, 6, "the lot's desired_goal"),
            None if state.hit is None else int(state.hit),
            bool(state.success),
        )


def points_of(road: Any, where: str) -> Any:
    """As lists, for JSON."""
    try:
        points = np.asarray(road, dtype=float)
    except (TypeError, ValueError):
        points = np.empty(0)
    if points.shape[1:] != (2,) or not np.isfinite(points).all():
        raise InputError(f"{where} is {reprlib.repr(road)}, and must be finite (x, y) points")
    return points.tolist()


class GeneratorAdapter:
    def __init__(self, generator: RoadGenerator, name: str) -> None:
        self._generator = generator
        self._name = name

    def start(self, seed: int, simulations: int, domain: str) -> Callable[[str], str]:
        task = GeneratorTask(np.random.default_rng(seed), simulations, json.loads(domain))
        batches: Any = self._generator(task)
        if not isinstance(batches, Generator):
            raise InputError(f"{self._name} must yield its roads, and not return them")
        where = f"a road in the list that {self._name} yields"

        def propose(outcomes: str) -> str:
            try:
                batch = batches.send(json.loads(outcomes) or None)
            except StopIteration:
                batch = []
            return json.dumps([points_of(road, where) for road in batch])

        return propose
