"""The parking lot beside highway-env, in CPU time."""

import json
import os
import subprocess
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
from commands import BUILD, ROOT, whole_command
from highway_env.envs.parking_env import ParkingEnv

DATA = Path(os.environ.get("SKIDPAD_DATA", ROOT.parent / "shared" / "data")) / "parking"


def highway_env_steps_a_second() -> float:
    """Random actions among six parked cars, without walls or rendering. Resets are not timed."""
    lot = ParkingEnv({"vehicles_count": 6, "add_walls": False, "duration": 20})
    actions = np.random.default_rng(1).uniform(-1, 1, (500, 2))
    lot.reset(seed=1)
    seconds = 0.0
    for action in actions:
        start = time.process_time()
        _, _, ended, out_of_time, _ = lot.step(action)
        seconds += time.process_time() - start
        if ended or out_of_time:
            lot.reset()
    return len(actions) / seconds


def product_rates(agent: str) -> dict[str, float]:
    command = [str(BUILD / "bench" / "skidpad_parking_bench"), "--benchmark_format=json"]
    variables = os.environ | {"SKIDPAD_BENCH_AGENT": agent}
    output = subprocess.run(command, capture_output=True, check=True, env=variables).stdout
    return {row["name"]: row["items_per_second"] for row in json.loads(output)["benchmarks"]}


def search_cost(*arguments: str) -> tuple[float, float]:
    """Seconds and peak megabytes of 50 tests, from start-up to report."""
    return whole_command("parking", "search", "--threads", "1", *arguments)


def parking_figures() -> dict[str, float]:
    """With Indago's agent if the outside data is there, and otherwise with the bundled one."""
    name, agent, log = "the bundled agent", "parking", ROOT / "models" / "parking.log.jsonl"
    if DATA.is_dir():
        name, agent = "Indago's agent", str(DATA / "parking-actor.safetensors")
        log = DATA / "parking-training-log.jsonl"
    rates = product_rates(agent)
    peer = highway_env_steps_a_second()
    subject = ("--agent", agent, "--log", str(log))
    cnn_seconds, cnn_megabytes = search_cost(*subject, "--strategy", "cnn")
    return {
        "Parking steps a second": rates["ParkingSteps"],
        f"highway-env {version('highway-env')}'s steps a second": peer,
        "Parking steps over highway-env's": rates["ParkingSteps"] / peer,
        f"Episodes a second with {name}": rates["ParkingEpisodes"],
        "50 parking tests by `cnn`, with its training, s": cnn_seconds,
        "Peak memory of those, MB": cnn_megabytes,
        "50 parking tests by `adaptive`, s": search_cost(*subject)[0],
    }
