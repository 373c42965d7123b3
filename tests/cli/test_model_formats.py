"""Real exports from PyTorch, compared with what PyTorch and ONNX Runtime compute."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
import torchvision
from onnxruntime.quantization import QuantType, quantize_dynamic
from PIL import Image
from program import run_program
from torch import nn


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 4, 5, 4)
        self.gru = nn.GRU(5, 8, num_layers=2, batch_first=True)
        self.head = nn.Linear(8, 1)

    def forward(self, image, speed, hidden):
        features = torch.cat([self.conv(image).mean((2, 3)), speed], 1)
        output, hidden = self.gru(torch.stack([features, -features], 1), hidden)
        return self.head(output[:, -1]), hidden


class ChannelsLast(nn.Module):
    """Shaped like a converted Keras model: it crops, scales and transposes inside the graph."""

    def __init__(self):
        super().__init__()
        self.convs = nn.Sequential(
            nn.Conv2d(3, 8, 4, padding="same"), nn.BatchNorm2d(8), nn.MaxPool2d(2), nn.ELU()
        )
        self.head = nn.Linear(8 * 22 * 32, 2)

    def forward(self, image):
        features = self.convs((image[:, 20:] / 127.5 - 1).permute(0, 3, 1, 2))
        return self.head(features.permute(0, 2, 3, 1).flatten(1)).tanh() * 2


MODELS = {
    "resnet": lambda: torchvision.models.resnet18(num_classes=1),
    "mobilenet2": lambda: torchvision.models.mobilenet_v2(width_mult=0.25, num_classes=1),
    "mobilenet3": lambda: torchvision.models.mobilenet_v3_small(num_classes=1),
    "transformer": lambda: torchvision.models.VisionTransformer(
        64, 16, 2, 2, 32, 64, num_classes=1
    ),
    "channels-last": ChannelsLast,
    "gru": Recurrent,
}


def make(name):
    torch.manual_seed(1)
    model = MODELS[name]()
    image = torch.rand(2, 64, 64, 3) * 255 if name == "channels-last" else torch.rand(2, 3, 64, 64)
    inputs = (image[:1], torch.rand(1, 1), torch.rand(2, 1, 8)) if name == "gru" else (image,)
    # Fresh heads are zero and fresh statistics let signals die, which would prove nothing.
    for module in model.modules():
        if isinstance(module, nn.Linear):
            module.reset_parameters()
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1.0
    model(*inputs)
    return model.eval(), inputs


def export(model, inputs, how, path):
    if how == "trace":
        torch.jit.trace(model, inputs, check_trace=False).save(path)
    elif how == "script":
        torch.jit.script(model).save(path)
    else:
        free_batch = {"image": {0: "batch"}} if len(inputs) == 1 else None
        names = ["image", "speed", "hidden"][: len(inputs)]
        dynamo = how == "dynamo"
        torch.onnx.export(
            model, inputs, path, dynamo=dynamo, input_names=names, dynamic_axes=free_batch
        )


def run_network(path, inputs):
    files = [path.with_name(f"input{index}.pb") for index in range(len(inputs))]
    for file, tensor in zip(files, inputs, strict=True):
        onnx.save_tensor(onnx.numpy_helper.from_array(tensor.numpy()), file)
    done = run_program([path, *files], program="tests/run_network")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("how", ["legacy", "dynamo", "script"])
@pytest.mark.parametrize("name", MODELS)
def test_an_export_gives_its_own_runtimes_outputs(tmp_path, name, how):
    model, inputs = make(name)
    path = tmp_path / "model.bin"
    export(model, inputs, how, path)
    inputs = (inputs[0][:1], *inputs[1:])
    if how == "script":
        outputs = [
            output.detach() for output in (model(*inputs) if name == "gru" else [model(*inputs)])
        ]
    else:
        peer = onnxruntime.InferenceSession(path)
        feed = zip(peer.get_inputs(), inputs, strict=True)
        outputs = peer.run(None, {port.name: tensor.numpy() for port, tensor in feed})
    for actual, wanted in zip(run_network(path, inputs), outputs, strict=True):
        np.testing.assert_allclose(actual, wanted.flatten(), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize(
    ("name", "how", "guess"),
    [
        ("gru", "legacy", "[[state]]"),
        ("channels-last", "dynamo", "range = [0, 255]"),
        ("channels-last", "trace", 'layout = "nhwc"'),
    ],
)
def test_a_starting_card_is_enough_to_drive(skidpad, tmp_path, name, how, guess):
    export(*make(name), how, tmp_path / "model.bin")
    assert not skidpad("doctor", "model.bin", "--no-fit", "--json", expect=1).line["ok"]
    assert guess in (tmp_path / "model.toml").read_text()


@pytest.mark.parametrize("how", ["legacy", "script"])
def test_a_recurrent_model_drives_alike_on_any_threads(skidpad, tmp_path, how):
    export(*make("gru"), how, tmp_path / "gru.bin")
    state = "output1" if how == "script" else onnx.load(tmp_path / "gru.bin").graph.output[1].name
    (tmp_path / "gru.toml").write_text(
        "[camera]\nwidth = 64\nheight = 64\n[speed]\ninput = 'speed'\nunit = 'm/s'\n"
        f"[[state]]\ninput = 'hidden'\noutput = '{state}'\nshape = [2, 1, 8]\n"
        "[steering]\nunit = 'deg'\npositive = 'left'\n"
    )
    for threads in (1, 3):
        flags = ("--budget", 12, "--threads", threads, "--out", threads)
        skidpad("roads", "search", "--driver", "gru.bin", *flags)
    one, three = ((tmp_path / name / "journal.jsonl").read_text() for name in "13")
    assert one == three
    assert one.count("\n") == 12


def test_external_weights_must_be_beside_the_model(skidpad, tmp_path, own_dave2):
    onnx.save(onnx.load(own_dave2), own_dave2, save_as_external_data=True, location="w.data")
    skidpad("doctor", own_dave2)
    (tmp_path / "w.data").unlink()
    assert "w.data, which is missing" in skidpad("doctor", own_dave2, expect=2).err

    model = onnx.load(own_dave2, load_external_data=False)
    for weight in model.graph.initializer:
        for entry in weight.external_data:
            entry.value = entry.value.replace("w.data", "../w.data")
    own_dave2.write_bytes(model.SerializeToString())
    assert "must be in the model's folder" in skidpad("doctor", own_dave2, expect=2).err


def test_external_weights_cannot_be_a_link_out_of_the_models_folder(skidpad, tmp_path, own_dave2):
    for name in ("blobs", "snapshot"):
        (tmp_path / name).mkdir()
    real = tmp_path / "blobs" / "m.onnx"
    onnx.save(onnx.load(own_dave2), real, save_as_external_data=True, location="w.data")
    (tmp_path / "snapshot" / "w.data").symlink_to("../blobs/w.data")
    (tmp_path / "road.json").write_text("[[20, 20], [45, 20]]")
    drive = ("drive", "road.json", "--driver", "snapshot/m.onnx", "--card", "mine.toml")
    # As in Hugging Face's cache, where the model is a link to the same folder.
    (tmp_path / "snapshot" / "m.onnx").symlink_to(real)
    assert skidpad(*drive).out.startswith("PASS")
    real.replace(tmp_path / "snapshot" / "m.onnx")
    assert "leads out of the model's folder" in skidpad(*drive, expect=2).err


def test_weights_in_hugging_faces_shared_blobs_load(skidpad, tmp_path, own_dave2):
    repository, shared = tmp_path / "hub" / "models--a--b", tmp_path / "hub" / "blobs" / "3f"
    snapshot = repository / "snapshots" / "c0ffee"
    for folder in (repository / "blobs", shared, snapshot):
        folder.mkdir(parents=True)
    model = repository / "blobs" / "m"
    onnx.save(onnx.load(own_dave2), model, save_as_external_data=True, location="w.data")
    model.with_name("w.data").replace(shared / "w")
    model.with_name("w").symlink_to("../../blobs/3f/w")
    (snapshot / "m.onnx").symlink_to("../../blobs/m")
    (snapshot / "w.data").symlink_to("../../blobs/w")
    skidpad("doctor", snapshot / "m.onnx", "--card", "mine.toml")


@pytest.mark.parametrize("suffix", [".pt", ".pt2"])
def test_the_commands_offered_for_pytorchs_other_formats_convert_them(skidpad, tmp_path, suffix):
    model, path = nn.Sequential(nn.Flatten(), nn.Linear(3 * 66 * 200, 1)), f"my model{suffix}"
    if suffix == ".pt":
        torch.save(model, tmp_path / path)
    else:
        torch.export.save(
            torch.export.export(model, (torch.zeros(1, 3, 66, 200),)), tmp_path / path
        )
    lines = skidpad("doctor", path, expect=2).err.splitlines()
    install, convert = (shlex.split(line)[1:] for line in lines if line.startswith("  python"))
    assert "onnxscript" in install
    # The packages are here already, so pip needs no index.
    for arguments in ([*install, "--no-index"], convert):
        subprocess.run([sys.executable, *arguments], cwd=tmp_path, check=True, capture_output=True)
    assert skidpad("doctor", "my model.onnx", "--no-fit", "--json", expect=1).line["findings"]


class Noisy(nn.Module):
    def __init__(self, dropout):
        super().__init__()
        self.dropout = dropout

    def forward(self, image):
        return self.dropout(image).mean((1, 2, 3))


@pytest.mark.parametrize("dropout", [nn.Dropout(), nn.functional.dropout])
def test_a_trace_with_dropout_on_is_refused(skidpad, tmp_path, dropout):
    export(Noisy(dropout), (torch.rand(1, 3, 32, 32),), "trace", tmp_path / "m.pt")
    (tmp_path / "m.toml").write_text(
        "[camera]\nwidth = 32\nheight = 32\n[steering]\nunit = 'deg'\npositive = 'left'\n"
    )
    assert "dropout" in skidpad("doctor", "m.pt", expect=2).err


def test_every_awkward_graph_gives_onnx_runtimes_outputs(tmp_path, data):
    faults = data / "faults"
    for path in [*(faults / "models" / "onnx").glob("*.onnx"), faults / "signs/stn/stn.onnx"]:
        peer = onnxruntime.InferenceSession(path)
        feed = {
            port.name: np.random.default_rng(1)
            .random([size if isinstance(size, int) else 1 for size in port.shape])
            .astype(np.float16 if "16" in port.type else np.float32)
            for port in peer.get_inputs()
        }
        inputs = [torch.tensor(values).float() for values in feed.values()]
        ours = run_network(Path(shutil.copy(path, tmp_path)), inputs)
        for actual, wanted in zip(ours, peer.run(None, feed), strict=True):
            np.testing.assert_allclose(actual, wanted.ravel(), atol=1e-4, rtol=1e-3, err_msg=path)


def test_a_quantised_model_drives_and_is_attacked_as_a_black_box(skidpad, tmp_path, own_dave2):
    quantize_dynamic(own_dave2, own_dave2, weight_type=QuantType.QUInt8)
    assert skidpad("doctor", own_dave2, "--no-fit", "--json").line["ok"]
    small = ("--cells", 2, "--rounds", 2, "--runs", 1)
    line = skidpad("billboard", "attack", "--driver", own_dave2, *small, "--json").line
    assert line["black_box"]
    assert "the attack was black-box" in (tmp_path / line["report"]).read_text()


def test_the_report_draws_a_decoded_path(skidpad, tmp_path):
    ahead = "y = Constant <value_floats = [5.0, 0.0, 20.0, 0.0]> ()"
    graph = f"m (float[1, 3, 90, 160] x) => (float[4] y) {{ {ahead} }}"
    onnx.save(onnx.parser.parse_model(f'<opset_import: ["" : 17]> {graph}'), tmp_path / "m.onnx")
    (tmp_path / "m.toml").write_text("[steering]\nkind = 'path'\npositive = 'left'\n")
    line = skidpad("doctor", "m.onnx", "--no-fit", "--json", expect=1).line
    plain, drawn = (
        np.asarray(Image.open(tmp_path / line[key])) for key in ("camera_image", "decoded_image")
    )
    rows, columns = np.nonzero((plain != drawn).any(2))
    focal = 45 / np.tan(np.radians(30))
    assert (rows.min(), rows.max()) == pytest.approx(45 + focal * 1.4 / np.array([20, 5]), abs=2.5)
    assert np.abs(columns - 79.5).max() < 3
    run = skidpad("roads", "search", "--driver", "m.onnx", "--budget", 2, "--json").line
    assert "cyan" in (tmp_path / run["report"]).read_text()
