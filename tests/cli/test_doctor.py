import shutil
import tomllib

import cv2
import numpy as np
import onnx
import onnxruntime
import pytest
from conftest import edit_card
from PIL import Image
from program import ROOT

CARDS = ROOT / "examples" / "cards"


def diagnose(skidpad, model, *flags):
    result = skidpad("doctor", model, *flags, "--no-fit", "--json", expect=None)
    assert result.code == (0 if result.line["ok"] else 1), result.err
    return result.line["diagnosis"], " ".join(result.line["findings"])


def change_weights(path, name, change):
    model = onnx.load(path)
    weight = next(item for item in model.graph.initializer if item.name == name)
    values = change(onnx.numpy_helper.to_array(weight)).astype(np.float32)
    weight.CopyFrom(onnx.numpy_helper.from_array(values, name))
    onnx.save(model, path)


@pytest.mark.parametrize("driver", ["planner", "dave2", "pilotnet"])
def test_the_built_in_drivers_are_healthy(skidpad, driver):
    assert diagnose(skidpad, driver)[0] == "healthy"


@pytest.mark.parametrize(
    ("old", "new", "diagnosis", "words"),
    [
        ('"right"', '"left"', "inverted", "inverted"),
        ("full_lock_deg = 25", "full_lock_deg = 2.5", "wrongly-scaled", "it is 0.08"),
        ("full_lock_deg = 25", "full_lock_deg = 0.25", "wrongly-scaled", "it is 0.008"),
        ("full_lock_deg = 25", "full_lock_deg = 125", "wrongly-scaled", "wrongly scaled"),
        ('25\npositive = "right"', '250\npositive = "left"', "inverted", "wrongly scaled"),
        ("range = [0, 1]", "range = [0, 255]", "wrong-image", "range = [0, 1]"),
        ("[steering]", "[throttle]\n[steering]", "cannot-drive", "[throttle]"),
    ],
)
def test_each_fault_of_a_card_is_told_apart(skidpad, own_dave2, old, new, diagnosis, words):
    edit_card(own_dave2, old, new)
    found, findings = diagnose(skidpad, own_dave2)
    assert found == diagnosis
    assert words in findings


def test_untrained_weights_are_constant_or_cannot_drive(skidpad, own_dave2):
    change_weights(own_dave2, "Conv3.weight", lambda w: np.random.default_rng(1).permuted(w))
    assert diagnose(skidpad, own_dave2)[0] == "cannot-drive"
    change_weights(own_dave2, "Conv0.weight", np.zeros_like)
    assert diagnose(skidpad, own_dave2)[0] == "constant"


def test_departures_of_a_model_that_cannot_drive_are_no_findings(skidpad, tmp_path, own_dave2):
    edit_card(own_dave2, '"right"', '"left"')
    summary = skidpad("test", own_dave2, "--budget", 10, "--json", expect=1).line
    assert (summary["simulations"], summary["failures"], summary["cases"]) == (0, 0, [])
    assert "Steering is inverted" in (tmp_path / summary["report"]).read_text()


def test_nan_stops_with_a_message(skidpad, own_dave2):
    change_weights(own_dave2, "Conv3.weight", lambda weights: weights * np.nan)
    assert "the model gave NaN as its steering" in skidpad("test", own_dave2, expect=2).err


def test_a_starting_card_is_written_once(skidpad, own_dave2):
    card = own_dave2.with_suffix(".toml")
    card.unlink()
    assert "skidpad doctor" in skidpad("roads", "search", "--driver", own_dave2, expect=2).err
    assert "Wrote a starting card" in diagnose(skidpad, own_dave2)[1]
    edit_card(own_dave2, "height_m = 1.3", "height_m = 1.35")
    edited = card.read_text()
    assert diagnose(skidpad, own_dave2)[0] == "healthy"
    assert card.read_text() == edited


def test_a_swapped_camera_is_named(skidpad, own_dave2):
    edit_card(own_dave2, "width = 240\nheight = 135", "width = 135\nheight = 240")
    assert "width and height are swapped" in diagnose(skidpad, own_dave2)[1]


