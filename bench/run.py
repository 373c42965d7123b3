"""Measures skidpad beside its peers in one run, and prints a table. Run it with `./dev bench`."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
ROUNDS = 5
STEPS_A_SECOND = 15


def product_rates() -> dict[str, float]:
    command = [BUILD / "bench" / "skidpad_bench", "--benchmark_format=json"]
    results = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {
        row["name"]: row["items_per_second"] * row["cpu_time"] / row["real_time"]
        for row in results["benchmarks"]
    }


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


def main_job(threads: int) -> tuple[float, float]:
    """Seconds and peak megabytes of a whole `skidpad test`, from start-up to report."""
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--budget", "200", "--threads", str(threads), "--out", folder]
        start = time.perf_counter()
        child = subprocess.Popen([BUILD / "skidpad", "test", *flags], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            raise RuntimeError("skidpad test broke down")
        return time.perf_counter() - start, usage.ru_maxrss / 1024


def one_round() -> dict[str, float]:
    rates = product_rates()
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
    one_s, _ = main_job(threads=1)
    two_s, megabytes = main_job(threads=2)
    return figures | {
        "Full 240x135 frames a second": rates["FullFrames"],
        "Planner drives of 200 m a second": rates["PlannerDrives"],
        "Validations of 200 m roads a second": rates["Validations"],
        "`skidpad test --budget 200` on one thread, s": one_s,
        "Two threads over one": one_s / two_s,
        "Peak memory on two threads, MB": megabytes,
    }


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
