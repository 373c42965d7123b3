"""Every kind of run is the same on any threads, and survives kills, Ctrl-C and a full disk."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from interrupting import assert_same_however_it_is_run
from program import BUILD, ROOT
from small_runs import INPUTS, RUNS

ALL_RUNS = RUNS | {"envelope": "envelope dave2 --conditions camera-yaw --roads 2 --speed-limit 45"}


@pytest.mark.parametrize("kind", ALL_RUNS)
def test_nothing_finished_is_lost_and_the_resumed_run_is_the_same(tmp_path, kind):
    folder = shutil.copytree(INPUTS, tmp_path / "work")
    assert_same_however_it_is_run(folder, ALL_RUNS[kind].split())


def test_so_is_a_run_of_approaches_to_a_sign(tmp_path, data):
    model = ("--model", data / "models" / "fastestdet.onnx")
    card = ("--card", ROOT / "examples" / "cards" / "fastestdet.toml")
    small = ("--functions", "dirt", "--drawn", 1, "--budget", 4, "--speed-limit", 80)
    assert_same_however_it_is_run(tmp_path, ["assess", "--drive", *model, *card, *small])


def test_so_is_a_network_with_a_branch_in_batches(tmp_path, own_dave2):
    model = onnx.load(own_dave2)
    last = model.graph.node[-1]
    output, last.output[0] = last.output[0], "plain"
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(0.5), "half"))
    model.graph.node.append(onnx.helper.make_node("Mul", ["plain", "half"], ["halved"]))
    model.graph.node.append(onnx.helper.make_node("Add", ["halved", "halved"], [output]))
    onnx.save(model, own_dave2)
    test = ["test", own_dave2, "--budget", 12, "--no-billboards", "--no-shrink"]
    assert_same_however_it_is_run(
        tmp_path, [*test, "--speed-limit", 45, "--map-size", 100], "--batch", "3"
    )


def test_an_empty_file_of_openmp_does_no_harm_and_none_is_left(tmp_path):
    """A killed process leaves one under its id, which a later process gets again."""
    (tmp_path / "road.json").write_text("[[20, 20], [45, 20]]")
    script = 'left=/dev/shm/__KMP_REGISTERED_LIB_$$_$(id -u); : >$left; echo $left; exec "$@"'
    command = ["sh", "-c", script, "sh", BUILD / "skidpad", "drive", "road.json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0
    assert not Path(done.stdout.splitlines()[0]).exists()
