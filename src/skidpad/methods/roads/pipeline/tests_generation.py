"""`code_pipeline.tests_generation`."""

from __future__ import annotations

import itertools
import json
from functools import cached_property
from typing import Any

import numpy as np

from .program import program
from .road_polygon import RoadPolygon

_HEIGHT_M = -28.0
_WIDTH_M = 8.0
_EXECUTION_KEYS = ("execution_data", "test_outcome", "description", "features")

_ids = itertools.count(1)


def xy(points: Any) -> list[tuple[float, float]]:
    return [(float(point[0]), float(point[1])) for point in points]


class RoadTestFactory:
    class RoadTest:
        def __init__(self, road_points: list[Any]) -> None:
            if not isinstance(road_points, list) or not road_points:
                raise AssertionError("the road's points must be a list that is not empty")
            if any(np.shape(point) != (2,) for point in road_points):
                raise AssertionError("each of the road's points must be a pair")
            nodes = program().ask(nodes=xy(road_points))
            self.id = next(_ids)
            self.road_points = list(road_points)
            self.interpolated_points = [(x, y, _HEIGHT_M, _WIDTH_M) for x, y in nodes]
            self.is_valid: bool | None = None
            self.validation_message: str | None = None

        @cached_property
        def road_polygon(self) -> RoadPolygon:
            return RoadPolygon.from_nodes(self.interpolated_points)

        def get_road_polygon(self) -> RoadPolygon:
            return self.road_polygon

        def get_road_length(self, interpolate_road_points: bool = False) -> float:
            nodes = xy(self.interpolated_points)
            line = np.array(program().ask(nodes=nodes) if interpolate_road_points else nodes)
            return float(np.linalg.norm(np.diff(line, axis=0), axis=1).sum())

        def set_validity(self, is_valid: bool, validation_message: str) -> None:
            self.is_valid = is_valid
            self.validation_message = validation_message

        def to_json(self) -> str:
            stored = {
                "is_valid": self.is_valid,
                "validation_message": self.validation_message,
                "road_points": self.road_points,
                "interpolated_points": xy(self.interpolated_points),
                "id": self.id,
            }
            executed = {key: getattr(self, key) for key in _EXECUTION_KEYS if hasattr(self, key)}
            return json.dumps(stored | executed, default=lambda value: value.tolist())

    @staticmethod
    def create_road_test(road_points: list[Any]) -> RoadTestFactory.RoadTest:
        return RoadTestFactory.RoadTest(road_points)
