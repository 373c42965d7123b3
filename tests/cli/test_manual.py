"""The manual's examples are true, and those of the last release still run."""

import re
import shlex
import shutil

import pytest
from program import ROOT
from small_runs import INPUTS, STORED

# What makes an example quick. Each replaces the example's own value, if it has one.
SMALL = {
    "doctor": "--no-fit",
    "test": "--budget 3 --no-shrink --no-billboards",
    "regress": "--budget 3",
    "collect": "--frames 3",
    "harden": "--rounds 1 --frames 64 --budget 2",
    "train driver": "--frames 64",
    "assess": "--model redness.onnx --drawn 2 --mask-iterations 2",
    "billboard attack": "--runs 1 --iterations 1 --cells 2",
    "roads compete": "--repetitions 1 --budget 2",
    "parking search": "--tests 2",
}
EXAMPLES = [
    line for line in (STORED / "manual.txt").read_text().splitlines() if not line.startswith("#")
]


def test_the_part_that_the_manual_shows_is_the_one_that_is_built():
    (shown,) = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.DOTALL)
    assert shown == (ROOT / "src/skidpad/sim/oracles/stall.cpp").read_text()


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_of_the_last_release_runs(skidpad, tmp_path, example):
    shutil.copytree(INPUTS, tmp_path, dirs_exist_ok=True)
    shutil.copytree(INPUTS / "baseline", tmp_path / "run")
    shutil.copy(tmp_path / "run/cases/000002.json", tmp_path / "run/cases/000123.json")
    shutil.copytree(tmp_path / "run/cases", tmp_path / "run/shrunk")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for name in ("model", "new"):
        for suffix in (".onnx", ".toml"):
            shutil.copy(ROOT / f"models/dave2{suffix}", tmp_path / f"{name}{suffix}")
    for name in ("suite", "past"):
        shutil.copy(INPUTS / "history.jsonl", tmp_path / f"{name}.jsonl")
    words = shlex.split(example)[1:]
    small = SMALL.get(" ".join(words[:2]), SMALL.get(words[0], "")).split()
    for flag in set(words) & {word for word in small if word.startswith("--")}:
        del words[words.index(flag) : words.index(flag) + 2]
    done = skidpad(*words, *small, expect=None)
    assert done.code in ((0, 1, 4) if words[0] in ("test", "regress") else (0,)), done.err
    assert done.out
