import json

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from sklearn.metrics import brier_score_loss, roc_auc_score


def bend(radius, run_up=60):
    angles = np.linspace(0, 2, 30)[1:]
    arc = np.c_[run_up + abs(radius) * np.sin(angles), radius * (1 - np.cos(angles))]
    return [[x, 0] for x in range(0, run_up + 1, 2)] + arc.tolist()


def write(path, roads):
    path.write_text("".join(json.dumps(road) + "\n" for road in roads))
    return path


def test_real_verdicts_are_ranked_and_a_saved_selector_repeats_that(skidpad, data, tmp_path):
    lines = (data / "beamng" / "beamng-roads.jsonl").read_text().splitlines()
    roads = [road for road in map(json.loads, lines) if road["source"] == "sensodat"]
    history = write(tmp_path / "history.jsonl", roads[:400:2])
    held_out = {road["id"]: road for road in roads[1::2]}
    write(
        tmp_path / "suite.jsonl",
        [{"id": key, "road_points": road["road_points"]} for key, road in held_out.items()],
    )
    skidpad("train", "selector", history, "--out", "mine.selector")
    ranked = skidpad("prioritize", "suite.jsonl", "--selector", "mine.selector", "--json").lines
    scores = [line["score"] for line in ranked]
    failed = [held_out[line["id"]]["outcome"] == "FAIL" for line in ranked]
    assert len(ranked) == len(held_out)
    assert scores == sorted(scores, reverse=True)
    assert roc_auc_score(failed, scores) > 0.86
    assert brier_score_loss(failed, scores) < 0.16
    chosen = skidpad("select", "suite.jsonl", "--history", history, "--count", 5, "--json").lines
    assert chosen[0] == ranked[0]
    timed = skidpad(
        "select", "suite.jsonl", "--selector", "mine.selector", "--budget", "10m", "--json"
    )
    assert 400 < sum(held_out[line["id"]]["duration"] for line in timed.lines) < 900


def test_evaluate_agrees_with_scikit_learn(skidpad, data, tmp_path):
    sample = data / "beamng" / "sdc-test-data.sample.json"
    failed = {
        road["_id"]["$oid"]: road["meta_data"]["test_info"]["test_outcome"] == "FAIL"
        for road in json.loads(sample.read_text())
    }
    ranked = skidpad("prioritize", sample, "--selector", "curvature", "--json").lines
    line = skidpad("evaluate", sample, "--selector", "curvature", "--json").line
    expected = roc_auc_score(
        [failed[one["id"]] for one in ranked], [one["score"] for one in ranked]
    )
    assert line["auc"] == pytest.approx(expected)
    assert "Selected by curvature" in (tmp_path / line["report"]).read_text()


def test_bad_input_is_named(skidpad, tmp_path):
    good = {"id": "a", "road_points": bend(20)}
    assert (
        "two roads have the id 'a'"
        in skidpad("prioritize", write(tmp_path / "twice.jsonl", [good, good]), expect=2).err
    )
    assert "no roads" in skidpad("select", write(tmp_path / "empty.jsonl", []), expect=2).err
    suite = write(
        tmp_path / "nan.jsonl", [{"id": "b", "road_points": [[0, 0], [float("nan"), 1]]}, good]
    )
    result = skidpad("prioritize", suite, "--json")
    assert [line["id"] for line in result.lines] == ["a", "b"]
    assert "Not scored: b" in result.err
    assert (
        "no PASS or FAIL"
        in skidpad(
            "select", write(tmp_path / "s.jsonl", [good]), "--history", "s.jsonl", expect=2
        ).err
    )
    assert "Did you mean 'drvn'" in skidpad("select", suite, "--selector", "dvrn", expect=2).err
    assert "nan.jsonl" in skidpad("select", suite, "--selector", suite, expect=2).err


def small_vgg(folder):
    """VGG16's layout with few channels."""
    torch.manual_seed(1)
    tensors, channels = {}, 3
    for layer in (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28):
        width = 4 if layer < 10 else 16
        tensors[f"features.{layer}.weight"] = (
            torch.randn(width, channels, 3, 3) * (2 / 9 / channels) ** 0.5
        )
        tensors[f"features.{layer}.bias"] = torch.zeros(width)
        channels = width
    folder.mkdir()
    save_file(tensors, folder / "model.safetensors")
    (folder / "config.json").write_text('{"architecture": "vgg16"}')
    return tensors


def judged(radii):
    """Left bends fail, and so does no straight road."""
    bends = [{"road_points": bend(radius), "outcome": "FAIL"} for radius in radii]
    lines = [
        {"road_points": [[x, x * radius / 50] for x in range(0, 90, 9)], "outcome": "PASS"}
        for radius in radii
    ]
    return [road | {"id": i} for i, road in enumerate(bends + lines)]


def test_drvn_learns_on_a_resnet_from_the_hub(skidpad, tmp_path):
    history = write(tmp_path / "history.jsonl", judged(range(20, 52, 4)))
    suite = write(tmp_path / "suite.jsonl", judged([22, 22, 45]))
    drvn = ("--selector", "drvn", "--backbone", "timm/resnet18.a1_in1k", "--epochs", 14)
    skidpad("train", "selector", history, *drvn, "--out", "drvn.selector")
    ranked = skidpad("prioritize", suite, "--selector", "drvn.selector", "--json").lines
    assert {line["id"] for line in ranked[:3]} == {0, 1, 2}
    chosen = skidpad("select", suite, "--selector", "drvn.selector", "--json").lines
    assert [line["id"] for line in chosen] in ([0, 2], [1, 2]), "no copy, and the shortest first"


def test_drvn_takes_a_vgg16_from_a_folder_and_misses_its_weights(skidpad, tmp_path):
    tensors = small_vgg(tmp_path / "vgg")
    history = write(tmp_path / "history.jsonl", judged([20, 30]))
    drvn = ("--selector", "drvn", "--backbone", "vgg", "--epochs", 1)
    direct = skidpad("prioritize", history, "--history", history, *drvn, "--json").lines
    skidpad("train", "selector", history, *drvn, "--out", "saved", "--threads", 1)
    assert skidpad("prioritize", history, "--selector", "saved", "--json").lines == direct
    assert len(skidpad("select", history, "--selector", "saved", "--json").lines) >= 1
    assert "both verdicts" in skidpad("select", history, *drvn, expect=2).err

    tensors["features.0.bias"] += 1
    save_file(tensors, tmp_path / "vgg" / "model.safetensors")
    assert "other weights" in skidpad("select", history, "--selector", "saved", expect=2).err
    (tmp_path / "vgg" / "model.safetensors").unlink()
    assert "--backbone" in skidpad("select", history, "--selector", "saved", expect=2).err
