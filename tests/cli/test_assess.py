"""`skidpad assess` from outside, against Pillow, SciPy, torch and the models' own libraries."""

import csv
import gzip
import json
import os
import shutil
import struct
import subprocess
import time
import zlib
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import select
from PIL import Image, ImageOps
from program import BUILD, run_program
from scipy import stats

SIDE = 24
LABELS = ["stop", "cat", "speed limit 30", "speed limit 50"]


class Redness(torch.nn.Module):
    """Says stop while there is enough more red than green."""

    def forward(self, image):
        red, green, blue = image.mean((2, 3)).unbind(1)
        return torch.stack([30 * (red - green), 4 + 0 * red, 9 * blue, 8 * blue], 1)


def save(module, path, card="", shape=(1, 3, SIDE, SIDE), labels=LABELS):
    example = torch.zeros(shape)
    if path.suffix == ".onnx":
        torch.onnx.export(module.eval(), (example,), path, dynamo=False)
    else:
        torch.jit.trace(module.eval(), example).save(path)
        card = f"width = {SIDE}\nheight = {SIDE}\n{card}"
    path.with_suffix(".toml").write_text(
        f"[image]\n{card}\n[classes]\nlabels = {json.dumps(labels)}"
    )
    return path


@pytest.fixture
def model(tmp_path):
    return save(Redness(), tmp_path / "redness.pt")


def red_sign(seed):
    random = np.random.default_rng(seed)
    pixels = random.integers(60, 100, (40, 50, 3), np.uint8)
    pixels[5:35, 10:40] = (random.integers(170, 250), 20, 20)
    return Image.fromarray(pixels)


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "my photos é"
    (folder / "Stop Sign").mkdir(parents=True)
    for i in range(6):
        red_sign(i).save(folder / "Stop Sign" / f"{i}.{'png' if i % 2 else 'jpg'}")
    return folder


def logits(model, *paths):
    done = run_program([model, *paths], program="tests/classify")
    assert done.returncode == 0, done.stderr
    return np.array([json.loads(line) for line in done.stdout.splitlines()])


def journal(folder):
    return [json.loads(line) for line in (folder / "journal.jsonl").read_text().splitlines()]


def pretrained(name):
    from huggingface_hub import snapshot_download

    try:
        return snapshot_download(name, allow_patterns=["*.json", "model.safetensors"])
    except OSError:
        return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"cannot get {name}")


def real_photos(data, tmp_path):
    """A wide and a tall PNG without transparency, and a JPEG."""
    paths = [data / "road-signs" / "images" / f"road{n}.png" for n in (59, 302, 630)]
    Image.open(paths[2]).convert("RGB").save(tmp_path / "photo.jpg")
    Image.open(paths[0]).convert("RGB").save(tmp_path / "photo.png")
    return [tmp_path / "photo.png", paths[1], tmp_path / "photo.jpg"]


def test_resnet_50_gives_the_logits_of_transformers(data, tmp_path):
    from transformers import ConvNextImageProcessorPil, ResNetForImageClassification

    folder = pretrained("microsoft/resnet-50")
    paths = real_photos(data, tmp_path)
    prepare = ConvNextImageProcessorPil.from_pretrained(folder)
    batch = prepare([Image.open(path).convert("RGB") for path in paths], return_tensors="pt")
    expected = ResNetForImageClassification.from_pretrained(folder)(**batch).logits.detach()
    assert np.abs(logits("microsoft/resnet-50", *paths) - expected.numpy()).max() < 1e-3


def test_resnet_50_gives_the_logits_of_timm(data, tmp_path):
    import timm

    folder = pretrained("timm/resnet50.a1_in1k")
    paths = real_photos(data, tmp_path)
    network = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    batch = torch.stack([prepare(Image.open(path).convert("RGB")) for path in paths])
    assert np.abs(logits(folder, *paths) - network(batch).detach().numpy()).max() < 1e-3


def test_the_default_model_knows_a_drawn_sign(skidpad):
    pretrained("microsoft/resnet-50")
    result = skidpad("assess", "--drawn", 1, "--functions", "shadow", "--json")
    assert [(line["task"], line["photos"]) for line in result.lines[::2]] == [
        ("stop", 1),
        ("yield", 0),
        ("speed-limit", 0),
        ("no-parking", 0),
        ("flashing-light", 1),
    ]


