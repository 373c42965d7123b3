"""Detectors, on photos and in closed loop, against ONNX Runtime, NumPy and torchvision."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch
import torchvision
from conftest import edit_card, run, select, text_of
from PIL import Image
from program import ROOT
from test_assess import journal, logits, model  # noqa: F401

WIDTH, HEIGHT = 96, 64
LABELS = ["cat", "stop sign", "dog"]
SIZE = np.array([WIDTH, HEIGHT] * 2)


def export(module, path, boxes, names=None, image="", labels=LABELS, size=(HEIGHT, WIDTH)):
    torch.onnx.export(
        module.eval(), (torch.rand(1, 3, *size),), path, dynamo=False, output_names=names
    )
    path.with_suffix(".toml").write_text(
        f"[image]\n{image}\n[classes]\nlabels = {json.dumps(labels)}\n[boxes]\n{boxes}"
    )
    return path


class Head(torch.nn.Module):
    """Random values from 0 to 1 for each of 24 cells, arranged by `shape`."""

    def __init__(self, shape):
        super().__init__()
        torch.manual_seed(1)
        self.cells, self.shape = torch.nn.Conv2d(3, 8, 16, 16), shape

    def forward(self, image):
        return self.shape(torch.sigmoid(8 * self.cells(image - 0.5)).flatten(2)[0].T)


def pixels(rows):
    return rows[:, :4] * torch.tensor(SIZE, dtype=torch.float32)


def corners(rows):
    return torch.cat([rows[:, :2] / 2, rows[:, :2] / 2 + rows[:, 2:4] / 2 + 0.01], 1)


def best_few(rows):
    """As many as pass a test, so the output's length depends on the image."""
    rows = rows[rows[:, 4] > 0.6]
    return pixels(corners(rows)), rows[:, 5:].argmax(1) + 1, rows[:, 4]


def from_centres(boxes):
    return np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])


def each_class(boxes, scores):
    return np.array(
        [
            [*box, score, label]
            for box, row in zip(boxes, scores, strict=True)
            for label, score in enumerate(row)
        ]
    )


def from_grid(output, size):
    _, _, rows, columns = output.shape
    cells = output[0].reshape(len(output[0]), -1).T
    places = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), -1).reshape(-1, 2)
    centres = (places + np.tanh(cells[:, 1:3])) / [columns, rows]
    boxes = from_centres(np.hstack([centres, 1 / (1 + np.exp(-cells[:, 3:5]))])) * size
    scores = cells[:, 0] ** 0.6 * cells[:, 5:].max(1) ** 0.4
    return np.column_stack([boxes, scores, cells[:, 5:].argmax(1)])


# The card's [boxes], the head, its outputs' names, and rows of corners, score and label from them.
FORMATS = {
    "yolov5": (
        'kind = "yolov5"',
        lambda rows: torch.cat([pixels(rows), rows[:, 4:]], 1)[None],
        None,
        lambda out: each_class(from_centres(out[0, :, :4]), out[0, :, 4:5] * out[0, :, 5:]),
    ),
    "yolov8": (
        'kind = "yolov8"',
        lambda rows: torch.cat([pixels(rows), rows[:, 5:]], 1).T[None],
        None,
        lambda out: each_class(from_centres(out[0, :4].T), out[0, 4:].T),
    ),
    "yolov8 in shares and rows": (
        'kind = "yolov8"\nunit = "share"',
        lambda rows: rows[None, :, :7],
        None,
        lambda out: each_class(from_centres(out[0, :, :4]) * SIZE, out[0, :, 4:]),
    ),
    "end to end": (
        'kind = "yolo-end-to-end"',
        lambda rows: torch.cat(
            [pixels(corners(rows)), rows[:, 4:5], rows[:, 5:].argmax(1, True).float()], 1
        )[None],
        None,
        lambda out: out[0],
    ),
    "ssd with all scores": (
        'kind = "ssd"\nunit = "share"\norder = "yxyx"\noutput = "boxes"\nscores = "scores"',
        lambda rows: (rows[None, :, 5:], corners(rows)[None]),
        ["scores", "boxes"],
        lambda scores, boxes: each_class(boxes[0][:, [1, 0, 3, 2]] * SIZE, scores[0]),
    ),
    "ssd with classes": (
        'kind = "ssd"\nunit = "pixels"\norder = "xyxy"\n'
        'scores = "s"\nclasses = "c"\nfirst_class = 1',
        best_few,
        ["b", "c", "s"],
        lambda boxes, classes, scores: np.column_stack([boxes, scores, classes - 1]),
    ),
    "fastestdet": (
        'kind = "fastestdet"',
        lambda rows: rows[:, [4, 0, 1, 2, 3, 5, 6, 7]].T.reshape(1, 8, 4, 6),
        None,
        lambda out: from_grid(out, SIZE),
    ),
}