def test_a_fit_fills_the_gaps_and_leaves_what_the_user_stated(skidpad, tmp_path, own_dave2):
    card = own_dave2.with_suffix(".toml")
    stated = (
        "[camera]\nheight_m = 1.35\n[steering]\npositive = 'left'  # guess\n"
        "[domain]\nroad_width = 8\ndusk = 0\n"
    )
    card.write_text(stated)
    line = skidpad("doctor", own_dave2, "--out", "fit", "--json", expect=1).line
    assert (line["diagnosis"], card.read_text()) == ("incomplete-card", stated)
    fitted = tomllib.loads((tmp_path / line["fitted_card"]).read_text())
    assert (fitted["camera"]["height_m"], fitted["domain"]["road_width"]) == (1.35, 8)
    assert fitted["steering"]["positive"] == "right"
    (chosen,) = (text for text in line["findings"] if text.startswith("It chose"))
    assert "steering.positive" in chosen
    assert "height_m" not in chosen
    roads = ("--generator", "random", "--budget", 10, "--min-radius", 40, "--json")
    run = skidpad("roads", "search", "--driver", own_dave2, "--card", line["fitted_card"], *roads)
    assert run.line["failures"] <= 2
    assert "fitted" in run.line["caveats"][0]


@pytest.mark.parametrize("card", [None, "[camera]\nheight_m = 1.35\n"])
def test_no_fit_makes_a_network_with_random_weights_pass(skidpad, own_dave2, card):
    random = np.random.default_rng(2)
    for weight in onnx.load(own_dave2).graph.initializer:
        spread = np.sqrt(2 / np.prod(weight.dims[1:])) * (len(weight.dims) > 1)
        change_weights(own_dave2, weight.name, lambda w, by=spread: random.normal(0, by, w.shape))
    own_dave2.with_suffix(".toml").unlink()
    if card:
        own_dave2.with_suffix(".toml").write_text(card)
    line = skidpad("doctor", own_dave2, "--json", expect=1).line
    assert line["fitted_card"] is None
    assert "the weights look untrained" in " ".join(line["findings"])


DRIVING_CARDS = sorted(card for card in CARDS.iterdir() if card.stem != "fastestdet")


@pytest.mark.parametrize("card", DRIVING_CARDS, ids=lambda card: card.stem)
def test_outside_networks_drive_with_their_example_cards(skidpad, tmp_path, data, card):
    model = data / "models" / f"{card.stem}.onnx"
    if card.stem == "twinlitenet":  # Eight roads would take a minute.
        (tmp_path / "bend.json").write_text("[[20, 20], [35, 21], [49, 26], [60, 36]]")
        line = skidpad("drive", "bend.json", "--driver", model, "--card", card, "--json").line
        assert line["min_margin_m"] > 0
        return
    found, _ = diagnose(skidpad, model, "--card", card)
    assert found == ("constant" if card.stem == "tartu-pilotnet" else "healthy")


def test_steering_bins_are_recognised(skidpad, tmp_path, data):
    diagnose(skidpad, shutil.copy(data / "models" / "gym-donkeycar.onnx", tmp_path))
    assert 'kind = "bins"' in (tmp_path / "gym-donkeycar.toml").read_text()


def test_a_log_steered_by_keyboard_does_not_blame_a_good_card(skidpad, data):
    flags = ("--card", CARDS / "shastri-lake.toml", "--data", data / "recordings" / "lake-lap")
    assert diagnose(skidpad, data / "models" / "shastri-lake.onnx", *flags)[0] == "healthy"


def frame_and_input(skidpad, folder, colour, resize, size):
    shape = f"1, {size[1]}, {size[0]}, {1 if colour == 'grey' else 3}"
    graph = f"m (float[{shape}] x) => (float y) {{ y = ReduceMean <keepdims = 0> (x) }}"
    onnx.save(onnx.parser.parse_model(f'<opset_import: ["" : 17]> {graph}'), folder / "m.onnx")
    (folder / "m.toml").write_text(
        "[camera]\nwidth = 320\nheight = 160\n"
        "[image]\ncrop_top = 60\ncrop_bottom = 25\ncrop_left = 10\nmean = 0.4\nstd = 0.2\n"
        f"colour = '{colour}'\nresize = '{resize}'\n[steering]\nunit = 'rad'\npositive = 'left'\n"
    )
    saved = skidpad("doctor", "m.onnx", "--no-fit", "--json", expect=1).line
    frame, actual = (
        cv2.imread(folder / saved[key])[..., ::-1] for key in ("camera_image", "input_image")
    )
    return frame[60:-25, 10:], actual.astype(int)


