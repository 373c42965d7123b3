"""Tries each documented limit at its edge and beyond, under caps on memory and time.

Run it with `./dev peers python scripts/check_limits.py`, after `./dev build`.
"""

import json
import math
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

import onnx
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
INPUTS = ROOT / "tests" / "stored" / "v1" / "inputs"
MOST_BYTES = 8 << 30
MOST_SECONDS = 120
MEGABYTE = 1 << 20
SHORT_ROAD = "[[20, 20], [45, 20]]"


def written(name: str, text: str, size: int = 0) -> str:
    Path(name).write_text(text.ljust(size))
    return name


def road(points: int, metres: float, start: float = 20) -> str:
    places = (start + metres * i / (points - 1) for i in range(points))
    line = [[x, 100 + 5 * math.sin(x / 200)] for x in places]
    path = written("road.json", json.dumps({"road_points": line, "map_size": 1e7}))
    return f"drive {path} --driver planner"


def wide_json(size: int) -> str:
    entry = f'{{"road_points": {SHORT_ROAD}, "note": "{"x" * size}"}}'
    return f"drive {written('road.json', entry)} --driver planner"


def with_card(text: str, size: int = 0) -> str:
    card = (ROOT / "models" / "dave2.toml").read_text()
    card = card.replace("width = 240\nheight = 135", text) if text else card
    card = card.replace("[image]", "[image]\nwidth = 240\nheight = 135")
    roads = written("road.json", SHORT_ROAD)
    return f"drive {roads} --driver {ROOT}/models/dave2.onnx --card {written('c', card, size)}"


def heavy_model(megabytes: int) -> str:
    model = onnx.load(ROOT / "models" / "dave2.onnx")
    ballast = model.graph.initializer.add(name="ballast", data_type=2, data_location=1)
    ballast.dims.extend([megabytes, MEGABYTE])
    ballast.external_data.add(key="location", value="ballast")
    Path("m.onnx").write_bytes(model.SerializeToString())
    with Path("ballast").open("wb") as file:
        file.truncate(megabytes * MEGABYTE)
    shutil.copy(ROOT / "models" / "dave2.toml", "m.toml")
    return f"drive {written('road.json', SHORT_ROAD)} --driver m.onnx"


def photo(height: int) -> str:
    Path("stop").mkdir()
    Image.new("RGB", (10_000, height), "red").save("stop/a.png", compress_level=1)
    return f"assess stop --model {INPUTS}/redness.onnx --functions fog"


def patch(cells: int) -> str:
    return f"billboard attack --cells {cells} --rounds 2 --runs 1"


def graph(size: int) -> str:
    edge = {"start": "/c/en/stop_sign", "rel": "/r/HasProperty", "end": "/c/en/red"}
    edges = [{key: {"@id": value} for key, value in edge.items()}]
    reply = written("g.json", json.dumps({"edges": edges * (size // (len(json.dumps(edges)) + 2))}))
    return f"assess --drawn 1 --model {INPUTS}/redness.onnx --knowledge {reply}"


Make = Callable[[], str]
LIMITS: dict[str, tuple[Make, Make]] = {
    "200,000 points": (lambda: road(200_000, 90_000), lambda: road(200_001, 90_000)),
    "100 km": (lambda: road(5000, 99_900), lambda: road(5000, 100_100)),
    "coordinates": (lambda: road(9, 200, 1e7 - 300), lambda: road(9, 200, 1e7)),
    "32 MB of JSON": (lambda: wide_json(31 * MEGABYTE), lambda: wide_json(33 * MEGABYTE)),
    "a model of 2 GB": (lambda: heavy_model(2040), lambda: heavy_model(2048)),
    "a camera": (
        lambda: with_card("width = 4096\nheight = 2304"),
        lambda: with_card("width = 4097\nheight = 2304"),
    ),
    "a card": (lambda: with_card("", MEGABYTE), lambda: with_card("", MEGABYTE + 1)),
    "a photo": (lambda: photo(10_000), lambda: photo(10_001)),
    "a graph as JSON": (lambda: graph(31 * MEGABYTE), lambda: graph(34 * MEGABYTE)),
    "a patch": (lambda: patch(128), lambda: patch(129)),
}


def is_accepted(make: Make) -> bool:
    """False for a clear refusal. Anything else, such as reaching a cap, ends the check."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        capped = ["prlimit", f"--data={MOST_BYTES}", "time", "--format=%e s, %M kB", "--quiet"]
        command = [*capped, str(ROOT / "build/release/skidpad"), *make().split()]
        done = subprocess.run(command, capture_output=True, text=True, timeout=MOST_SECONDS)
    *errors, cost = done.stderr.splitlines()
    print(f"  {cost}: {[*done.stdout.splitlines()[:1], *errors][-1][:150]}", flush=True)
    if done.returncode not in (0, 2):
        raise SystemExit(f"the exit code was {done.returncode}")
    return done.returncode == 0 and "INVALID" not in done.stdout and "Skipped" not in done.stderr


def main() -> int:
    wrong = []
    for name, (at_limit, beyond) in LIMITS.items():
        print(name)
        if [is_accepted(at_limit), is_accepted(beyond)] != [True, False]:
            wrong.append(name)
    print(f"Wrong: {', '.join(wrong)}" if wrong else "Every limit holds.")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
