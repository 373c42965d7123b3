"""Sign corpora in the layouts in which they are downloaded."""

import json
import shutil
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from test_assess import Redness, save

WIDTH, HEIGHT = 80, 40
BOX = (40, 10, 60, 30)
ASSESS = ("--tasks", "stop", "--functions", "fog", "--crop")


@pytest.fixture
def model(tmp_path):
    return save(Redness(), tmp_path / "redness.onnx")


def photo(path, index, colour=(200, 20, 20)):
    """Red only inside the box, so a wrong box or a wrong file gets another answer."""
    pixels = np.full((HEIGHT, WIDTH, 3), (20, 160 + index, 20), np.uint8)
    pixels[BOX[1] : BOX[3], BOX[0] : BOX[2]] = colour
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def voc(size=(WIDTH, HEIGHT)):
    box = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>".format(*BOX)
    return (
        "<annotation><size><width>{}</width><height>{}</height></size>".format(*size)
        + f"<object><name>stop</name><bndbox>{box}</bndbox></object></annotation>"
    )


def labelme_voc(root, i):
    photo(root / "JPEGImages" / f"{i}.png", i)
    photo(root / "AnnotationsVisualization" / f"{i}.png", i, (0, 255, 0))
    write(root / "Annotations" / f"{i}.xml", voc((WIDTH - 1, HEIGHT - 1)))


def labelme(root, i):
    photo(root / f"{i}.png", i)
    shape = {"label": "stop", "points": [BOX[2:], BOX[:2]], "shape_type": "rectangle"}
    write(root / f"{i}.json", json.dumps({"shapes": [shape], "imagePath": "C:\\old\\name.png"}))


def yolo(root, i):
    split = root / ("train", "valid")[i % 2]
    photo(split / "images" / f"{i}.png", i)
    box = ["0.625 0.5 0.25 0.5", "0.5 0.25 0.75 0.25 0.75 0.75"][i % 2]
    write(split / "labels" / f"{i}.txt", f"1 {box}\n")
    write(root / "data.yaml", "names:\n  0: cat\n  1: 'stop' # A sign.\n")


def coco(root, i):
    photo(root / f"part{i}" / "same-name.png", i)
    document = {
        "images": [{"id": 7, "file_name": "same-name.png", "width": WIDTH, "height": HEIGHT}],
        "categories": [{"id": 13, "name": "stop sign"}],
        "annotations": [{"image_id": 7, "category_id": 13, "bbox": [40, 10, 20, 20]}],
    }
    write(root / "annotations" / f"instances_part{i}.json", json.dumps(document))


def gtsrb(root, i):
    photo(root / "00014" / f"{i:05}_00000.ppm", i)
    lines = [f"{k:05}_00000.ppm;80;40;40;10;60;30;14\n" for k in range(i + 1)]
    header = "Filename;Width;Height;Roi.X1;Roi.Y1;Roi.X2;Roi.Y2;ClassId\n"
    write(root / "00014" / "GT-00014.csv", header + "".join(lines))


def untouched(run):
    entries = map(json.loads, (run / "journal.jsonl").read_text().splitlines())
    return [one["outcome"] for one in entries if "severity" not in one["case"]["spec"]]


@pytest.mark.parametrize("layout", [labelme_voc, labelme, yolo, coco, gtsrb])
def test_every_layout_gives_the_same_signs(skidpad, tmp_path, model, layout):
    for i in range(3):
        layout(tmp_path / "corpus", i)
        photo(tmp_path / "plain" / f"{i}.png", i)
        write(tmp_path / "plain" / f"{i}.xml", voc())
    outcomes = []
    for corpus in ("corpus", "plain"):
        skidpad("assess", "--model", model, corpus, *ASSESS, "--out", f"{corpus}-run")
        found = untouched(tmp_path / f"{corpus}-run")
        outcomes.append(sorted((one["verdict"], one["measures"]["confidence"]) for one in found))
    assert outcomes[0] == outcomes[1]
    assert [verdict for verdict, _ in outcomes[0]] == 3 * ["PASS"]


def test_a_gamma_chunk_changes_no_pixel_and_splits_are_no_classes(skidpad, tmp_path, model):
    plain, marked = (tmp_path / "c" / split / "stop" / "a.png" for split in ("train", "val"))
    photo(plain, 0)
    chunk = b"gAMA" + struct.pack(">I", 100_000)
    framed = struct.pack(">I", 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    marked.parent.mkdir(parents=True)
    marked.write_bytes(plain.read_bytes()[:33] + framed + plain.read_bytes()[33:])
    skidpad("assess", "--model", model, "c", *ASSESS, "--out", "run")
    first, second = untouched(tmp_path / "run")
    assert first == second


def test_only_the_signs_own_speed_passes(skidpad, tmp_path):
    labels = ["Stop", "cat", "Speed limit (30km/h)", "Speed limit (130km/h)"]
    model = save(Redness(), tmp_path / "m.onnx", labels=labels)  # On blue it says 30.
    for i, speed in enumerate((30, 130, 50)):
        (tmp_path / "c" / f"speed_limit_{speed}").mkdir(parents=True)
        Image.new("RGB", (30, 30), (0, i, 255)).save(tmp_path / f"c/speed_limit_{speed}/a.png")
    flags = ("--tasks", "speed-limit", "--functions", "dirt", "--out", "run")
    assert "no class for 'speed_limit_50'" in skidpad("assess", "--model", model, "c", *flags).err
    assert sorted(one["verdict"] for one in untouched(tmp_path / "run")) == ["FAIL", "PASS"]


def test_assessing_nothing_is_an_error(skidpad, tmp_path, model):
    photo(tmp_path / "c" / "dog" / "a.png", 0)
    result = skidpad("assess", "--model", model, "c", *ASSESS, expect=2)
    assert "no photo was assessed" in result.err
    assert "'dog'" in result.err


def test_a_project_that_has_moved_is_still_a_baseline(skidpad, tmp_path):
    for i in range(3):
        yolo(tmp_path / "old" / "photos", i)
    model = save(Redness(), tmp_path / "old" / "m.onnx")
    skidpad("assess", "--model", model, "old/photos", *ASSESS, "--out", "old/runs/a")
    before = skidpad("regress", "old/runs/a", "--out", "before", "--json").line
    shutil.move(tmp_path / "old", tmp_path / "new")
    after = skidpad("regress", "new/runs/a", "--out", "after", "--json").line
    assert (after["not_judged"], after["still_passing"]) == (0, before["still_passing"])
    assert after["still_passing"] > 0


@pytest.mark.parametrize(
    "name", ["split", "yolo", "coco", "gtsrb-ppm", "voc-size", "labelme", "gtsrb-csv/Test.csv"]
)
def test_the_shared_corpora_hold_six_stop_signs(skidpad, tmp_path, data, name):
    signs = data / "faults" / "signs"
    model = ("--model", signs / "gtsrb-model" / "g.onnx")
    skidpad("assess", *model, signs / name, *ASSESS[:4], "--out", "run")
    assert [one["verdict"] for one in untouched(tmp_path / "run")] == 6 * ["PASS"]
