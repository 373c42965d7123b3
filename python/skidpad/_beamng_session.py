"""One connection to BeamNG.tech. Its conventions become skidpad's here, and nowhere else."""

import contextlib
import inspect
import math
import os
import re
import socket
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skidpad._objects import Camera, FilePath, Scene, State, Task

# The ETK 800, as fitted to recordings of the SBFT competition.
_FULL_LOCK_RAD = 0.59
_STEERING_RATIO = 15.1
_POSITION_RIGHT_M = 0.3235  # Of the body's axis.

_STEPS_A_SECOND = 60
_RUN_OUT_M = 12  # So that the AI brakes for its goal only after the finish.
_RUN_UP_S = 1.0  # To the speed of a flying start.
_GOAL = "skidpad_goal"


class World(NamedTuple):
    level: str
    ground_m: float
    material: str


def version_of(client: Any) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", client.__version__)[:2]))


def _rotation(heading_rad: float) -> tuple[float, float, float, float]:
    """An unturned vehicle faces south, and a scenario's angles run clockwise."""
    half = (-math.pi / 2 - heading_rad) / 2
    return 0, 0, math.sin(half), math.cos(half)


def _in_car_frame(x: float, y: float, heading_rad: float) -> tuple[float, float]:
    cos, sin = math.cos(heading_rad), math.sin(heading_rad)
    return cos * x + sin * y, cos * y - sin * x


def _moved(car: State, forward_m: float, left_m: float) -> State:
    east_m, north_m = _in_car_frame(forward_m, left_m, -car.heading_rad)
    return car._replace(x_m=car.x_m + east_m, y_m=car.y_m + north_m)


