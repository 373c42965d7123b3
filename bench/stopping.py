"""`assess --drive` on `fastestdet`: its rates, its time and memory, and a step beside ONNX Runtime.

Run it with `./dev peers python bench/stopping.py`.
"""

import json
import os
import resource
import statistics
import tempfile
from pathlib import Path

from commands import ROOT, skidpad_lines, timed_command
from outside import bare_pass_s

MODEL = Path(os.environ["SKIDPAD_DATA"]) / "models" / "fastestdet.onnx"
CARD = ROOT / "examples" / "cards" / "fastestdet.toml"
# No setting was chosen on this seed.
ASSESS = ("assess", "--drive", "--model", str(MODEL), "--card", str(CARD), "--seed", "701")


def cpu_seconds_and_frames(folder: Path, budget: int) -> tuple[float, int]:
    """Of a run less its report, which is what a second start of the same run takes."""
    seconds = []
    for _ in range(2):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        skidpad_lines(*ASSESS, "--threads", "1", "--budget", str(budget), "--out", str(folder))
        seconds.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    entries = map(json.loads, (folder / "journal.jsonl").read_text().splitlines())
    return seconds[0] - seconds[1], sum(entry["outcome"]["measures"]["frames"] for entry in entries)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        ratios = []
        for turn in range(5):
            bare_s = bare_pass_s(MODEL)
            seconds, frames = cpu_seconds_and_frames(Path(scratch, f"step-{turn}"), 16)
            bare_s = (bare_s + bare_pass_s(MODEL)) / 2
            ratios.append(seconds / frames / bare_s)
            print(f"A step: {1000 * seconds / frames:.2f} ms, the bare pass {1000 * bare_s:.2f} ms")
        print(f"The median ratio: {statistics.median(ratios):.2f}")
        seconds, megabytes = timed_command(*ASSESS, "--out", f"{scratch}/default")
        print(f"The default run: {seconds:.0f} s, {megabytes:.0f} MB")
        print(skidpad_lines(*ASSESS, "--out", f"{scratch}/default")[0])
        print(Path(scratch, "default", "tables", "stopping.csv").read_text())
        fast = (
            "--speed-limit",
            "80",
            "--drawn",
            "1",
            "--functions",
            "dirt",
            "--out",
            f"{scratch}/fast",
        )
        print("At 80 km/h:", skidpad_lines(*ASSESS, *fast)[0])


if __name__ == "__main__":
    main()
