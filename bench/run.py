"""Measures skidpad beside its peers in one run, and prints a table. Run it with `./dev bench`."""

import json
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
from plain_pytorch import frame_iterations_a_second

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
ROUNDS = 3
# A typical DeepManeuver patch in the paper's set-up: 15 steps, 15 clean frames, 400 iterations.
TYPICAL_FRAME_ITERATIONS = 138_000
STEPS_A_SECOND = 15


def product_figures() -> tuple[dict[str, float], dict[str, float]]:
    """By benchmark, items a second and seconds a repetition, both in wall time."""
    command = [str(BUILD / "bench" / "skidpad_bench"), "--benchmark_format=json"]
    results = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    rows = {row["name"].removesuffix("/iterations:1"): row for row in results["benchmarks"]}
    rates = {
        name: row["items_per_second"] * row["cpu_time"] / row["real_time"]
        for name, row in rows.items()
    }
    return rates, {name: row["real_time"] / 1e9 for name, row in rows.items()}


def onnx_runtime_rate(network: str) -> float:
    """Bare forward passes a second on one thread, with input and output bound in advance."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(ROOT / "models" / f"{network}.onnx", options)
    image = np.random.default_rng(1).random((1, *session.get_inputs()[0].shape[1:]), np.float32)
    binding = session.io_binding()
    binding.bind_cpu_input("image", image)
    binding.bind_output("steering")
    for _ in range(100):
        session.run_with_iobinding(binding)
    start = time.perf_counter()
    for _ in range(1000):
        session.run_with_iobinding(binding)
    return 1000 / (time.perf_counter() - start)


def whole_command(*arguments: str) -> tuple[float, float]:
    """Seconds and peak megabytes, from start-up to report."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(BUILD / "skidpad"), *arguments, "--out", folder]
        start = time.perf_counter()
        peak_kb = 0
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
            # The child's resource usage would count this process's memory from before the exec.
            while child.poll() is None:
                status = Path(f"/proc/{child.pid}/status").read_text()
                peak_kb = next(map(int, re.findall(r"VmHWM:\s*(\d+)", status)), peak_kb)
                time.sleep(0.02)
        if child.returncode not in (0, 1):
            raise RuntimeError(f"skidpad {arguments[0]} broke down")
        return time.perf_counter() - start, peak_kb / 1024


def billboard_figures(rates: dict[str, float], seconds: dict[str, float]) -> dict[str, float]:
    ours_us = 1e6 / rates["MakePatches/deepmaneuver"]
    plain_us = 1e6 / frame_iterations_a_second(ROOT / "models" / "dave2.onnx")
    plain_patch_s = plain_us * TYPICAL_FRAME_ITERATIONS / 1e6
    attack = ("billboard", "attack", "--scenario", "hit-billboard", "--rounds", "10")
    return {
        "A `deepmaneuver` frame-iteration, µs": ours_us,
        "One of the plain PyTorch loop, µs": plain_us,
        "That loop over `deepmaneuver`": plain_us / ours_us,
        "A `rollout` patch, s": seconds["MakePatches/rollout"],
        "That loop's typical DeepManeuver patch, s": plain_patch_s,
        "That patch over a `rollout` patch": plain_patch_s / seconds["MakePatches/rollout"],
        "Peak memory of `billboard attack`, MB": whole_command(*attack)[1],
    }


def one_round() -> dict[str, float]:
    rates, seconds = product_figures()
    figures = {
        "`dave2` closed loop, times real time": rates["ClosedLoopSteps/dave2"] / STEPS_A_SECOND,
        "`pilotnet` closed loop, times real time": rates["ClosedLoopSteps/pilotnet"]
        / STEPS_A_SECOND,
    }
    for network in ("dave2", "pilotnet"):
        step_us = 1e6 / rates[f"ClosedLoopSteps/{network}"]
        peer_us = 1e6 / onnx_runtime_rate(network)
        figures[f"A whole `{network}` step, µs"] = step_us
        figures[f"ONNX Runtime's bare `{network}` forward pass, µs"] = peer_us
        figures[f"`{network}` step over that pass"] = step_us / peer_us
    one_s, _ = whole_command("test", "--budget", "200", "--threads", "1")
    two_s, megabytes = whole_command("test", "--budget", "200", "--threads", "2")
    return (
        figures
        | {
            "Full 240x135 frames a second": rates["FullFrames"],
            "Planner drives of 200 m a second": rates["PlannerDrives"],
            "Validations of 200 m roads a second": rates["Validations"],
            "`skidpad test --budget 200` on one thread, s": one_s,
            "Two threads over one": one_s / two_s,
            "Peak memory on two threads, MB": megabytes,
        }
        | billboard_figures(rates, seconds)
    )


def shown(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}"


def main() -> None:
    rounds = [one_round() for _ in range(ROUNDS)]
    processor = next(
        line.split(":")[1].strip()
        for line in Path("/proc/cpuinfo").read_text().splitlines()
        if line.startswith("model name")
    )
    print(f"{processor}, ONNX Runtime {onnxruntime.__version__}, {ROUNDS} rounds\n")
    print("| Work, per core | Median | Range |\n|---|--:|--:|")
    for name in rounds[0]:
        values = [figures[name] for figures in rounds]
        middle = shown(statistics.median(values))
        print(f"| {name} | {middle} | {shown(min(values))} to {shown(max(values))} |")


if __name__ == "__main__":
    main()