def suppressed(rows, threshold):
    rows = torch.tensor(rows[rows[:, 4] >= threshold], dtype=torch.float64)
    return rows[torchvision.ops.batched_nms(rows[:, :4], rows[:, 4], rows[:, 5], 0.45)].numpy()


def outputs_of(path, rgb):
    session = onnxruntime.InferenceSession(path)
    return session.run(
        None, {session.get_inputs()[0].name: np.float32(rgb.transpose(2, 0, 1)[None] / 255)}
    )


@pytest.mark.parametrize("name", FORMATS)
def test_boxes_agree_with_numpy_and_torchvision(tmp_path, name):
    card, shape, names, decode = FORMATS[name]
    path = export(Head(shape), tmp_path / "m.onnx", card, names)
    for seed in range(2):
        image = np.random.default_rng(seed).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
        Image.fromarray(image).save(tmp_path / "a.png")
        wanted = suppressed(decode(*outputs_of(path, image)), 0.5)
        assert len(wanted) > 3
        np.testing.assert_allclose(logits(path, tmp_path / "a.png")[0], wanted, atol=1e-3)


def test_a_letterbox_pads_as_yolo_does_and_boxes_come_back_to_the_photo(tmp_path):
    card, shape, _, decode = FORMATS["yolov8"]
    path = export(Head(shape), tmp_path / "m.onnx", card, image='fit = "letterbox"')
    photo = Image.fromarray(np.random.default_rng(0).integers(0, 256, (80, 192, 3), np.uint8))
    photo.save(tmp_path / "a.png")
    padded = np.pad(
        photo.resize((96, 40), Image.BILINEAR), ((12, 12), (0, 0), (0, 0)), constant_values=114
    )
    wanted = suppressed(decode(*outputs_of(path, padded)), 0.5)
    wanted[:, :4] = 2 * (wanted[:, :4] - [0, 12, 0, 12])
    np.testing.assert_allclose(logits(path, tmp_path / "a.png")[0], wanted, atol=1e-2)


@pytest.fixture
def fastestdet(tmp_path, data):
    shutil.copy(ROOT / "examples/cards/fastestdet.toml", tmp_path)
    return Path(shutil.copy(data / "models/fastestdet.onnx", tmp_path))


def test_fastestdet_finds_real_stop_signs_as_numpy_decodes_them(tmp_path, fastestdet, data):
    photo = Image.open(data / "road-signs/images/road95.png").convert("RGB")
    photo.save(tmp_path / "a.png")
    (output,) = outputs_of(fastestdet, np.asarray(photo.resize((352, 352), Image.BOX))[..., ::-1])
    wanted = suppressed(from_grid(output, np.array(photo.size * 2)), 0.65)
    assert wanted[0, 5] == 11
    np.testing.assert_allclose(logits(fastestdet, tmp_path / "a.png")[0], wanted, atol=0.05)


def test_fastestdet_stops_in_town_and_not_on_a_highway(skidpad, fastestdet):
    flags = (
        "--drive",
        "--model",
        fastestdet,
        "--functions",
        "dirt",
        "--drawn",
        1,
        "--budget",
        10,
        "--json",
    )
    slow, fast = (skidpad("assess", *flags, "--speed-limit", kmh).lines[0] for kmh in (30, 80))
    assert slow["clean_rate"] > 0.6
    assert fast["clean_rate"] == 0


