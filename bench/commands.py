"""Runs the built program for the benchmarks."""

import json
import re
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"


def skidpad_lines(*arguments: str) -> list[dict[str, object]]:
    command = [str(BUILD / "skidpad"), *arguments, "--json"]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def timed_command(*arguments: str) -> tuple[float, float]:
    """Seconds and peak megabytes of the whole process."""
    start = time.perf_counter()
    peak_kb = 0
    with subprocess.Popen([BUILD / "skidpad", *arguments], stdout=subprocess.DEVNULL) as child:
        # The child's resource usage would count this process's memory from before the exec.
        while child.poll() is None:
            status = Path(f"/proc/{child.pid}/status").read_text()
            peak_kb = next(map(int, re.findall(r"VmHWM:\s*(\d+)", status)), peak_kb)
            time.sleep(0.02)
    if child.returncode not in (0, 1, 4):
        raise RuntimeError(f"skidpad {arguments[0]} broke down")
    return time.perf_counter() - start, peak_kb / 1024


def whole_command(*arguments: str) -> tuple[float, float]:
    """The same, for a command that writes a run folder."""
    with tempfile.TemporaryDirectory() as folder:
        return timed_command(*arguments, "--out", folder)
