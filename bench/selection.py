"""The default selector's speed, beside scikit-learn's boosted trees on the same roads."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
import numpy.typing as npt
from commands import skidpad_lines, timed_command
from sklearn.ensemble import HistGradientBoostingClassifier

ROADS = 1000
COPIES = 100


def random_curvatures(count: int, seed: int) -> npt.NDArray[np.float64]:
    """Roads of 196 m, a value a metre, in arcs of 14 m."""
    arcs = np.random.default_rng(seed).uniform(-0.06, 0.06, (count, 14))
    return np.repeat(arcs, 14, axis=1)


def write_roads(path: Path, curvatures: npt.NDArray[np.float64], outcomes: list[str]) -> str:
    with path.open("w") as file:
        for index, road in enumerate(curvatures):
            headings = np.cumsum(road)
            points = np.cumsum(np.c_[np.cos(headings), np.sin(headings)], axis=0).round(3)
            entry = {"id": index, "road_points": points.tolist()}
            file.write(
                json.dumps(entry | ({"outcome": outcomes[index]} if outcomes else {})) + "\n"
            )
    return str(path)


def selection_figures() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        curvatures = random_curvatures(ROADS, 1)
        suite = write_roads(folder / "suite.jsonl", curvatures, [])
        setup = ("--driver", "planner", "--risk", "1.3", "--speed-limit", "120", "--no-validate")
        outcomes = [str(line["outcome"]) for line in skidpad_lines("drive", suite, *setup)]
        history = write_roads(folder / "history.jsonl", curvatures, outcomes)
        large = write_roads(folder / "large.jsonl", random_curvatures(ROADS * COPIES, 2), [])
        saved = str(folder / "saved")
        train_s, _ = timed_command("train", "selector", history, "--out", saved, "--threads", "1")
        ranking = ("--selector", saved, "--threads", "1")
        rank_s, _ = timed_command("prioritize", suite, *ranking)
        large_s, megabytes = timed_command("prioritize", large, *ranking)
    start = time.perf_counter()
    HistGradientBoostingClassifier(max_iter=100, max_leaf_nodes=12).fit(curvatures, outcomes)
    return {
        "`train selector` on 1,000 roads, s": train_s,
        "scikit-learn's boosted trees alone on their curvatures, s": time.perf_counter() - start,
        "`prioritize` of 1,000 roads, s": rank_s,
        "`prioritize` of 100,000 roads, s": large_s,
        "Peak memory for 100,000 roads, MB": megabytes,
    }
