"""How often `regress` is right about worse and harmless versions of three networks.

Run it with `./dev bench-gate`. It takes hours, and goes on from its folder if it is started again.
"""

import argparse
import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from commands import BUILD, ROOT
from variants import HARMLESS, WORSE, write_variant

VARIANTS = WORSE | HARMLESS
TIMES = (1, 3)  # The baseline's budget over the default.
FIRST_SEED = 1001  # No rule of the gate was chosen on these.


def networks() -> dict[str, tuple[Path, Path]]:
    bundled, outside = ROOT / "models", Path(os.environ["SKIDPAD_DATA"]) / "models"
    return {
        "dave2": (bundled / "dave2.onnx", bundled / "dave2.toml"),
        "pilotnet": (bundled / "pilotnet.onnx", bundled / "pilotnet.toml"),
        "shastri-lake": (outside / "shastri-lake.onnx", ROOT / "examples/cards/shastri-lake.toml"),
    }


def skidpad(program: Path, *arguments: object) -> Any:
    done = subprocess.run([program, *map(str, arguments), "--json"], capture_output=True, text=True)
    if done.returncode not in (0, 1, 4):
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)


def gate_variants(program: Path, folder: Path, name: str, seed: int) -> Iterator[dict[str, Any]]:
    """The gate gets only the baseline's folder, because the new model replaces the old."""
    model, budget = folder / "model.onnx", list[object]()
    for times in TIMES:
        write_variant(*networks()[name], None, seed, model)
        baseline = folder / f"baseline-{times}"
        skidpad(program, "test", model, *budget, "--seed", seed, "--no-shrink", "--out", baseline)
        drives = int(json.loads((baseline / "manifest.json").read_text())["settings"]["budget"])
        budget = ["--budget", TIMES[-1] * drives]
        for number, (variant, change) in enumerate(VARIANTS.items()):
            write_variant(*networks()[name], change, seed, model)
            flags = ("--seed", seed, "--stop-early", "--out", folder / f"gate-{times}-{number}")
            line = skidpad(program, "regress", baseline, *flags)
            yield {"network": name, "times": times, "variant": variant} | line


def print_table(lines: list[dict[str, Any]]) -> None:
    def cell(variants: Any, **wanted: object) -> str:
        own = [x for x in lines if x["variant"] in variants and wanted.items() <= x.items()]
        right = sum(x["verdict"] == ("fail" if x["variant"] in WORSE else "pass") for x in own)
        return f"{right} of {len(own)}"

    columns: list[dict[str, object]] = [{"network": name} for name in networks()]
    columns += [{"times": times} for times in TIMES]
    print(
        "| Right verdicts |", " | ".join(networks()), "| Default baseline | Three times as long |"
    )
    print("|---|" + "--:|" * len(columns))
    rows = {name: [name] for name in VARIANTS}
    for title, variants in (rows | {"**Worse**": [*WORSE], "**Harmless**": [*HARMLESS]}).items():
        print(f"| {title} |", " | ".join(cell(variants, **column) for column in columns), "|")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench-gate")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "gate-bench")
    parser.add_argument("--program", type=Path, default=BUILD / "skidpad")
    options = parser.parse_args()

    def results_of(name: str, seed: int) -> Any:
        folder = options.out / f"{name}-{seed}"
        if not (results := folder.with_suffix(".json")).exists():
            folder.mkdir(parents=True, exist_ok=True)
            results.write_text(json.dumps(list(gate_variants(options.program, folder, name, seed))))
            shutil.rmtree(folder)
        return json.loads(results.read_text())

    # One run works while the other is in its serial parts.
    with ThreadPoolExecutor(2) as pool:
        seeds = range(options.first_seed, options.first_seed + options.seeds)
        runs = [pool.submit(results_of, name, seed) for seed in seeds for name in networks()]
    print_table([line for run in runs for line in run.result()])


if __name__ == "__main__":
    main()
