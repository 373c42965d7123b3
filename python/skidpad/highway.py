"""The parking lot of the installed highway-env package, as a LotSimulator."""

from importlib.metadata import version
from typing import Any

import numpy as np

from skidpad._objects import Lot, LotState
from skidpad._optional import require

__all__ = ["HighwayEnv"]


def _highway(module: str) -> Any:
    return require(f"highway_env.{module}", "highway-env", "skidpad.highway")


class HighwayEnv:
    """Its cars, collisions, observations and rule of success, in a lot that skidpad lays out."""

    name = "highway-env"

    def __init__(self) -> None:
        self._env = _highway("envs.parking_env").ParkingEnv({"add_walls": False})
        self.version = version("highway-env")

    def reset(self, lot: Lot) -> LotState:
        env = self._env
        env.reset()
        # The package has no setting for a given lot, so its random one is replaced.
        env._create_road(lot.row_spots)
        spots = env.road.network.lanes_list()

        def place(kind: Any, spot: int) -> Any:
            middle = spots[spot].position(spots[spot].length / 2, 0)
            # The package's rows lie one spot further east than in the version that Indago used.
            return kind(env.road, middle - [spots[spot].width, 0], spots[spot].heading, 0.0)

        vehicle = _highway("vehicle.kinematics").Vehicle
        env.vehicle = vehicle(env.road, [lot.x_m, lot.y_m], lot.heading_rad, 0.0)
        env.vehicle.goal = place(_highway("vehicle.objects").Landmark, lot.goal)
        self._parked = {spot: place(vehicle, spot) for spot in lot.parked}
        env.road.vehicles = [env.vehicle, *self._parked.values()]
        env.road.objects = [env.vehicle.goal]
        env.define_spaces()
        return self._state(env.observation_type.observe(), success=False)

    def step(self, throttle: float, steering: float) -> LotState:
        seen, _, _, _, info = self._env.step(np.array([throttle, steering]))
        return self._state(seen, success=info["is_success"])

    def _state(self, seen: Any, *, success: bool) -> LotState:
        car = self._env.vehicle

        def rank(spot: int) -> tuple[bool, float]:
            other = self._parked[spot]
            return not other.crashed, float(np.linalg.norm(other.position - car.position))

        hit = min(self._parked, key=rank) if car.crashed else None
        x_m, y_m = car.position
        return LotState(
            x_m,
            y_m,
            car.heading,
            car.speed,
            seen["observation"],
            seen["desired_goal"],
            success,
            hit,
        )
