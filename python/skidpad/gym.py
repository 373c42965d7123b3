"""skidpad's drive loop as a Gymnasium environment, to train where you test."""

import json
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skidpad import _core
from skidpad._adapters import points_of
from skidpad._commands import Option
from skidpad._loans import Loans
from skidpad._objects import Camera, Driver, FilePath
from skidpad._optional import require
from skidpad._runs import COLUMNS

require("gymnasium", "gymnasium", "skidpad.gym")
import gymnasium  # noqa: E402

Frame = NDArray[np.uint8]


class RoadEnv(gymnasium.Env):  # type: ignore[misc]
    """An episode is one drive: on a random road of the domain, or on one of `roads`.

    `like` is a model whose card gives the camera, the rate and the domain. Other keywords are the
    domain's. An action is the steering as a share of full lock, left positive, and with
    `chooses_speed` a pedal too.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 15}

    def __init__(
        self,
        like: FilePath | None = None,
        *,
        camera: Camera | None = None,
        rate_hz: float | None = None,
        roads: Sequence[ArrayLike] = (),
        chooses_speed: bool = False,
        render_mode: str | None = None,
        **domain: Option,
    ) -> None:
        if like is not None and (camera, rate_hz) != (None, None):
            raise _core.InputError("camera and rate_hz come from the card of `like`")
        learner = Driver(
            lambda task: lambda seen: 0,
            camera=camera or Camera(),
            rate_hz=15 if rate_hz is None else rate_hz,
            name="the-environment",
        )
        with Loans({"driver": like or learner, **domain}) as loans:
            self._loop = _core.Environment(loans.options(), loans.adapters)
        self._roads = [points_of(road, f"roads[{index}]") for index, road in enumerate(roads)]
        self.max_steer_rad = self._loop.max_steer_rad
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": self._loop.rate_hz}  # type: ignore[misc]
        self.observation_space = gymnasium.spaces.Box(0, 255, self._loop.frame_shape, np.uint8)
        self.action_space = gymnasium.spaces.Box(-1, 1, (2 if chooses_speed else 1,), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Frame, dict[str, Any]]:
        """With a seed, a given road has the conditions that `skidpad drive --seed` gives it."""
        super().reset(seed=seed)
        road = self._roads[self.np_random.integers(len(self._roads))] if self._roads else None
        if options and "road" in options:
            road = points_of(options["road"], "the road")
        world = int(self.np_random.integers(2**53)) if seed is None else seed
        self._loop.reset(json.dumps(road), world)
        return self._look()

    def step(self, action: ArrayLike) -> tuple[Frame, float, bool, bool, dict[str, Any]]:
        """The reward is the metres gained along the road, times the share of the car in lane."""
        values = np.asarray(action, float).reshape(-1)
        if values.shape != self.action_space.shape:
            raise _core.InputError(f"the action must have {self.action_space.shape[0]} values")
        self._loop.step(values[0] * self.max_steer_rad, values[1] if len(values) > 1 else None)
        before_m = self._along_m
        frame, info = self._look()
        reward = (info["along_m"] - before_m) * (1 - info["oob_share"])
        timed_out = info["end"] == "timed-out"
        return frame, reward, bool(info["end"]) and not timed_out, timed_out, info

    def render(self) -> Frame | None:
        return self._look()[0] if self.render_mode else None

    def _look(self) -> tuple[Frame, dict[str, Any]]:
        frame, row, end = self._loop.look()
        info = dict(zip(COLUMNS, row, strict=True), end=end)
        self._along_m: float = row[COLUMNS.index("along_m")]
        return frame, info


gymnasium.register("skidpad/Road-v1", RoadEnv)
