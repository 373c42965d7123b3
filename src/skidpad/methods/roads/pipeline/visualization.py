"""`code_pipeline.visualization`."""

from __future__ import annotations

from typing import Any

import numpy as np

from .packages import require
from .tests_generation import xy


def pyplot() -> Any:
    return require("matplotlib.pyplot", "plotting roads")


class RoadTestVisualizer:
    def __init__(self, map_size: float) -> None:
        self.map_size = map_size

    def visualize_road_test(self, the_test: Any) -> None:
        """Draws into one window, which never blocks."""
        figure = pyplot().figure("skidpad", clear=True)
        axes = figure.add_subplot(xlim=(0, self.map_size), ylim=(0, self.map_size), aspect="equal")
        road = the_test.get_road_polygon()
        axes.fill(*np.vstack([road.left, road.right[::-1]]).T, color="grey")
        axes.plot(*road.middle.T, color="gold")
        axes.plot(*np.array(xy(the_test.road_points)).T, "k.")
        axes.annotate("start", road.middle[0])
        verdict = getattr(the_test, "test_outcome", the_test.validation_message or "")
        axes.set_title(f"Test {the_test.id} {verdict}")
        if figure.canvas.required_interactive_framework:
            figure.show()
            figure.canvas.draw_idle()
            figure.canvas.flush_events()
