"""`code_pipeline.validation`."""

from __future__ import annotations

from typing import Any

import numpy as np

from .program import program
from .tests_generation import RoadTestFactory, xy

_FEET_A_METRE = 3.280839895
_LEAST_RADIUS_FEET = 47
_USUAL_LENGTH_M = 20
_TOO_SHORT = "The road is not long enough."
_TOO_SHARP = "The road is too sharp"


def min_radius(x: Any, w: int = 5) -> float:
    """In feet, of the circles through the ends and middle of each `w` nodes. 0 if straight."""
    nodes = np.array(xy(x)).reshape(-1, 2)
    starts = np.arange(len(nodes) - w)
    first = nodes[starts + (w - 1) // 2] - nodes[starts]
    whole = nodes[starts + w - 1] - nodes[starts]
    cross = np.abs(first[:, 0] * whole[:, 1] - first[:, 1] * whole[:, 0])
    sides = np.linalg.norm([first, whole, whole - first], axis=2).prod(axis=0)
    bent = cross >= 1e-6
    return float((sides[bent] / (2 * cross[bent])).min() * _FEET_A_METRE) if bent.any() else 0


class TestValidator:
    def __init__(self, map_size: float, min_road_length: float = _USUAL_LENGTH_M) -> None:
        self.map_size = map_size
        self.min_road_length = min_road_length

    def validate_test(self, the_test: Any) -> tuple[bool, str]:
        if not isinstance(the_test, RoadTestFactory.RoadTest):
            return False, "Wrong type"
        message = program().ask(broken_rule=xy(the_test.road_points), map_size=float(self.map_size))
        if self.min_road_length != _USUAL_LENGTH_M and message in ("", _TOO_SHORT, _TOO_SHARP):
            short = the_test.get_road_length(interpolate_road_points=True) <= self.min_road_length
            sharp = 0 < min_radius(the_test.interpolated_points) < _LEAST_RADIUS_FEET
            message = _TOO_SHORT if short else _TOO_SHARP if sharp else ""
        return not message, message
