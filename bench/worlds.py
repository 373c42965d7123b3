"""How faithful and how fast worlds from recordings are.

Run it with `./dev bench-worlds [PART...]`. It keeps its worlds in build/worlds-bench.
"""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from commands import BUILD, ROOT, timed_command

DATA = Path(os.environ["SKIDPAD_DATA"])
LAKE = DATA / "recordings" / "lake-lap"
OUT = ROOT / "build" / "worlds-bench"
LAKE_NETWORKS = ("udacity-pilotnet", "shastri-lake")
SEED = 701  # Nothing was tuned on it.


def skidpad(*arguments: object) -> list[Any]:
    command = [str(BUILD / "skidpad"), *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 1, 4):
        raise RuntimeError(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def fresh(name: str) -> Path:
    shutil.rmtree(OUT / name, ignore_errors=True)
    return OUT / name


def world_of(name: str, *arguments: object) -> Path:
    if not (OUT / name).exists():
        print(name, skidpad("world", *arguments, "--out", OUT / name)[0])
    return OUT / name


def files_of(name: str) -> tuple[Path, Path]:
    return DATA / "models" / f"{name}.onnx", ROOT / "examples" / "cards" / f"{name}.toml"


def driver(name: str, card: Path | None = None) -> tuple[object, ...]:
    return "--driver", files_of(name)[0], "--card", card or files_of(name)[1]


def kept(lines: list[Any]) -> str:
    outcomes = [line["outcome"] for line in lines]
    return f"{outcomes.count('PASS')} of {len(outcomes)} ({outcomes.count('ERROR')} not judged)"


def random_roads(count: int, *arguments: object) -> str:
    flags = ("--generator", "random", "--budget", count, "--seed", SEED, "--out", fresh("search"))
    (line,) = skidpad("roads", "search", *flags, *arguments)
    return f"{count - line['failures'] - line['excused_failures']} of {count}"


def cameras() -> None:
    """Logs of `collect`, with cameras that `world` is not told."""
    for number, (width, height, view, metres, pitch, every) in enumerate(
        [
            (320, 160, 60, 1.4, 0, 5),
            (240, 135, 50, 1.3, 0, 1),
            (320, 180, 38, 1.8, -4, 2),
            (160, 120, 75, 1.0, -12, 1),
            (640, 360, 44, 2.2, -8, 5),
            (256, 144, 55, 1.15, 4, 3),
        ]
    ):
        camera = ("--width", width, "--height", height, "--vertical-fov-deg", view)
        mount = ("--height-m", metres, "--pitch-deg", pitch, "--every", every)
        log = fresh("log")
        rows = ("--frames", 3000 // every // 2, "--no-side-cameras", "--seed", SEED + number)
        skidpad("collect", *camera, *mount, *rows, "--out", log)
        (line,) = skidpad("world", log, "--out", fresh("camera"))
        found = line["camera"]
        print(
            f"{width}x{height}, every {every}: view {found['vertical_fov_deg'] - view:+.1f}°,",
            f"pitch {found['pitch_deg'] - pitch:+.2f}°,",
            f"height {found['height_m'] / metres - 1:+.1%},",
            f"road {line['road_width_m'] / 8 - 1:+.1%}",
        )


def bends(points: list[list[float]], half_width_m: float) -> bool:
    """Whether a car that drives straight on from the start leaves the road."""
    (x0, y0), (x1, y1) = points[:2]
    aside = [(x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) for x, y in points[:-1]]
    return max(map(abs, aside)) / math.dist(*points[:2]) > half_width_m


def lake() -> None:
    world = world_of("lake", LAKE)
    index = json.loads((world / "world.json").read_text())
    bent = [bends(one["points"], index["road"]["lane_width"] / 2) for one in index["stretches"]]
    for name in LAKE_NETWORKS:
        there = ("--world", world, *driver(name))
        print(name, "stretches:", kept(skidpad("drive", *there, "--seed", SEED)))
        print("  new roads, the card's width:", random_roads(100, *there))
        width = (
            "--road-width",
            index["road"]["road_width"],
            "--lane-width",
            index["road"]["lane_width"],
        )
        print("  new roads, the recorded width:", random_roads(100, *there, *width))
        print("  new roads, down to 14.3 m radius:", random_roads(100, *there, "--min-radius", 14))
        views = [BUILD / "bench" / "skidpad_side_views", world, LAKE, *files_of(name), "0.81"]
        print(
            "  side views, rebuilt and unmoved (°):",
            subprocess.check_output(list(map(str, views)), text=True).strip(),
        )
        for control, old, new in (
            ("zero", "full_lock_deg = 25", "full_lock_deg = 25\nscale = 1e-6"),
            ("inverted", '"right"', '"left"'),
        ):
            (OUT / "card.toml").write_text(files_of(name)[1].read_text().replace(old, new))
            lines = skidpad(
                "drive", "--world", world, *driver(name, OUT / "card.toml"), "--seed", SEED
            )
            print(
                f"  {control} steering, in bends:",
                kept([x for x, b in zip(lines, bent, strict=True) if b]),
            )


def highway() -> None:
    video = DATA / "recordings" / "highway" / "solidWhiteRight.mp4"
    there = ("--world", world_of("highway", video, "--lane-width", 3.66), *driver("twinlitenet"))
    print("twinlitenet stretches:", kept(skidpad("drive", *there, "--seed", SEED)))
    print("  new roads:", random_roads(10, *there))


def replay_all(run: Path, changes: dict[str, Any], *flags: str) -> None:
    """Every failure of the run and a quarter of its passes, with these keys of its spec changed."""
    subject = json.loads((run / "manifest.json").read_text())["subject"]
    same: dict[tuple[str, str], list[bool]] = {}
    for entry in map(json.loads, (run / "journal.jsonl").read_text().splitlines()):
        verdict = entry["outcome"]["verdict"]
        if entry["outcome"].get("excused") or (
            verdict != "FAIL" and (verdict != "PASS" or entry["index"] % 4)
        ):
            continue
        entry["case"]["spec"] |= changes
        case = {
            "format_version": 2,
            "subject": subject,
            "case": entry["case"],
            "outcome": entry["outcome"],
        }
        (OUT / "case.json").write_text(json.dumps(case))
        (line,) = skidpad("replay", OUT / "case.json", *flags)
        for stage in (entry["stage"], "all"):
            same.setdefault((verdict, stage), []).append(line["outcome"] == verdict)
    for (verdict, stage), alike in sorted(same.items()):
        print(f"  {verdict} of stage {stage}: {sum(alike)} of {len(alike)} again")


def carry_over() -> None:
    log = OUT / "drawn-log"
    if not log.exists():
        recording = ("--every", 1, "--frames", 3000, "--dusk", 0, "--no-side-cameras")
        skidpad("collect", "dave2", *recording, "--seed", SEED, "--out", log)
    world = world_of("drawn", log)
    test = ("test", "dave2", "--no-billboards", "--no-shrink", "--seed", SEED)
    skidpad(*test, "--world", world, "--out", fresh("carried"))
    print("Found in the rebuilt world, and replayed in the original:")
    replay_all(OUT / "carried", {}, "--world", "drawn")
    radius = json.loads((world / "world.json").read_text())["road"]["min_radius"]
    skidpad(*test, "--dusk", 0, "--min-radius", radius, "--out", fresh("control"))
    print("Found in the original, and replayed there without its trees and houses:")
    replay_all(OUT / "control", {"bare": True})


def building() -> None:
    rows = (LAKE / "driving_log.csv").read_text().splitlines()
    (long := fresh("long")).mkdir(parents=True)
    (long / "IMG").symlink_to(LAKE / "IMG")
    (long / "driving_log.csv").write_text("\n".join(10 * rows))
    for log in (LAKE, long):
        seconds, megabytes = timed_command("world", str(log), "--out", str(fresh("timed")))
        print(f"{log.name}: {seconds:.0f} s, {megabytes:.0f} MB")


def steps() -> None:
    """On the same roads, without start-up, which is the time of driving one of them."""
    world = world_of("lake", LAKE)
    stretches = json.loads((world / "world.json").read_text())["stretches"]
    roads = OUT / "roads.jsonl"
    roads.write_text("\n".join(json.dumps({"road_points": one["points"]}) for one in stretches))

    def seconds_of(*arguments: object) -> tuple[float, float]:
        start = time.perf_counter()
        lines = skidpad("drive", *arguments, "--threads", 1, "--dusk", 0)
        return time.perf_counter() - start, sum(line["sim_seconds"] or 0 for line in lines)

    (OUT / "short.csv").write_text("0,0\n21,0\n")
    for name, subject in (("dave2", ()), *((name, driver(name)) for name in LAKE_NETWORKS)):
        micros: dict[str, list[float]] = {}
        for _ in range(3):
            for label, given, there in (
                ("drawn", (roads, "--no-validate"), ()),
                ("new roads", (roads, "--no-validate"), ("--world", world)),
                ("the recorded road", (), ("--world", world)),
            ):
                start_up, first = seconds_of(OUT / "short.csv", *subject, *there)
                whole, driven = seconds_of(*given, *subject, *there)
                micros.setdefault(label, []).append(
                    1e6 * (whole - start_up) / (driven - first) / 15
                )
        print(name, ", ".join(f"{k}: {statistics.median(v):.0f} µs" for k, v in micros.items()))


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        part.__name__: part for part in (cameras, lake, highway, carry_over, building, steps)
    }
    parser = argparse.ArgumentParser(prog="./dev bench-worlds")
    parser.add_argument("parts", nargs="*", choices=parts)
    OUT.mkdir(parents=True, exist_ok=True)
    for name in parser.parse_args().parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