def test_without_a_network_the_message_says_how_to_supply_a_model(skidpad, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    result = skidpad("assess", "--json", expect=2)
    assert "hf download microsoft/resnet-50" in result.err
    assert "give its path" in result.err
    assert "Traceback" not in result.err
    assert not result.out
    assert not (tmp_path / "skidpad-runs").exists()


def test_photos_reach_the_model_as_pillow_decodes_turns_and_resizes_them(tmp_path):
    photo = Image.fromarray(np.random.default_rng(1).integers(0, 256, (37, 61, 3), np.uint8))
    paths = []
    for code in range(1, 9):
        exif = Image.Exif()
        exif[0x112] = code
        paths.append(tmp_path / f"turned{code}.{'png' if code in (3, 6) else 'jpg'}")
        photo.save(paths[-1], exif=exif)
    for mode, suffix in [("L", "png"), ("L", "jpg"), ("P", "png"), ("RGBA", "png"), ("1", "png")]:
        paths.append(tmp_path / f"{mode}.{suffix}")
        photo.convert(mode).save(paths[-1])
    paths.append(tmp_path / "misnamed.png")
    photo.resize((9, 11)).save(paths[-1], "JPEG", progressive=True)
    labels = list(range(3 * SIDE * SIDE))
    for name in ["bilinear", "bicubic", "lanczos", "box"]:
        card = f'resize = "{name}"\nrange = [0, 255]'
        mirror = save(torch.nn.Flatten(), tmp_path / "mirror.onnx", card, labels=labels)
        for path, seen in zip(paths, logits(mirror, *paths), strict=True):
            upright = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
            expected = np.array(upright.resize((SIDE, SIDE), Image.Resampling[name.upper()]))
            assert np.abs(seen - expected.transpose(2, 0, 1).ravel()).max() < 0.01, (name, path)

    Image.new("CMYK", (9, 9), (0, 255, 255, 55)).save(tmp_path / "inks.jpg", quality=100)
    Image.new("RGBA", (9, 9), (255, 0, 0, 0)).save(tmp_path / "clear.png")
    inks, clear = logits(mirror, tmp_path / "inks.jpg", tmp_path / "clear.png")[:, :: SIDE * SIDE]
    assert inks == pytest.approx([200, 0, 0], abs=2)
    assert clear == pytest.approx([128, 128, 128], abs=0.01)


def test_a_card_prepares_a_channels_last_bgr_model_that_gives_probabilities(tmp_path):
    class Means(torch.nn.Module):
        def forward(self, image):
            return image.mean((1, 2)).softmax(1)

    card = 'colour = "bgr"\nrange = [0, 255]\nmean = [10, 20, 30]\nstd = 50'
    path = save(Means(), tmp_path / "keras.onnx", card, (1, 8, 6, 3), ["a", "b", "c"])
    Image.new("RGB", (20, 20), (230, 120, 10)).save(tmp_path / "flat.png")
    expected = torch.tensor([0.0, 2.0, 4.0]).log_softmax(0).numpy()
    assert logits(path, tmp_path / "flat.png")[0] == pytest.approx(expected, abs=1e-5)


def test_the_masks_descend_as_they_do_in_torch(skidpad, tmp_path):
    from torchvision.models.resnet import BasicBlock, ResNet

    torch.manual_seed(3)
    network = ResNet(BasicBlock, [1, 1, 1, 1], num_classes=len(LABELS)).eval()
    (tmp_path / "stop").mkdir()
    red_sign(1).resize((SIDE, SIDE)).save(tmp_path / "stop" / "a.png")
    view = torch.tensor(np.array(Image.open(tmp_path / "stop" / "a.png")) / 255).float()
    view = view.permute(2, 0, 1)[None]
    network.fc.bias.data[0] += 1
    colour = torch.zeros(3, requires_grad=True)
    for _ in range(3):
        masked = (view + view[:, 1:2] * colour.view(1, 3, 1, 1)).clamp(0, 1)
        loss = torch.nn.functional.cross_entropy(network(masked), torch.tensor([0]))
        colour = (colour + torch.autograd.grad(loss, colour)[0]).detach().requires_grad_()
    expected = 255 * colour.detach().numpy()
    assert np.abs(expected).max() > 3
    # The ONNX file runs on the fused kernels, and the TorchScript one through torch.
    models = [save(network, tmp_path / name) for name in ("fused.onnx", "torch.pt")]
    ways = [
        (models[0], "gradient", 0.02),
        (models[1], "gradient", 0.02),
        (models[0], "differences", 0.5),
    ]
    for i, (path, descent, levels) in enumerate(ways):
        options = ["--functions", "green-mask", "--mask-step", 1, "--mask-iterations", 3]
        skidpad("assess", "stop", "--model", path, "--descent", descent, *options, "--out", i)
        found = journal(tmp_path / str(i))[1]["outcome"]["measures"]["colours"][3]
        assert found == pytest.approx(expected, abs=levels)


def test_the_rate_and_the_t_test_match_scipy_and_failures_replay(skidpad, model, photos, tmp_path):
    result = skidpad(
        "assess", photos, "--model", model, "--test", "t-test", "--json", "--out", "run"
    )
    passes = {}
    for entry in journal(tmp_path / "run"):
        spec = entry["case"]["spec"]
        if spec["function"] != "untouched":
            passes.setdefault(spec["photo"]["name"], []).append(
                entry["outcome"]["verdict"] == "PASS"
            )
    assert [len(variants) for variants in passes.values()] == [14 * 5 + 3] * 6
    rates = [np.mean(variants) for variants in passes.values()]
    for line, target in zip(result.lines, [0.95, 0.5], strict=False):
        expected = stats.ttest_1samp(rates, target)
        assert line["rate"] == pytest.approx(np.mean(rates))
        assert line["p_value"] == pytest.approx(expected.pvalue, rel=1e-9)
        assert line["interval"] == pytest.approx(list(expected.confidence_interval(0.95)))
        assert line["verdict"] == ("not aligned" if expected.pvalue < 0.05 else "aligned")
    for line in result.lines[2:]:
        assert (line["verdict"], line["rate"], line["interval"]) == ("not assessed", None, None)
    assert len(result.lines) == 10

    cases = {}
    for path in (tmp_path / "run" / "cases").iterdir():
        cases[json.loads(path.read_text())["case"]["spec"]["function"]] = path
    for function in ["fading", "night", "red-mask"]:
        replay = skidpad("replay", cases[function], "--json").line
        assert (replay["outcome"], replay["matches"]) == ("FAIL", True)
    blind = save(Redness(), tmp_path / "blind.pt", 'colour = "bgr"')
    other = skidpad("replay", cases["night"], "--driver", blind, "--json").line
    assert (other["matches"], other["subject_changed"]) == (False, True)

    report = tmp_path / result.lines[0]["report"]
    before = report.read_bytes()
    report.unlink()
    skidpad("report", "run")
    assert report.read_bytes() == before
    shutil.rmtree(photos)
    assert "cannot be opened" in skidpad("replay", cases["night"]).out
    skidpad("report", "run")
    assert "Not shown" in report.read_text()


def test_a_model_that_tells_limits_apart_must_name_the_right_one(skidpad, model, tmp_path):
    for limit in (30, 50):
        (tmp_path / "signs" / f"speed_limit_{limit}").mkdir(parents=True)
        blue = Image.new("RGB", (9, 9), (0, limit, 255))
        blue.save(tmp_path / "signs" / f"speed_limit_{limit}" / "a.png")
    lines = skidpad("assess", "signs", "--model", model, "--tasks", "speed-limit", "--json").lines
    assert (lines[0]["photos"], lines[0]["wrong_untouched"]) == (1, 1)


def test_boxes_follow_a_turned_photo_and_cropping_finds_a_small_sign(skidpad, model, tmp_path):
    stored = np.full((100, 200, 3), 80, np.uint8)
    stored[10:30, 20:50] = (240, 20, 20)
    exif = Image.Exif()
    exif[0x112] = 6
    (tmp_path / "voc").mkdir()
    for name, size, box in [
        ("stored", (200, 100), (20, 10, 50, 30)),
        ("upright", (100, 200), (70, 20, 90, 50)),
        ("resized", (400, 200), (40, 20, 100, 60)),
    ]:
        Image.fromarray(stored).save(tmp_path / "voc" / f"{name}.jpg", exif=exif)
        (tmp_path / "voc" / f"{name}.xml").write_text(
            "<annotation><size><width>{}</width><height>{}</height></size><object><name>stop</name>"
            "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object>"
            "</annotation>".format(*size, *box)
        )
    options = ["assess", "voc", "--model", model, "--functions", "dirt", "--json"]
    assert skidpad(*options).lines[0]["wrong_untouched"] == 2
    cropped = skidpad(*options, "--crop")
    # They are copies of one file.
    assert (cropped.lines[0]["photos"], cropped.lines[0]["samples"]) == (2, 1)
    assert "resized.jpg: is 100x200 pixels, but its annotation is for 400x200" in cropped.err


def test_corrupt_and_huge_images_are_skipped_and_named(skidpad, model, photos, tmp_path):
    folder = photos / "Stop Sign"
    png, jpeg = (folder / "1.png").read_bytes(), (folder / "0.jpg").read_bytes()
    header = b"IHDR" + struct.pack(">II", 50_000, 50_000) + png[24:29]
    size_at = jpeg.index(b"\xff\xc0") + 5
    faults = {
        "cut.png": (png[:300], "not a readable PNG"),
        "cut.jpg": (jpeg[:-200], "not a readable JPEG"),
        "empty.png": (b"", "the file is empty"),
        "<b>text.jpg": (b"hello", "neither a PNG, a JPEG"),
        "huge.png": (
            png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:],
            "is 50000x",
        ),
        "huge.jpg": (jpeg[:size_at] + b"\xc3\x50\xc3\x50" + jpeg[size_at + 4 :], "is 50000x"),
    }
    for name, (content, _) in faults.items():
        (folder / name).write_bytes(content)
    result = skidpad("assess", photos, "--model", model, "--functions", "fog", "--json")
    assert result.lines[0]["photos"] == 6
    for name, (_, message) in faults.items():
        assert f"{name}: {message}" in result.err
    page = (tmp_path / result.lines[0]["report"]).read_text()
    assert "&lt;b&gt;text.jpg" in page
    assert "<b>" not in page


