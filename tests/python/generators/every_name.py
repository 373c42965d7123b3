"""Generators for the SBFT pipeline that use each name of its interface, and check the answers."""

import copy
import json
import math
import os
import time
from pathlib import Path

import pytest
from code_pipeline.tests_generation import RoadTestFactory
from code_pipeline.validation import TestValidator, min_radius
from code_pipeline.visualization import RoadTestVisualizer
from self_driving.bbox import RoadBoundingBox
from self_driving.road_polygon import RoadPolygon
from shapely import Point

STRAIGHT = [(20, 50), (50, 50), (80, 50), (120, 50)]
ARC = [(100 + 40 * math.cos(i / 4), 100 + 40 * math.sin(i / 4)) for i in range(10)]
OUTSIDE = [(150, 50), (250, 50)]
create = RoadTestFactory.create_road_test


class Generator:
    def __init__(self, executor=None, map_size=None):
        self.executor, self.map_size = executor, map_size


class EveryName(Generator):
    def start(self):
        self.roads()
        self.geometry()
        self.budget()
        self.execution()
        self.executor.close()

    def roads(self):
        first, second = create(STRAIGHT), create(ARC)
        assert isinstance(first, RoadTestFactory.RoadTest)
        assert (first.id, second.id, first.road_points) == (1, 2, STRAIGHT)
        assert first.interpolated_points[1] == (21, 50, -28, 8)
        assert first.get_road_length() == pytest.approx(100)
        assert second.get_road_length(interpolate_road_points=True) == pytest.approx(90, abs=1.1)
        first.set_validity(False, "mine")
        assert (first.is_valid, json.loads(first.to_json())["validation_message"]) == (
            False,
            "mine",
        )
        assert min_radius(first.interpolated_points) == 0
        assert min_radius(second.interpolated_points, w=5) == pytest.approx(131.2, rel=0.05)
        assert TestValidator(self.map_size).validate_test(first) == (True, "")
        strict = TestValidator(self.map_size, min_road_length=150)
        assert strict.validate_test(first) == (False, "The road is not long enough.")
        assert self.executor.test_validator.validate_test("road") == (False, "Wrong type")
        RoadTestVisualizer(self.map_size).visualize_road_test(second)

    def geometry(self):
        test = create(STRAIGHT)
        road = RoadPolygon.from_nodes(test.interpolated_points)
        assert road.is_valid()
        assert (road.polygon.area, road.polyline.length) == pytest.approx((800, 100))
        assert test.get_road_polygon() is test.road_polygon
        box = RoadBoundingBox((0, 0, 200, 52))
        assert box.bbox.area == 200 * 52
        assert box.contains(road)
        assert box.intersects_boundary(road.polygon)
        assert sorted(side.length for side in box.get_sides()) == [52, 52, 200, 200]
        assert {(p.x, p.y) for p in box.get_vertices()} == {(0, 0), (200, 0), (200, 52), (0, 52)}

        road = RoadPolygon.from_nodes([(0, y, -28, 8) for y in (0, 10, 30)])
        assert [piece.area for piece in road.polygons] == [80, 160]
        assert road.left_polygon.bounds == (-4, 0, 0, 30)
        assert road.right_polyline.bounds == (2, 0, 2, 30)
        box = RoadBoundingBox((0, 0, 9, 9))
        places = [Point(9, 9), Point(9, 4), Point(4, 4)]
        assert [box.intersects_vertices(place) for place in places] == [True, False, False]
        assert [box.intersects_sides(place) for place in places] == [True, True, False]

    def budget(self):
        budget = self.executor.time_budget
        assert budget.can_run_a_test()
        assert (budget.is_over(), self.executor.is_over()) == (False, False)
        spent = time.monotonic() - budget.get_start_time()
        for left in (budget.get_remaining_time(), self.executor.get_remaining_time()):
            assert left == {"time-budget": pytest.approx(budget.time_budget - spent, abs=2)}
        assert 0 < budget.get_remaining_real_time() <= budget.time_budget

    def execution(self):
        executor = copy.deepcopy(self).executor
        assert (executor.oob_tolerance, executor.road_visualizer) == (0.85, None)
        assert Path(executor.result_folder).is_dir()
        message = "Not entirely inside the map boundaries"
        assert executor.validate_test(create(OUTSIDE)) == (False, message)
        assert executor.get_stats().test_generated == 0
        assert executor.execute_test(create(OUTSIDE)) == ("INVALID", message, [])

        test = create(STRAIGHT)
        outcome, description, records = executor.execute_test(test)
        assert (outcome, description) == ("PASS", "Successful test")
        assert (test.test_outcome, test.description) == (outcome, description)
        assert test.execution_data == records
        assert set(test.features) == {"DIR_COV", "MAX_CURV", "STD_SA", "MEAN_LP", "MAX_LP"}
        first, last = records[0], records[-1]
        assert (first.timer, *first.pos[:2], *first.dir) == pytest.approx((0, 22.5, 48, 1, 0, 0))
        assert last.vel_kmh == round(3.6 * math.hypot(*last.vel))
        assert (last.is_oob, last.oob_counter, last.oob_percentage) == (False, 0, 0)
        assert (len(last), last[15]) == (17, last.oob_distance)

        executor.stats = stats = copy.deepcopy(executor.stats)
        stats.test_generated += 10
        executor.execute_test(create(ARC))
        assert self.executor.get_stats() is stats
        assert (stats.test_valid, stats.test_invalid, stats.test_passed) == (2, 1, 2)
        assert (stats.test_failed, stats.test_in_error, stats.obes) == (0, 0, 0)


class Conformance(Generator):
    """Writes what the interface says of each road in the file that ROADS names."""

    def start(self):
        answers = []
        for case in map(json.loads, Path(os.environ["ROADS"]).read_text().splitlines()):
            try:
                test = create(case["road_points"])
            except (AssertionError, ValueError):
                answers.append(None)
                continue
            answers.append(
                {
                    "message": TestValidator(case["map_size"]).validate_test(test)[1],
                    "node_count": len(test.interpolated_points),
                    "road_length": test.get_road_length(),
                    "radius_ft": min_radius(test.interpolated_points),
                    "simple": test.road_polygon.is_valid(),
                }
            )
        Path("answers.json").write_text(json.dumps(answers))


class Endless(Generator):
    def start(self):
        while True:
            self.executor.execute_test(create(ARC))
            time.sleep(0.1)


class Broken(Generator):
    def start(self):
        self.executor.execute_test(create(ARC))
        raise LookupError("its own fault")
