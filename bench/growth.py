"""How time and memory grow with ten times the job, and how soon its report opens."""

import json
import math
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from commands import ROOT, timed_command
from firefox import offline_firefox
from selection import random_curvatures, write_roads

PLANNER = ("--driver", "planner", "--risk", "1.4")
Job = Callable[[Path, int], tuple[str, ...]]


def suite(folder: Path, roads: int) -> str:
    return write_roads(folder / "suite.jsonl", random_curvatures(roads, 1), [])


def long_road(folder: Path, metres: int) -> str:
    points = [[x, 100 + 20 * math.sin(x / 60)] for x in range(20, metres, 5)]
    path = folder / "road.json"
    path.write_text(json.dumps({"road_points": points, "map_size": metres + 300}))
    return str(path)


def run(folder: Path, *arguments: object) -> tuple[str, ...]:
    return (*map(str, arguments), "--out", str(folder / "run"))


SIGNS = ("--model", ROOT / "tests" / "stored" / "v1" / "inputs" / "redness.onnx")
DETECTOR = (
    *("--model", Path(os.environ["SKIDPAD_DATA"], "models", "fastestdet.onnx")),
    *("--card", ROOT / "examples" / "cards" / "fastestdet.toml"),
)
JOBS: dict[str, tuple[int, Job]] = {
    "`drive` of {:,} roads": (
        10_000,
        lambda folder, size: ("drive", suite(folder, size), *PLANNER, "--no-validate"),
    ),
    "`select` among {:,} roads": (1000, lambda folder, size: ("select", suite(folder, size))),
    "`dave2` on a road of {:,} m": (
        5000,
        lambda folder, size: ("drive", long_road(folder, size), "--speed-limit", "20"),
    ),
    "`test planner --budget {}`": (
        10_000,
        lambda folder, size: run(folder, "test", *PLANNER, "--budget", size),
    ),
    "`test dave2 --budget {}` at 45 km/h": (
        100,
        lambda folder, size: run(folder, "test", "--speed-limit", 45, "--budget", size),
    ),
    "`parking search --tests {}`": (
        50,
        lambda folder, size: run(folder, "parking", "search", "--tests", size),
    ),
    "`envelope --roads {}`, two conditions": (
        3,
        lambda folder, size: run(
            folder, "envelope", "--conditions", "rain,latency", "--roads", size
        ),
    ),
    "`collect --frames {}`": (500, lambda folder, size: run(folder, "collect", "--frames", size)),
    "`assess --drive --budget {}`, `fastestdet`": (
        6,
        lambda folder, size: run(folder, "assess", "--drive", *DETECTOR, "--budget", size),
    ),
    "`assess --drawn {}`, tiny model": (
        8,
        lambda folder, size: run(folder, "assess", *SIGNS, "--drawn", size),
    ),
}


def seconds_to_open(report: Path) -> float:
    with offline_firefox() as browser:
        start = time.perf_counter()
        browser.get(report.as_uri())
        browser.get_screenshot_as_png()
        return time.perf_counter() - start


def growth_figures() -> dict[str, float]:
    figures = {}
    for name, (size, job) in JOBS.items():
        with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
            seconds, megabytes = timed_command(*job(Path(small), size), "--threads", "1")
            more_s, more_mb = timed_command(*job(Path(large), 10 * size), "--threads", "1")
            label = f"Ten times {name.format(size)}"
            figures[f"{label}: time, times"] = more_s / seconds
            figures[f"{label}: memory, times"] = more_mb / megabytes
            if (report := Path(large) / "run" / "report.html").exists():
                figures[f"{label}: its report opens in, s"] = seconds_to_open(report)
    return figures
