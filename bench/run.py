"""Measures skidpad beside its peers in one run, and prints a table. Run it with `./dev bench`."""

import argparse
import json
import math
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

import onnx
import onnxruntime
from assessment import assessment_figures
from commands import BUILD, ROOT, whole_command
from growth import growth_figures
from outside import bare_pass_s, outside_figures, seconds_an_item
from parking import parking_figures
from plain_pytorch import frame_iterations_a_second, load_dave2
from selection import selection_figures

# A typical DeepManeuver patch in the paper's set-up: 15 steps, 15 clean frames, 400 iterations.
TYPICAL_FRAME_ITERATIONS = 138_000
STEPS_A_SECOND = 15


def product_figures() -> tuple[dict[str, float], dict[str, float]]:
    """By benchmark, items a second and seconds a repetition, both in wall time."""
    command = [str(BUILD / "bench" / "skidpad_bench"), "--benchmark_format=json"]
    results = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    rows = {row["name"].split("/iterations:")[0]: row for row in results["benchmarks"]}
    rates = {
        name: row["items_per_second"]
        * (1 if "manual_time" in row["name"] else row["cpu_time"] / row["real_time"])
        for name, row in rows.items()
    }
    return rates, {name: row["real_time"] / 1e9 for name, row in rows.items()}


def operations_of(network: str) -> int:
    """Of one forward pass: two for each multiply-add of a convolution or a dense layer."""
    graph = onnx.shape_inference.infer_shapes(onnx.load(ROOT / "models" / f"{network}.onnx")).graph
    weights = {weight.name: math.prod(weight.dims) for weight in graph.initializer}
    pixels = {
        value.name: math.prod(size.dim_value for size in value.type.tensor_type.shape.dim[2:])
        for value in (*graph.value_info, *graph.output)
    }
    layers = (node for node in graph.node if node.op_type in ("Conv", "Gemm"))
    return sum(2 * weights[node.input[1]] * pixels[node.output[0]] for node in layers)


def billboard_figures(rates: dict[str, float], seconds: dict[str, float]) -> dict[str, float]:
    ours_us = 1e6 / rates["MakePatches/deepmaneuver"]
    plain_us = 1e6 / frame_iterations_a_second(
        load_dave2(ROOT / "models" / "dave2.onnx"), 135, 240, 30
    )
    plain_patch_s = plain_us * TYPICAL_FRAME_ITERATIONS / 1e6
    mean_s = seconds["RolloutInEveryScenario"] / 6
    attack = ("billboard", "attack", "--scenario", "hit-billboard", "--rounds", "10")
    return {
        "A `deepmaneuver` frame-iteration, µs": ours_us,
        "One of the plain PyTorch loop, µs": plain_us,
        "That loop over `deepmaneuver`": plain_us / ours_us,
        "A `rollout` patch, s": seconds["MakePatches/rollout"],
        "That loop's typical DeepManeuver patch, s": plain_patch_s,
        "That patch over a `rollout` patch": plain_patch_s / seconds["MakePatches/rollout"],
        "A `rollout` patch, mean of scenarios 1 to 6, s": mean_s,
        "That loop's patch over this mean": plain_patch_s / mean_s,
        "Peak memory of `billboard attack`, MB": whole_command(*attack)[1],
    }


def contest_figures(rates: dict[str, float]) -> dict[str, float]:
    own_times = {
        f"`{name.removeprefix('Generate/')}`'s own time a road, µs": 1e6 / rate
        for name, rate in rates.items()
        if name.startswith("Generate/")
    }
    setup = ("--driver", "planner", "--risk", "1.4", "--oob-tolerance", "0.85", "--threads", "2")
    seconds, megabytes = whole_command("roads", "compete", *setup)
    return own_times | {
        "The eight-generator contest on two threads, s": seconds,
        "Peak memory of the contest, MB": megabytes,
    }


