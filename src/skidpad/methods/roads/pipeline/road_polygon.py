"""`self_driving.road_polygon`."""

from __future__ import annotations

from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .packages import require


def shapely() -> Any:
    """Only its names that Shapely 1.8 has too, which the pipeline pins."""
    return require("shapely.geometry", "this generator")


class RoadPolygon:
    def __init__(self, nodes: NDArray[np.float64]) -> None:
        self.middle = nodes[:, :2]
        self.road_width = float(nodes[0, 3])
        self.num_polygons = len(nodes) - 1
        chords = np.diff(self.middle, axis=0)
        chords = np.vstack([chords, chords[-1]])
        lefts = chords[:, ::-1] * [-1, 1] / np.linalg.norm(chords, axis=1, keepdims=True)
        self.left = self.middle + lefts * nodes[:, 3:] / 2
        self.right = self.middle - lefts * nodes[:, 3:] / 2
        self.road_points = SimpleNamespace(
            middle=nodes.tolist(), left=self.left.tolist(), right=self.right.tolist(), n=len(nodes)
        )

    @classmethod
    def from_nodes(cls, nodes: Any) -> RoadPolygon:
        """Each node is x, y, height and the road's width."""
        array = np.array(nodes, dtype=float)
        if len(array) < 2 or array.shape[1:] != (4,):
            raise ValueError("a road needs two nodes or more, each of four numbers")
        return cls(array)

    @cached_property
    def polygon(self) -> Any:
        return shapely().Polygon(np.vstack([self.left, self.right[::-1]]))

    @cached_property
    def polyline(self) -> Any:
        return shapely().LineString(self.middle)

    @cached_property
    def left_polygon(self) -> Any:
        return shapely().Polygon(np.vstack([self.left, self.middle[::-1]]))

    @cached_property
    def right_polygon(self) -> Any:
        return shapely().Polygon(np.vstack([self.middle, self.right[::-1]]))

    @cached_property
    def left_polyline(self) -> Any:
        """Along the middle of the lane."""
        return shapely().LineString((self.left + self.middle) / 2)

    @cached_property
    def right_polyline(self) -> Any:
        return shapely().LineString((self.middle + self.right) / 2)

    @cached_property
    def polygons(self) -> list[Any]:
        corners = (self.left[:-1], self.left[1:], self.right[1:], self.right[:-1])
        return list(map(shapely().Polygon, np.stack(corners, axis=1)))

    def is_valid(self) -> bool:
        """Whether the quadrilaterals between the nodes meet only along their shared sides."""
        pieces = self.polygons
        if not all(piece.is_valid for piece in pieces):
            return False
        boxes = np.array([piece.bounds for piece in pieces])
        reaches = (boxes[:, None, :2] <= boxes[None, :, 2:]).all(axis=2)
        near = np.argwhere(np.triu(reaches & reaches.T, 2))
        if any(pieces[one].intersects(pieces[other]) for one, other in near):
            return False
        joints = (one.intersection(other) for one, other in zip(pieces, pieces[1:]))
        return all(joint.geom_type == "LineString" for joint in joints)