class RedSpot(torch.nn.Module):
    """Calls the reddest cell a stop sign, if it is red enough."""

    def __init__(self, least=0.2):
        super().__init__()
        self.least = least

    def forward(self, image):
        redness = torch.nn.functional.avg_pool2d(
            image[:, :1] - torch.maximum(image[:, 1:2], image[:, 2:]), 4, 2
        ).flatten()
        weights = torch.softmax(40 * redness, 0)
        y, x = torch.meshgrid(2 * torch.arange(47.0) + 2, 2 * torch.arange(47.0) + 2, indexing="ij")
        side = 3 + 2 * torch.sigmoid(60 * (redness - self.least / 2)).sum().sqrt()
        score = torch.sigmoid(30 * (redness.max() - self.least))
        return torch.stack([weights @ x.flatten(), weights @ y.flatten(), side, side, score])[
            None, :, None
        ]


def red_spot(path, least=0.2):
    camera = "[camera]\nvertical_fov_deg = 24\nyaw_deg = -9\nrate_hz = 5"
    return export(
        RedSpot(least), path, f'kind = "yolov8"\n{camera}', labels=["Stop_Sign"], size=(96, 96)
    )


SMALL = ("--drive", "--drawn", 2, "--functions", "fading,occlusion", "--dusk", 0, "--json")


