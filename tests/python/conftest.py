import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from program import BUILD, ROOT, run_program

PACKAGES = BUILD / "python"
sys.path[:0] = [str(PACKAGES), str(ROOT / "examples" / "python")]

BEND = [(20, 20), (45, 22), (70, 32), (88, 50)]
HAIRPIN = [(20, 100), (45, 100), (70, 100), (87.7, 107.3), (95, 125), (87.7, 142.7), (70, 150)]
ASPHALT_CARD = {
    "camera": {"width": 96, "height": 48},
    "image": {"crop_top": 16},
    "steering": {"unit": "rad", "positive": "left"},
}


def follow_asphalt(image):
    greyness = np.exp(-40 * abs(image - image.mean(1, keepdims=True)).sum(1)).sum(1)
    return 0.3 * greyness @ np.linspace(1, -1, image.shape[-1]) / (greyness.sum(1) + 1)


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SKIDPAD_PYTHON", sys.executable)
    monkeypatch.setenv("MPLBACKEND", "agg")


def checked(done, expect):
    assert done.returncode == expect, done.stderr or done.stdout
    return done


def program(*arguments, expect=0):
    return checked(run_program(arguments), expect)


def program_lines(*arguments, expect=0):
    return list(map(json.loads, program(*arguments, "--json", expect=expect).stdout.splitlines()))


def python(*arguments, expect=0):
    command = [sys.executable, *map(str, arguments)]
    variables = os.environ | {"PYTHONPATH": str(PACKAGES)}
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, env=variables)
    return checked(done, expect)


def journal(folder):
    return (Path(folder) / "journal.jsonl").read_text()