@pytest.mark.parametrize("size", [(77, 30), (400, 50)])
@pytest.mark.parametrize("kernel", ["bilinear", "bicubic", "lanczos"])
def test_the_saved_input_is_what_pillow_resizes(skidpad, tmp_path, kernel, size):
    frame, actual = frame_and_input(skidpad, tmp_path, "rgb", f"pillow-{kernel}", size)
    expected = Image.fromarray(frame).resize(size, Image.Resampling[kernel.upper()])
    assert np.abs(actual - np.asarray(expected)).max() <= 1


@pytest.mark.parametrize(
    ("colour", "conversion", "resize", "interpolation", "size"),
    [
        ("yuv", cv2.COLOR_RGB2YUV, "bilinear", cv2.INTER_LINEAR, (200, 90)),
        ("old-yuv", cv2.COLOR_BGR2YUV, "area", cv2.INTER_AREA, (200, 66)),
        ("ycrcb", cv2.COLOR_RGB2YCrCb, "area", cv2.INTER_AREA, (101, 33)),
        ("bgr", cv2.COLOR_RGB2BGR, "nearest", cv2.INTER_NEAREST, (120, 99)),
        ("bgr", cv2.COLOR_RGB2BGR, "area", cv2.INTER_AREA, (200, 160)),
        ("hsv", cv2.COLOR_RGB2HSV, "bilinear", cv2.INTER_LINEAR, (310, 75)),
        ("grey", cv2.COLOR_RGB2GRAY, "bilinear", cv2.INTER_LINEAR, (64, 64)),
    ],
)
def test_the_saved_input_is_what_opencv_prepares(
    skidpad, tmp_path, colour, conversion, resize, interpolation, size
):
    frame, actual = frame_and_input(skidpad, tmp_path, colour, resize, size)
    resized = cv2.resize(frame, size, interpolation=interpolation)
    expected = np.atleast_3d(cv2.cvtColor(resized, conversion))
    assert np.abs(actual - expected).max() <= 2


def test_training_writes_a_model_that_onnx_runtime_loads(skidpad, tmp_path):
    train = ("train", "driver", "--threads", 1, "--json")
    first = skidpad(*train, "--frames", 64, "--out", "first.onnx").line
    later = skidpad(*train, "--frames", 12_000, "--out", "later.onnx").line
    assert later["steering_error_deg"] < 0.7 * first["steering_error_deg"]
    onnx.checker.check_model(tmp_path / "later.onnx", full_check=True)
    session = onnxruntime.InferenceSession(tmp_path / "later.onnx")
    assert session.run(None, {"image": np.zeros((2, 3, 135, 240), np.float32)})[0].shape == (2, 1)
    weights = onnx.load(tmp_path / "later.onnx").graph.initializer
    assert sum(np.prod(weight.dims) for weight in weights) == 140_225  # As DeepManeuver's.
    assert "already exists" in skidpad(*train, "--out", "first.onnx", expect=2).err


def test_the_papers_recipes_train_and_their_cards_say_how(skidpad, tmp_path):
    train = ("train", "driver", "--threads", 1, "--json", "--recipe")
    paper = (*train, "deepmaneuver", "--frames", 128, "--learning-rate", 0.001, "--epochs")
    first = skidpad(*paper, 1, "--out", "first.onnx").line
    later = skidpad(*paper, 60, "--out", "later.onnx").line
    assert later["steering_error_deg"] < 0.8 * first["steering_error_deg"]
    assert "--recipe deepmaneuver --epochs 60" in (tmp_path / "later.toml").read_text()
    skidpad(*train, "sbft", "--frames", 64, "--out", "mid.onnx")
    assert "pilotnet --frames 64 --recipe sbft" in (tmp_path / "mid.toml").read_text()
    assert "deepmaneuver" in skidpad(*train, "sbft", "--epochs", 2, "--out", "x.onnx", expect=2).err
