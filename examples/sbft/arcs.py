"""A generator as the SBFT pipeline takes it. It knows nothing of skidpad."""

import math
import random
from typing import Any

from code_pipeline.tests_generation import RoadTestFactory


class Arcs:
    def __init__(self, executor: Any, map_size: int) -> None:
        self.executor = executor
        self.map_size = map_size

    def start(self) -> None:
        while not self.executor.is_over():
            x = y = self.map_size / 2
            heading = random.uniform(0, math.tau)
            points = [(x, y)]
            for _ in range(6):
                heading += random.uniform(-0.7, 0.7)
                x, y = x + 15 * math.cos(heading), y + 15 * math.sin(heading)
                points.append((x, y))
            self.executor.execute_test(RoadTestFactory.create_road_test(points))
