"""Networks that are Python objects, against the same weights in skidpad's own kernels."""

import copy
import itertools
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import ASPHALT_CARD, BEND, follow_asphalt
from PIL import Image
from program import ROOT
from torch import nn

import skidpad

DAVE2_CARD = ROOT / "models" / "dave2.toml"


def fields(message, wanted):
    """The values of one length-delimited field of a protobuf message."""
    stream = iter(message)

    def varint(first):
        return first if first < 128 else first - 128 + 128 * varint(next(stream))

    for first in stream:
        number, kind = divmod(varint(first), 8)
        size = {1: 8, 5: 4}.get(kind) or varint(next(stream))
        value = bytes(itertools.islice(stream, size if kind else 0))
        if number == wanted:
            yield value


def with_weights_of(network, onnx):
    (graph,) = fields((ROOT / "models" / onnx).read_bytes(), 7)
    stored = {next(fields(one, 8)): next(fields(one, 9)) for one in fields(graph, 5)}
    used = [name for node in fields(graph, 1) for name in fields(node, 1) if name in stored]
    for parameter, name in zip(network.parameters(), used, strict=True):
        parameter.data = torch.tensor(np.frombuffer(stored[name], "<f4")).view_as(parameter)
    return network


@pytest.fixture(scope="module")
def dave2():
    torch.set_num_threads(1)
    layers = []
    for before, after in itertools.pairwise((3, 16, 32, 64)):
        layers += [nn.Conv2d(before, after, 3, 3), nn.ReLU(), nn.MaxPool2d(2, padding=1)]
    layers += [nn.Flatten(), nn.Dropout()]
    for before, after in itertools.pairwise((128, 500, 100, 20)):
        layers += [nn.Linear(before, after), nn.ReLU()]
    return with_weights_of(nn.Sequential(*layers, nn.Linear(20, 1)), "dave2.onnx")


def patch_of(attack):
    return np.asarray(Image.open(attack["patch"]).convert("RGB"), float).ravel() - 127.5


def test_a_torch_module_drives_as_its_onnx_file_does_and_keeps_its_mode(dave2):
    ours = skidpad.trace(BEND, skidpad.Model(dave2, DAVE2_CARD), dusk=0, jitter=0).samples
    native = skidpad.trace(BEND, "dave2", dusk=0, jitter=0).samples
    assert ours["asked_steer_rad"] == pytest.approx(native["asked_steer_rad"], abs=2e-3)
    assert dave2.training


def test_a_module_makes_the_patch_that_its_torchscript_file_does(dave2):
    torch.jit.script(copy.deepcopy(dave2).eval()).save("dave2.pt")
    options = {"technique": "deepbillboard", "iterations": 3, "runs": 1}
    ours = patch_of(skidpad.attack_billboard(skidpad.Model(dave2, DAVE2_CARD), **options))
    native = patch_of(skidpad.attack_billboard("dave2.pt", card=DAVE2_CARD, **options))
    assert native.std() > 1
    assert np.corrcoef(ours, native)[0, 1] > 0.99


@pytest.mark.parametrize("side", [1, -1])
def test_without_gradients_rollout_finds_a_planted_weakness(side):
    def lured(image):
        red, _, blue = image[0, :, :8]  # At the horizon, where the board is.
        return follow_asphalt(image[:, :, 10:]) + side * 0.1 * (red - blue).mean()

    model = skidpad.Model(lured, ASPHALT_CARD)
    found = skidpad.attack_billboard(model, cells=2, rounds=5, runs=1)
    red, _, blue = side * patch_of(found).reshape(-1, 3).T
    assert (red - blue).min() > 240
    assert found["black_box"]
    assert "black-box" in Path(found["report"]).read_text()
    published = skidpad.attack_billboard(
        model, technique="deepbillboard", cells=2, iterations=20, runs=1
    )
    red, _, blue = side * patch_of(published).reshape(-1, 3).T
    assert (red - blue).min() > 20


def test_a_function_parks_and_is_given_the_car_and_the_goal():
    seen = []

    def full_ahead(observation, desired_goal):
        seen.append((observation.copy(), desired_goal.copy()))
        return [1.0, 0.0]

    lot = "10#0#0.25#[4, 5, 6]#(2.0, 0.0)"
    (episode,) = skidpad.command("parking replay", episodes=lot, agent=skidpad.Model(full_ahead))
    assert (episode["outcome"], episode["x"]) == ("crash", pytest.approx(2))
    assert seen[-episode["steps"]][0][0] == pytest.approx([0.02, 0, 0, 0, 0, 1], abs=1e-6)
    found = skidpad.search_parking(skidpad.Model(full_ahead), strategy="random", tests=5)
    assert found["failures"] == 5
    assert skidpad.replay(found["cases"][0], skidpad.Model(full_ahead))["matches"]


class Redness(nn.Module):
    def forward(self, image):
        redness = (image[:, 0] - image[:, 1:].mean(1)).flatten(1).topk(8).values.mean(1)
        return 20 * torch.stack([redness, torch.full_like(redness, 0.2)], 1)


def test_a_classifier_is_assessed_as_its_torchscript_file_is():
    Path("redness.toml").write_text(
        '[image]\nwidth = 32\nheight = 32\n[classes]\nlabels = ["stop sign", "tree"]'
    )
    torch.jit.script(Redness()).save("redness.pt")
    options = {"tasks": "stop", "drawn": 3, "crop": True, "mask_iterations": 3}
    ours = skidpad.assess(model=skidpad.Model(Redness(), "redness.toml"), **options)
    native = skidpad.assess(model="redness.pt", **options)
    assert [line["rate"] for line in ours] == [line["rate"] for line in native]
    assert 0 < ours[0]["rate"] < 1
