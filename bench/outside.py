"""Other people's architectures: a whole step beside ONNX Runtime's bare pass, and their memory."""

import importlib.util
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import torchvision
from commands import BUILD, ROOT, whole_command
from plain_pytorch import frame_iterations_a_second

ROWS, COLUMNS = 128, 256
ARCHITECTURES = {
    "MobileNetV3": "mobilenet_v3_small",
    "ResNet-18": "resnet18",
    "EfficientNet-B0": "efficientnet_b0",
}
CARD = """[camera]
width = 256
height = 128
[image]
mean = [0.485, 0.456, 0.406]
std = [0.229, 0.224, 0.225]
[steering]
unit = "deg"
positive = "left"
scale = 0.001
"""


def seconds_a_call(call: Callable[[], object], seconds: float = 1) -> float:
    for _ in range(2):  # The first round warms up.
        calls, start = 0, time.perf_counter()
        while time.perf_counter() - start < seconds:
            call()
            calls += 1
    return (time.perf_counter() - start) / calls


def bare_pass_s(model: Path) -> float:
    """On one thread, with input and outputs bound in advance."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    (image,) = session.get_inputs()
    pixels = np.random.default_rng(1).random((1, *image.shape[1:]), np.float32)
    binding = session.io_binding()
    binding.bind_cpu_input(image.name, pixels)
    for output in session.get_outputs():
        binding.bind_output(output.name)
    return seconds_a_call(lambda: session.run_with_iobinding(binding))


def openvino_pass_s(model: Path) -> float:
    settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
    core = importlib.import_module("openvino").Core()
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    request.infer([np.random.default_rng(1).random(request.get_input_tensor().shape, np.float32)])
    return seconds_a_call(lambda: request.infer(share_outputs=True))


def onednn_pass_s(network: torch.nn.Module) -> float:
    """Frozen TorchScript keeps its weights and values in oneDNN's layouts."""
    torch.set_num_threads(1)
    image = torch.rand(1, 3, ROWS, COLUMNS)
    with torch.no_grad():
        frozen = torch.jit.optimize_for_inference(torch.jit.script(network))
        return seconds_a_call(lambda: frozen(image))


def seconds_an_item(model: Path, benchmarks: str) -> list[float]:
    command = [str(BUILD / "bench" / "skidpad_bench"), "--benchmark_format=json"]
    command.append(f"--benchmark_filter=GivenModel({benchmarks})")
    variables = os.environ | {"SKIDPAD_BENCH_MODEL": str(model)}
    rows = json.loads(subprocess.check_output(command, env=variables))["benchmarks"]
    return [row["real_time"] / row["cpu_time"] / row["items_per_second"] for row in rows]


def untrained(architecture: str) -> torch.nn.Module:
    """It costs the same as a trained one. It hardly steers, so its drives end in the first bend."""
    network: torch.nn.Module = torchvision.models.get_model(architecture, num_classes=1)
    image = torch.rand(4, 3, ROWS, COLUMNS)
    with torch.no_grad():
        for _ in range(30):  # Fresh statistics would let the signal die away into slow denormals.
            network(image)
    return network.eval()


def write_models(folder: Path, networks: dict[str, torch.nn.Module]) -> dict[str, Path]:
    models = {}
    for name, network in networks.items():
        models[name] = folder / f"{name}.onnx"
        torch.onnx.export(network, (torch.rand(1, 3, ROWS, COLUMNS),), models[name], dynamo=False)
        models[name].with_suffix(".toml").write_text(CARD)
    data = Path(os.environ["SKIDPAD_DATA"]) / "models" / "twinlitenet.onnx"
    if data.exists():
        models["`twinlitenet`"] = Path(shutil.copy(data, folder))
        shutil.copy(ROOT / "examples" / "cards" / "twinlitenet.toml", folder)
    return models


def outside_figures() -> dict[str, float]:
    figures = {}
    networks = {name: untrained(architecture) for name, architecture in ARCHITECTURES.items()}
    with tempfile.TemporaryDirectory() as folder:
        models = write_models(Path(folder), networks)
        for name, model in models.items():
            step_s, alone_s, together_s = seconds_an_item(model, "Steps|Passes")
            peer_s = bare_pass_s(model)
            figures[f"A whole {name} step, ms"] = 1e3 * step_s
            figures[f"{name} step over ONNX Runtime's bare pass"] = step_s / peer_s
            figures[f"{name}: our bare pass over it"] = alone_s / peer_s
            figures[f"{name}: the same in a batch of four"] = together_s / peer_s
            if name in networks:
                figures[f"{name}: oneDNN's over it"] = onednn_pass_s(networks[name]) / peer_s
            if importlib.util.find_spec("openvino"):
                figures[f"{name}: OpenVINO's over it"] = openvino_pass_s(model) / peer_s
        heavy = models["ResNet-18"]
        (ours_s,) = seconds_an_item(heavy, "Patches")
        plain_s = 1 / frame_iterations_a_second(networks["ResNet-18"], ROWS, COLUMNS, 3)
        figures["A `deepmaneuver` frame-iteration on ResNet-18, ms"] = 1e3 * ours_s
        figures["The plain PyTorch loop's over that"] = plain_s / ours_s
        search = ("roads", "search", "--driver", str(heavy), "--generator", "random")
        one, two = (whole_command(*search, "--budget", "4", "--threads", n)[1] for n in "12")
        figures["ResNet-18's weights, MB"] = heavy.stat().st_size / 2**20
        figures["Peak memory that its second thread adds, MB"] = two - one
    return figures