@pytest.fixture(scope="module")
def driven(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stopping")
    flags = ("--model", red_spot(folder / "spot.onnx"), *SMALL, "--out", folder / "run")
    return folder, run("assess", *flags, expect=0).lines


def test_the_rates_are_those_of_the_journal_and_the_report_shows_them(driven, open_page):
    folder, lines = driven
    stages = {}
    for entry in journal(folder / "run"):
        stages.setdefault(entry["stage"], []).append(entry["outcome"])

    def passes(stage):
        return np.mean([outcome["verdict"] == "PASS" for outcome in stages[stage]])

    assert [(line["task"], line["decision_maker"]) for line in lines] == [
        ("stop", "defensive"),
        ("stop", "aggressive"),
    ]
    line = lines[0]
    assert line["clean_rate"] == passes("untouched") == 1
    assert (
        0.5 > line["false_stop_rate"] == pytest.approx(1 - passes("no-sign"))
    )  # Some houses are red.
    assert line["look_alike_stop_rate"] == pytest.approx(1 - passes("look-alikes"))
    assert line["rate"] == pytest.approx(passes("effects"))
    assert 0.2 < line["rate"] < 1
    for outcome in stages["effects"] + stages["speeds"]:
        measures = outcome["measures"]
        if abs(room := measures.get("confirmed_m", 0) / measures["needed_m"] - 0.95) > 0.1:
            assert (outcome["verdict"] == "PASS") == (room > 0)

    page = open_page(Path(line["report"]))
    table = [
        [text_of(cell) for cell in select(row, "td")]
        for row in select(select(page, "table")[0], "tr")[1:]
    ]
    assert [row[0] for row in table] == ["untouched", "fading", "occlusion"]
    assert float(table[0][4]) > float(table[0][5]) == 11.6
    assert float(table[0][6]) > 30
    assert any(
        "in the cyan box, braking" in text_of(one) for one in select(page, ".failure output")
    )


def test_failures_replay_shrink_and_gate(skidpad, tmp_path, driven):
    folder = shutil.copytree(driven[0], tmp_path / "copy")
    failures = [
        e
        for e in journal(folder / "run")
        if e["stage"] == "effects" and e["outcome"]["verdict"] == "FAIL"
    ]
    worst = max(failures, key=lambda entry: entry["case"]["spec"]["severity"])
    case = folder / f"run/cases/{worst['index']:06}.json"
    assert skidpad("replay", case, "--json").line["matches"]
    assert not skidpad("replay", case, "--speed-limit", 20, "--json").line["matches"]
    line = skidpad("shrink", case, "--out", "least.json", "--json").line
    assert line["what_matters"].startswith(worst["case"]["spec"]["function"] + " from severity")
    assert skidpad("replay", "least.json", "--json").line["outcome"] == "FAIL"
    assert "stops at 100% of untouched" in skidpad("report", folder / "run").out

    gate = ("regress", folder / "run", "--passes", 10, "--json")
    assert skidpad(*gate).line["verdict"] == "pass"
    assert (
        skidpad(*gate, "--driver", red_spot(tmp_path / "blind.onnx", 9), expect=1).line[
            "newly_failing"
        ]
        > 3
    )
    assert "easier" in skidpad(*gate, "--oob-tolerance", 0.6, expect=4).line["reason"]


def test_an_envelope_finds_a_detectors_limits(skidpad, driven):
    flags = ("--conditions", "speed,fading,fog", "--roads", 2, "--json")
    lines = {
        line["condition"]: line
        for line in skidpad("envelope", driven[0] / "spot.onnx", *flags).lines
    }
    assert 30 < lines["speed"]["holds_to"] < lines["speed"]["fails_at"] < 100
    assert lines["fading"]["fails_at"] == lines["fading"]["holds_to"] + 1
    for key, outcome in (("passing_case", "PASS"), ("failing_case", "FAIL")):
        assert skidpad("replay", lines["fog"][key], "--json").line["outcome"] == outcome
    assert "means nothing to" in skidpad("envelope", "dave2", "--conditions", "tilt", expect=2).err


def test_a_blind_detector_never_stops_and_the_command_still_succeeds(skidpad, tmp_path):
    line = skidpad(
        "assess", "--model", red_spot(tmp_path / "blind.onnx", 9), *SMALL, "--budget", 250
    ).lines[0]
    assert (line["rate"], line["clean_rate"], line["false_stop_rate"]) == (0, 0, 0)


def test_signs_come_from_photos_and_plain_assess_takes_a_detector(
    skidpad, tmp_path, data, fastestdet
):
    flags = (
        data / "road-signs",
        "--photos",
        "road95,road63",
        "--model",
        fastestdet,
        "--functions",
        "occlusion",
        "--json",
    )
    line = skidpad("assess", *flags, "--tasks", "stop").lines[0]
    assert (line["photos"], line["wrong_untouched"]) == (2, 0)
    assert (
        skidpad("assess", *flags, "--drive", "--dusk", 0, "--budget", 12).lines[0]["clean_rate"] > 0
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"yolov8"', '"yolov5"', "boxes.kind = 'yolov5' does not fit the output"),
        ('["Stop_Sign"]', '"coco"', "With 80 labels it needs [1, N, 84]"),
        ('"yolov8"', '"fastestdet"', "needs [1, 6, rows, columns]"),
        ('"yolov8"', '"ssd"', "boxes.unit"),
        (
            '"yolov8"',
            '"yolov8"\noutput = "dets"',
            "boxes.output = 'dets': the model has no such output",
        ),
        ("Stop_Sign", "pedestrian", "classes.labels has no stop sign"),
    ],
)
def test_a_card_that_does_not_fit_is_named(skidpad, tmp_path, driven, old, new, words):
    folder = shutil.copytree(driven[0], tmp_path / "copy", ignore=shutil.ignore_patterns("run"))
    edit_card(folder / "spot.onnx", old, new)
    assert (
        words
        in skidpad(
            "assess", "--drive", "--model", folder / "spot.onnx", "--out", "run", expect=2
        ).err
    )
    assert not (tmp_path / "run").exists()


def test_the_wrong_kind_of_model_or_flag_is_refused(skidpad, driven, model):  # noqa: F811
    spot = driven[0] / "spot.onnx"
    assert "needs a detector" in skidpad("assess", "--drive", "--model", model, expect=2).err
    assert (
        "assess --drive"
        in skidpad("drive", ROOT / "examples/road.csv", "--driver", spot, expect=2).err
    )
    assert "needs --drive" in skidpad("assess", "--model", spot, "--speed-limit", 50, expect=2).err
    assert (
        "--fog" in skidpad("assess", "--drive", "--model", spot, "--functions", "fog", expect=2).err
    )
