"""`self_driving.bbox`."""

from __future__ import annotations

from typing import Any

from .road_polygon import RoadPolygon, shapely


class RoadBoundingBox:
    def __init__(self, bbox_size: tuple[float, float, float, float]) -> None:
        self.bbox = shapely().box(*bbox_size)

    def contains(self, road_polygon: RoadPolygon) -> bool:
        """Only the centre line counts."""
        return bool(self.bbox.contains(road_polygon.polyline))

    def intersects_boundary(self, polygon: Any) -> bool:
        return bool(self.bbox.exterior.intersects(polygon))

    def intersects_sides(self, point: Any) -> bool:
        return self.intersects_boundary(point)

    def intersects_vertices(self, point: Any) -> bool:
        return bool(shapely().MultiPoint(self.get_vertices()).intersects(point))

    def get_vertices(self) -> list[Any]:
        return [shapely().Point(corner) for corner in self.bbox.exterior.coords[:-1]]

    def get_sides(self) -> list[Any]:
        corners = self.bbox.exterior.coords
        return [shapely().LineString(corners[i : i + 2]) for i in range(4)]