class Session:
    """Any method may block for ever, or raise whatever the client does.

    It calls the flat names, which every client since 1.24 has.
    """

    def __init__(
        self,
        client: Any,
        host: str,
        port: int,
        home: FilePath | None,
        user: FilePath | None,
        world: World,
    ) -> None:
        self._client = client
        self._world = world
        self._launches = home is not None
        # Older clients look for an installed simulator unless they are told not to.
        remote = home is None and "remote" in inspect.signature(client.BeamNGpy).parameters
        self._game = client.BeamNGpy(
            host,
            port,
            home=home and os.fspath(home),
            user=user and os.fspath(user),
            **({"remote": True} if remote else {}),
        )
        self._vehicle: Any = None
        self._scene: Scene | None = None
        self._cameras: dict[Camera, Any] = {}
        self._ai_drives = False
        self._steps_owed = 0.0
        self._last_dt_s = 0.0
        self._car = State(0, 0, 0)
        self.controls = (0.0, 0.0)  # What the car was last asked, by whoever drives.

    def open(self) -> None:
        self._game.open(launch=self._launches)

    def close(self) -> None:
        self._unload()
        if self._game.process is None:
            self._game.connection.disconnect()
        else:
            self._game.close()

    def abandon(self) -> None:
        """Never blocks, and wakes a thread that waits on one of the sockets."""
        for owner in (self._vehicle, self._game):
            with contextlib.suppress(AttributeError, OSError):
                wire = owner.connection.skt
                if not isinstance(wire, socket.socket):  # Newer clients wrap it.
                    wire.reconnect_tries = 0
                    wire = wire.skt
                wire.shutdown(socket.SHUT_RDWR)
        if self._game.process is not None:
            self._game.process.kill()

    def load(self, scene: Scene, start: State) -> None:
        self._unload()
        spawn = _moved(start, -start.speed_mps * _RUN_UP_S / 2, 0)
        scenario = self._scenario(scene, spawn)
        scenario.make(self._game)
        self._game.set_deterministic()
        self._game.set_steps_per_second(_STEPS_A_SECOND)
        self._game.pause()
        self._game.load_scenario(scenario)
        self._game.start_scenario()
        self._game.pause()  # Older versions resume when they load.
        self._scene, self._ai_drives, self._steps_owed, self._last_dt_s = scene, False, 0, 0
        self._check_placed(spawn)
        if start.speed_mps > 0:
            self._vehicle.set_velocity(start.speed_mps, _RUN_UP_S)
            self.step(0, 0, _RUN_UP_S)

    def has_new_drive_on(self, scene: Scene) -> bool:
        return (
            self._scene is not None
            and self._last_dt_s == 0
            and np.array_equal(self._scene.nodes, scene.nodes)
        )

    def start_ai(self, task: Task) -> None:
        self._vehicle.ai_set_aggression(task.risk)
        self._vehicle.ai_set_speed(task.speed_limit_mps, mode="limit")
        self._vehicle.ai_drive_in_lane(True)
        self._vehicle.ai_set_waypoint(_GOAL)
        self._ai_drives = True

    def step(self, steer_rad: float, pedal: float, dt_s: float) -> None:
        assert self._scene is not None
        if not self._ai_drives:
            lock_rad = min(self._scene.max_steer_rad, _FULL_LOCK_RAD)
            self._vehicle.control(
                steering=-max(-lock_rad, min(steer_rad, lock_rad)) / _FULL_LOCK_RAD,
                throttle=max(0.0, min(pedal, 1.0)),
                # At a standstill the brake would select reverse.
                brake=max(0.0, min(-pedal, 1.0)) if self._car.speed_mps > 0.5 else 0.0,
                parkingbrake=0.0,
            )
        self._steps_owed += dt_s * _STEPS_A_SECOND
        steps = round(self._steps_owed)
        self._steps_owed -= steps
        if steps > 0:
            self._game.step(steps, wait=True)
        self._last_dt_s = dt_s

    def state(self) -> State:
        self._vehicle.poll_sensors()
        motion, electrics = self._vehicle.state, self._vehicle.sensors["electrics"].data
        heading_rad = math.atan2(motion["dir"][1], motion["dir"][0])
        turn_rad = math.remainder(heading_rad - self._car.heading_rad, math.tau)
        reported = State(
            motion["pos"][0],
            motion["pos"][1],
            heading_rad,
            *_in_car_frame(motion["vel"][0], motion["vel"][1], heading_rad),
            turn_rad / self._last_dt_s if self._last_dt_s else 0,
            math.radians(electrics["steering"]) / _STEERING_RATIO,
        )
        self._car = _moved(reported, 0, _POSITION_RIGHT_M)
        self.controls = (
            -electrics["steering_input"] * _FULL_LOCK_RAD,
            electrics["throttle_input"] - electrics["brake_input"],
        )
        return self._car

    def frame(self, camera: Camera) -> NDArray[np.uint8]:
        if camera not in self._cameras:
            self._cameras[camera] = self._mounted(camera)
        # A plain poll returns the latest frame, which may be from before the step.
        sensor = self._cameras[camera]
        request = sensor.send_ad_hoc_poll_request()
        while not sensor.is_ad_hoc_poll_request_ready(request):
            pass
        picture = sensor.collect_ad_hoc_poll_request(request)["colour"]
        if picture is None:
            raise ValueError("the camera sent no picture")
        return np.asarray(picture.convert("RGB"))

    def _scenario(self, scene: Scene, spawn: State) -> Any:
        client, ground_m = self._client, self._world.ground_m
        scenario = client.Scenario(self._world.level, "skidpad")
        onward = scene.nodes[-1] - scene.nodes[-2]
        goal = scene.nodes[-1] + _RUN_OUT_M * onward / np.linalg.norm(onward)
        nodes = np.vstack([scene.nodes, goal]).tolist()
        road = client.Road(self._world.material, rid="skidpad_road", interpolate=False)
        road.add_nodes(*((x, y, ground_m, scene.road_width_m) for x, y in nodes))
        scenario.add_road(road)
        place = (*nodes[-1], ground_m)
        scenario.add_object(
            client.ScenarioObject(_GOAL, _GOAL, "BeamNGWaypoint", place, (4, 4, 4), (0, 0, 0, 1))
        )
        self._vehicle = client.Vehicle("ego", model="etk800")
        self._vehicle.attach_sensor("electrics", client.sensors.Electrics())
        origin = _moved(spawn, 0, -_POSITION_RIGHT_M)
        scenario.add_vehicle(
            self._vehicle,
            pos=(origin.x_m, origin.y_m, ground_m + 0.2),
            rot_quat=_rotation(spawn.heading_rad),
        )
        return scenario

    def _check_placed(self, spawn: State) -> None:
        """A car that is put down elsewhere would fail through no fault of its driver's."""
        car = self.state()
        ahead_m, left_m = _in_car_frame(car.x_m - spawn.x_m, car.y_m - spawn.y_m, spawn.heading_rad)
        turn_deg = math.degrees(math.remainder(car.heading_rad - spawn.heading_rad, math.tau))
        if abs(ahead_m) > 1.5 or abs(left_m) > 0.6 or abs(turn_deg) > 10:
            raise ValueError(
                f"the car was put {ahead_m:.1f} m ahead and {left_m:.1f} m left of its start, "
                f"and turned by {turn_deg:.0f} degrees"
            )

    def _mounted(self, camera: Camera) -> Any:
        """In a vehicle's frame x is left, y backwards and z up."""
        pitch, yaw = math.radians(camera.pitch_deg), math.radians(camera.yaw_deg)
        return self._client.sensors.Camera(
            f"skidpad_camera_{len(self._cameras)}",
            self._game,
            self._vehicle,
            requested_update_time=-1,  # Only on request.
            pos=(camera.left_m, -camera.forward_m, camera.height_m),
            dir=(
                math.cos(pitch) * math.sin(yaw),
                -math.cos(pitch) * math.cos(yaw),
                math.sin(pitch),
            ),
            resolution=(camera.width, camera.height),
            field_of_view_y=camera.vertical_fov_deg,
            near_far_planes=(0.05, 1000),
            is_using_shared_memory=False,
            is_render_annotations=False,
            is_render_depth=False,
        )

    def _unload(self) -> None:
        while self._cameras:
            self._cameras.popitem()[1].remove()
        if self._scene is not None:
            self._scene = None
            self._game.stop_scenario()
