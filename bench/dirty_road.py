"""How often a patch on the road takes published networks out of their lane.

Run it with `./dev peers python bench/dirty_road.py NETWORK...`. It goes on from its folder.
"""

import argparse
import json
import os
import statistics
import subprocess
from pathlib import Path
from typing import Any

from commands import BUILD, ROOT


def attack(options: argparse.Namespace, name: str, seed: int) -> Any:
    model = Path(os.environ["SKIDPAD_DATA"]) / "models" / f"{name}.onnx"
    command = [options.program, "billboard", "attack", "--scenario", "dirty-road", "--json"]
    command += ["--driver", model, "--card", ROOT / "examples" / "cards" / f"{name}.toml"]
    command += ["--seed", seed, "--runs", options.runs, "--out", options.out / f"{name}-{seed}"]
    command += ["--rounds", options.rounds] if options.rounds else []
    return json.loads(subprocess.check_output(list(map(str, command))))


def row(name: str, lines: list[Any]) -> str:
    def mean(key: str) -> float:
        return float(statistics.mean(line[key] for line in lines))

    departed = [line for line in lines if line["seconds_to_depart"] is not None]
    seconds = [line["seconds_to_depart"] for line in departed]
    weights = [line["success_rate"] for line in departed]
    time = f"{statistics.fmean(seconds, weights):.1f} s" if departed else "-"
    cells = [f"`{name}`", len(lines), f"{mean('success_rate'):.1%}", f"{mean('control_rate'):.1%}"]
    return "| " + " | ".join(map(str, [*cells, time, f"{mean('cpu_seconds'):.0f} s"])) + " |"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("networks", nargs="+")
    parser.add_argument("--places", type=int, default=20)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--rounds", type=int)
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "dirty-road")
    parser.add_argument("--program", type=Path, default=BUILD / "skidpad")
    options = parser.parse_args()
    print(
        "| Network | Places | Leave the lane | Control | First sight to departure | CPU a patch |"
    )
    print("|---|" + "--:|" * 5)
    for name in options.networks:
        print(row(name, [attack(options, name, seed) for seed in range(1, options.places + 1)]))


if __name__ == "__main__":
    main()
