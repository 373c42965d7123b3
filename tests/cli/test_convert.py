"""Keras and TFLite files, compared with what Keras and LiteRT compute."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch
from program import BUILD, ROOT
from test_model_formats import run_network

MAKE_MODELS = Path(__file__).with_name("converting") / "make_models.py"


@pytest.fixture(scope="module")
def make_models(tmp_path_factory):
    """Runs make_models.py in the converter's own environment, and gives its folder."""
    python = Path((BUILD / "environment").read_text().strip(), "bin", "python")
    code = "import launch, pathlib, sys; print(launch.ensure_tools(pathlib.Path(sys.argv[1])))"
    command = [python, "-B", "-c", code, os.environ["SKIDPAD_HOME"]]
    tools = subprocess.check_output(command, cwd=ROOT / "src/skidpad/nn/converter", text=True)

    def make(*arguments):
        folder = tmp_path_factory.mktemp("models")
        subprocess.run([tools.strip(), MAKE_MODELS, folder, *arguments], check=True)
        return folder

    return make


@pytest.fixture(scope="module")
def made(make_models):
    return make_models()


def assert_agrees(model, reference):
    """Both in our runtime and in ONNX Runtime's own package, as a user of the file would."""
    arrays = np.load(reference)
    inputs, wanted = ([arrays[key] for key in sorted(arrays) if key[0] == axis] for axis in "xy")
    tolerance = 1e-4 + float(arrays.get("step", 0))
    peer = onnxruntime.InferenceSession(model)
    feed = {port.name: values for port, values in zip(peer.get_inputs(), inputs, strict=True)}
    for outputs in (peer.run(None, feed), run_network(model, list(map(torch.tensor, inputs)))):
        for actual, expected in zip(outputs, wanted, strict=True):
            np.testing.assert_allclose(np.ravel(actual), expected.ravel(), atol=tolerance)


@pytest.mark.parametrize(
    ("name", "structure"),
    [
        ("keras2.h5", None),
        ("keras2.keras", None),
        ("keras3.h5", None),
        ("keras3.keras", None),
        ("keras2-parts.h5", None),  # Its structure lies beside it.
        ("keras3-parts.weights.h5", "keras3-parts.json"),
        ("float.tflite", None),
        ("int8.tflite", None),
    ],
)
def test_a_conversion_agrees_with_the_files_own_runtime(skidpad, tmp_path, made, name, structure):
    flags = ("--structure", made / structure) if structure else ()
    line = skidpad("convert", made / name, *flags, "--out", "m.onnx", "--json").line
    assert line == {"model": "m.onnx", "card": "m.toml"}
    assert_agrees(tmp_path / "m.onnx", made / f"{name}.npz")
    assert "# guess" in (tmp_path / "m.toml").read_text()


@pytest.mark.parametrize(
    ("name", "words"),
    [("calls.h5", "'sly'"), ("custom.h5", "Wobble"), ("keras3-parts.weights.h5", "--structure")],
)
def test_a_refusal_names_the_cause_runs_nothing_and_writes_nothing(
    skidpad, tmp_path, made, name, words
):
    before = sorted(made.iterdir())
    assert words in skidpad("convert", made / name, "--out", "m.onnx", expect=2).err
    assert (list(tmp_path.iterdir()), sorted(made.iterdir())) == ([], before)


def test_nothing_is_replaced_and_a_keras_file_drives_as_it_is(skidpad, tmp_path, made):
    shutil.copy(made / "keras2.h5", tmp_path / "m.h5")
    skidpad("convert", "m.h5", "--out", "m.onnx")
    assert "already exists" in skidpad("convert", "m.h5", "--out", "m.onnx", expect=2).err
    (tmp_path / "road.json").write_text("[[20, 20], [45, 20]]")
    as_saved, converted = (
        skidpad("drive", "road.json", "--driver", name, "--json", expect=None).line
        for name in ("m.h5", "m.onnx")
    )
    assert as_saved == converted


@pytest.mark.parametrize(
    ("name", "shape", "wanted"),
    [("udacity-pilotnet", (66, 200), -0.193912), ("shastri-lake", (160, 320), 0.137467)],
)
def test_published_keras_files_give_their_listed_outputs(
    skidpad, tmp_path, data, name, shape, wanted
):
    skidpad("convert", data / "models" / "keras" / f"{name}.h5", "--out", "m.onnx")
    image = np.zeros((1, *shape, 3), np.float32)
    seen = image[:, 70:135] if name == "shastri-lake" else image  # It crops for itself.
    seen.flat = 255 * (7919 * np.arange(seen.size) % 251) / 250
    np.savez(tmp_path / "listed.npz", x0=image, y0=[wanted])
    assert_agrees(tmp_path / "m.onnx", tmp_path / "listed.npz")


def test_other_published_keras_files_agree_with_keras(skidpad, tmp_path, data, make_models):
    keras, faults = data / "models" / "keras", data / "faults" / "models" / "keras"
    files = [keras / "gym-donkeycar.h5", keras / "dronet-weights.h5", *sorted(faults.iterdir())]
    references = make_models(*files)
    for file in files:
        flags = ("--structure", keras / "dronet-structure.json") * ("dronet" in file.name)
        skidpad("convert", file, *flags, "--out", f"{file.stem}.onnx")
        assert_agrees(tmp_path / f"{file.stem}.onnx", references / f"{file.name}.npz")