def step_figures() -> dict[str, float]:
    """Steps and bare passes take turns, because a shared machine's speed changes by the minute."""
    figures = {}
    for network in ("dave2", "pilotnet"):
        model = ROOT / "models" / f"{network}.onnx"
        turns = [(seconds_an_item(model, "Steps")[0], bare_pass_s(model)) for _ in range(3)]
        step_s, peer_s = sorted(turns, key=lambda turn: turn[0] / turn[1])[1]
        figures[f"`{network}` closed loop, times real time"] = 1 / (step_s * STEPS_A_SECOND)
        figures[f"A whole `{network}` step, µs"] = 1e6 * step_s
        figures[f"ONNX Runtime's bare `{network}` forward pass, µs"] = 1e6 * peer_s
        figures[f"`{network}` step over that pass"] = step_s / peer_s
    return figures


def driving_figures() -> dict[str, float]:
    rates, seconds = product_figures()
    figures = {"The processor's limit, GFLOP/s": rates["PeakOperations"] / 1e9}
    for network in ("dave2", "pilotnet"):
        limit_us = 1e6 * operations_of(network) / rates["PeakOperations"]
        figures[f"`{network}`'s forward pass at the processor's limit, µs"] = limit_us
    return figures | {
        "A `dave2` step among everyday hazards, over one without": rates["ClosedLoopSteps/dave2"]
        / rates["StepsAmongHazards"],
        "Full 240x135 frames a second": rates["FullFrames"],
        "Planner drives of 200 m a second": rates["PlannerDrives"],
        "Validations of 200 m roads a second": rates["Validations"],
        **billboard_figures(rates, seconds),
        **contest_figures(rates),
    }


def scaling_figures() -> dict[str, float]:
    one_s, _ = whole_command("test", "dave2", "--threads", "1")
    before_s = sum(os.times()[2:4])
    two_s, megabytes = whole_command("test", "dave2", "--threads", "2")
    busy_s = sum(os.times()[2:4]) - before_s
    return {
        "`skidpad test dave2` on one thread, s": one_s,
        "Two threads over one": one_s / two_s,
        "Cores that two threads keep busy": busy_s / two_s,
        "Peak memory on two threads, MB": megabytes,
    }


def python_figures() -> dict[str, float]:
    python = Path(os.environ["SKIDPAD_ENV"]) / "bin" / "python"
    variables = os.environ | {"PYTHONPATH": str(BUILD / "python")}
    output = subprocess.check_output([python, ROOT / "bench" / "python_objects.py"], env=variables)
    arcs = ("--module-path", ROOT / "examples" / "sbft", "--module-name", "arcs")
    sbft = (BUILD / "skidpad", "sbft", *arcs, "--class-name", "Arcs", "--simulations", "1000")
    with tempfile.TemporaryDirectory() as folder:
        before_s = sum(os.times()[2:4])
        subprocess.check_output([*sbft, "--seed", "1"], cwd=folder)
        sbft_rate = 1000 / (sum(os.times()[2:4]) - before_s)
    return {**json.loads(output), "Drives a second in `skidpad sbft`": sbft_rate}


PARTS = {
    "steps": step_figures,
    "driving": driving_figures,
    "scaling": scaling_figures,
    "outside": outside_figures,
    "selection": selection_figures,
    "parking": parking_figures,
    "assessment": assessment_figures,
    "python": python_figures,
    "growth": growth_figures,
}


def shown(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench")
    parser.add_argument("parts", nargs="*", choices=list(PARTS), help="by default all")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    rounds = [
        {name: value for part in options.parts or PARTS for name, value in PARTS[part]().items()}
        for _ in range(options.rounds)
    ]
    processor = next(
        line.split(":")[1].strip()
        for line in Path("/proc/cpuinfo").read_text().splitlines()
        if line.startswith("model name")
    )
    print(f"{processor}, ONNX Runtime {onnxruntime.__version__}, {options.rounds} rounds\n")
    print("| Work, per core | Median | Range |\n|---|--:|--:|")
    for name in rounds[0]:
        values = [figures[name] for figures in rounds]
        middle = shown(statistics.median(values))
        print(f"| {name} | {middle} | {shown(min(values))} to {shown(max(values))} |")


if __name__ == "__main__":
    main()
