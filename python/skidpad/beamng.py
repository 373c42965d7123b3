"""BeamNG.tech as a Simulator, through its own client. See docs/reference/simulators.md."""

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from skidpad._beamng_session import Session, World, version_of
from skidpad._core import InputError, SimulatorError
from skidpad._objects import Camera, Driver, FilePath, Observation, Scene, State, Task
from skidpad._optional import require

__all__ = ["BeamNG"]

_Result = TypeVar("_Result")


class BeamNG:
    """Connects at its first drive. With `home`, it starts the simulator if none is listening.

    After an error or a time-out the drive is an ERROR, and the next one connects afresh.
    """

    name = "beamng"

    def __init__(
        self,
        host: str = "127.0.0.1",
        port: int | None = None,
        *,
        home: FilePath | None = None,
        user: FilePath | None = None,
        level: str = "smallgrid",
        ground_m: float = 0,
        material: str = "track_editor_C_center",
        timeout_s: float = 30,
        load_timeout_s: float = 300,
    ) -> None:
        client = require("beamngpy", "beamngpy", "BeamNG")
        if min(timeout_s, load_timeout_s) <= 0:
            raise InputError("BeamNG's time-outs must be above 0")
        if port is None:
            port = 64256 if version_of(client) <= (1, 30) else 25252
        world = World(level, ground_m, material)
        self._new_session = partial(Session, client, host, port, home, user, world)
        self._session: Session | None = None
        self._address = f"{host}:{port}"
        self._timeout_s = timeout_s
        self._load_timeout_s = load_timeout_s
        # A client speaks to one version of the simulator only.
        self.version = f"{client.__version__.strip()} {level} {ground_m:g} {material}"
        self.ai = Driver(self._start_ai, chooses_speed=True, name="beamng-ai", version=self.version)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the simulator only if this object started it."""
        if self._session is not None:
            with contextlib.suppress(SimulatorError):
                self._call("closing", Session.close)
            self._session = None

    def reset(self, scene: Scene, start: State) -> None:
        if self._session is None:
            self._session = self._new_session()
            self._call("connecting", Session.open, self._load_timeout_s)
        self._call("loading", lambda session: session.load(scene, start), self._load_timeout_s)

    def step(self, steer_rad: float, pedal: float, dt_s: float) -> None:
        self._call("stepping", lambda session: session.step(steer_rad, pedal, dt_s))

    def state(self) -> State:
        return self._call("reading the car", Session.state)

    def frame(self, camera: Camera) -> NDArray[np.uint8]:
        return self._call("reading the camera", lambda session: session.frame(camera))

    def _start_ai(self, task: Task) -> Callable[[Observation], tuple[float, float]]:
        session = self._session
        if session is None or not session.has_new_drive_on(task.scene):
            raise InputError(
                "BeamNG's AI drives only in its own BeamNG. Give that as the simulator"
            )
        if task.scene.lane_left_m > 0:
            raise InputError("side = left: BeamNG's AI keeps to the right")
        self._call("starting its AI", lambda session: session.start_ai(task))
        return lambda _: session.controls

    def _call(self, doing: str, work: Callable[[Session], _Result], limit_s: float = 0) -> _Result:
        """On a thread of its own, because the client waits for ever on a vehicle's socket."""
        session = self._session
        if session is None:
            raise SimulatorError(f"BeamNG at {self._address} is not connected")
        limit_s = limit_s or self._timeout_s
        result: Future[Any] = Future()

        def serve() -> None:
            try:
                result.set_result(work(session))
            except Exception as error:
                result.set_exception(error)

        threading.Thread(target=serve, daemon=True).start()
        try:
            answer: _Result = result.result(limit_s)
        except Exception as error:
            problem = f"{type(error).__name__}: {error}" if result.done() else None
            self._session = None
            session.abandon()
            raise SimulatorError(
                f"BeamNG at {self._address}, while {doing}: "
                + (problem or f"no answer in {limit_s:g} s")
            ) from error
        return answer
