"""What a user's Python objects are given, and what they must provide.

Units are SI. x is east, y north, and angles run anticlockwise, so left is positive.
"""

import os
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple, NotRequired, Protocol, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

FilePath = str | os.PathLike[str]
Verdict = Literal["PASS", "FAIL", "INVALID", "ERROR"]


class State(NamedTuple):
    """A car, at its centre of mass."""

    x_m: float
    y_m: float
    heading_rad: float
    speed_mps: float = 0
    sideways_mps: float = 0
    yaw_rate_radps: float = 0
    steer_rad: float = 0  # Where the road wheels are.


@dataclass(frozen=True)
class Scene:
    """The road, the weather and the car of one drive."""

    nodes: NDArray[np.float64]  # The centre line as x and y, about a metre apart.
    road_width_m: float
    lane_width_m: float
    lane_left_m: float  # The lane's middle, left of the centre line.
    seed: int
    dusk: float
    fog: float
    wheelbase_m: float
    max_steer_rad: float


@dataclass(frozen=True)
class Task:
    scene: Scene
    speed_limit_mps: float
    risk: float  # The share of grip that a driver who plans its speed may count on.


@dataclass(frozen=True)
class Observation:
    time_s: float
    state: State
    along_m: float
    left_m: float  # Of the centre line.
    frame: NDArray[np.uint8] | None  # Rows, columns and RGB. Read-only, and safe to keep.


class Camera(NamedTuple):
    """As under [camera] in a model card."""

    width: int = 320
    height: int = 160
    vertical_fov_deg: float = 60
    forward_m: float = 0.4
    left_m: float = 0
    height_m: float = 1.4
    pitch_deg: float = 0
    yaw_deg: float = 0


@dataclass(frozen=True)
class Driver:
    """Any way of driving. `start` is called for each drive, and returns the function that steers.

    That returns a road-wheel angle, and the car holds the speed limit. With `chooses_speed` it
    returns the angle and a pedal, from -1 for full brake to 1.
    """

    start: Callable[[Task], Callable[[Observation], float | tuple[float, float]]]
    _: KW_ONLY
    camera: Camera | None = None
    rate_hz: float = 15
    chooses_speed: bool = False
    name: str | None = None
    version: str | None = None  # The same version means the same behaviour, so a run can resume.


@dataclass(frozen=True)
class Model:
    """A network in place of a model's file: a PyTorch module, or a function of NumPy arrays.

    It can be a steering model or a classifier, with the card of one, or a parking policy.
    """

    network: Callable[..., Any]
    card: Mapping[str, Any] | FilePath | None = None
    _: KW_ONLY
    name: str | None = None
    version: str | None = None  # The same version means the same weights, so a run can resume.


class Simulator(Protocol):
    """A world with one car. Raise SimulatorError if it breaks down, for the verdict ERROR.

    It may have a `name` and a `version`, as a Driver does.
    """

    def reset(self, scene: Scene, start: State) -> None: ...
    def step(self, steer_rad: float, pedal: float, dt_s: float) -> None: ...
    def state(self) -> State: ...
    def frame(self, camera: Camera) -> ArrayLike: ...


@dataclass(frozen=True)
class Lot:
    """Spots count from 0, west to east: first the north row, and then the south row."""

    row_spots: int
    goal: int
    parked: Sequence[int]
    x_m: float
    y_m: float
    heading_rad: float


@dataclass(frozen=True)
class LotState:
    x_m: float
    y_m: float
    heading_rad: float
    speed_mps: float
    observation: ArrayLike  # Six values each, as the policy gets them.
    desired_goal: ArrayLike
    success: bool = False
    hit: int | None = None  # The spot of the car that it crashed into.


class LotSimulator(Protocol):
    """A parking lot. A step takes 0.2 s, and both of its actions are from -1 to 1."""

    def reset(self, lot: Lot) -> LotState: ...
    def step(self, throttle: float, steering: float) -> LotState: ...


class Outcome(TypedDict):
    """As in a run's journal."""

    verdict: Verdict
    reason: NotRequired[str]  # Unless it passed.
    excused: NotRequired[bool]  # If a careful driver fails there too.
    measures: dict[str, Any]


@dataclass(frozen=True)
class GeneratorTask:
    rng: np.random.Generator  # With no other source of chance, a run repeats and resumes.
    simulations: int  # The budget. A timed one counts as 300.
    domain: Mapping[str, Any]


# Yields a batch of roads, each a list of points, and is sent their outcomes.
RoadGenerator = Callable[[GeneratorTask], Generator[Sequence[ArrayLike], list[Outcome], None]]