def peak_megabytes(*arguments):
    peak_kb = 0
    command = [BUILD / "skidpad", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        while child.poll() is None:
            for line in Path(f"/proc/{child.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM"):
                    peak_kb = int(line.split()[1])
            time.sleep(0.01)
    assert child.returncode == 0
    return peak_kb / 1024


def test_a_gzipped_dump_is_streamed_and_chooses_the_tests(model, photos, tmp_path):
    def edge(start, relation, end):
        return f"/a/[/r/{relation}/,{start}/,{end}/]\t/r/{relation}\t{start}\t{end}\t{{}}\n"

    peaks = []
    for count in (1000, 300_000):
        with gzip.open(tmp_path / "dump.csv.gz", "wt", compresslevel=1) as dump:
            dump.write(edge("/c/en/road_sign/n", "AtLocation", "/c/en/street_corner"))
            dump.writelines(
                edge(f"/c/en/thing_{i}", "IsA", f"/c/en/kind_{i}") for i in range(count)
            )
            dump.write(edge("/c/fr/stop_sign", "HasProperty", "/c/fr/red"))
            dump.write(edge("/c/en/stop_sign", "IsA", "/c/en/road_sign"))
        options = ["--knowledge", tmp_path / "dump.csv.gz", "--out", tmp_path / str(count)]
        peaks.append(peak_megabytes("assess", photos, "--model", model, *options))
    assert peaks[1] < peaks[0] + 10
    with (tmp_path / "300000" / "tables" / "facts.csv").open() as table:
        assert list(csv.reader(table))[1:] == [
            [
                "stop",
                "IsA road sign",
                "road sign AtLocation street corner",
                "fog, rain, snow, glare, night, background-blur",
                "dump.csv.gz, line 1",
            ]
        ]


def test_mistakes_are_explained(skidpad, model, photos, tmp_path):
    def error(*options):
        return skidpad("assess", photos, "--model", model, *options, expect=2).err

    assert "Did you mean 'graffiti'" in error("--functions", "grafiti")
    assert "has no photo 'seven'" in error("--photos", "1,seven")
    save(Redness(), model, labels=LABELS[:3])
    assert "has shape 1x4, but there are 3 labels" in error()
    save(torch.nn.Sequential(Redness(), torch.nn.Threshold(99, float("nan"))), model)
    assert "NaN" in error()
    save(Redness(), model)
    model.with_suffix(".toml").unlink()
    card = error().split("edit it:")[1].replace('"yield"]', '"b", "c", "d"]')
    model.with_suffix(".toml").write_text(card)
    skidpad("assess", photos, "--model", model, "--functions", "fog")
    missing = skidpad("assess", "--model", "models/typo.onnx", expect=2)
    assert "models/typo.onnx: cannot be opened" in missing.err


def test_the_report_shows_the_papers_table_and_figure_and_the_strips(
    skidpad, model, tmp_path, open_page
):
    (tmp_path / "options.toml").write_text(
        'drawn = 2\ncrop = true\ntasks = ["stop"]\nmask_step = 1'
    )
    save(Redness(), model, "mean = [-0.1, 0, 0]")
    line = skidpad("assess", "--model", model, "--config", "options.toml", "--json").lines[0]
    page = open_page(tmp_path / line["report"])

    def section(title):
        return page.find_element("xpath", f"//section[h2[contains(., '{title}')]]")

    assert len(select(section("Colour masks"), "tr")) == 1 + 2
    assert len(select(section("descents"), "polyline")) == 2 * 2 * 3
    assert select(section("descents"), 'path[stroke="#d00"]')
    assert "stop sign HasProperty red" in section("Facts that chose").text
    assert "octagonal" in section("without a function").text
    strips = select(section("Up to the breaking point"), ".strip")
    assert len(strips) == 2 * 2
    assert select(strips[0], "figure")[-1].text.startswith("✗ severity")
    assert len(select(strips[0], "figure.marked")) == 1
    command = select(section("Up to the breaking point"), ".strip-caption")[0].text
    assert skidpad("replay", command.split("skidpad replay ")[1], "--json").line["matches"]
