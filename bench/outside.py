"""Other people's architectures: a whole step beside ONNX Runtime's bare pass, and their memory."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import torchvision
from commands import BUILD, ROOT, whole_command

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


def bare_pass_s(model: Path, seconds: float = 1) -> float:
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
    for _ in range(2):  # The first round warms up.
        passes, start = 0, time.perf_counter()
        while time.perf_counter() - start < seconds:
            session.run_with_iobinding(binding)
            passes += 1
    return (time.perf_counter() - start) / passes


def whole_step_s(model: Path) -> float:
    command = [str(BUILD / "bench" / "skidpad_bench"), "--benchmark_format=json"]
    command.append("--benchmark_filter=GivenModelSteps")
    variables = os.environ | {"SKIDPAD_BENCH_MODEL": str(model)}
    (row,) = json.loads(subprocess.check_output(command, env=variables))["benchmarks"]
    return float(row["real_time"] / row["cpu_time"] / row["items_per_second"])


def write_models(folder: Path) -> dict[str, Path]:
    """Untrained, which costs the same. They hardly steer, so their drives end in the first bend."""
    models = {}
    for name, architecture in ARCHITECTURES.items():
        models[name] = folder / f"{architecture}.onnx"
        network = torchvision.models.get_model(architecture, num_classes=1)
        image = torch.rand(4, 3, 128, 256)
        for _ in range(30):  # Fresh statistics would let the signal die away into slow denormals.
            network(image)
        torch.onnx.export(network.eval(), (image[:1],), models[name], dynamo=False)
        models[name].with_suffix(".toml").write_text(CARD)
    data = Path(os.environ["SKIDPAD_DATA"]) / "models" / "twinlitenet.onnx"
    if data.exists():
        models["`twinlitenet`"] = Path(shutil.copy(data, folder))
        shutil.copy(ROOT / "examples" / "cards" / "twinlitenet.toml", folder)
    return models


def outside_figures() -> dict[str, float]:
    figures = {}
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        models = write_models(Path(folder))
        for name, model in models.items():
            step_s, peer_s = whole_step_s(model), bare_pass_s(model)
            figures[f"A whole {name} step, ms"] = 1e3 * step_s
            figures[f"{name} step over ONNX Runtime's bare pass"] = step_s / peer_s
        heavy = models["ResNet-18"]
        search = ("roads", "search", "--driver", str(heavy), "--generator", "random")
        one, two = (whole_command(*search, "--budget", "4", "--threads", n)[1] for n in "12")
        figures["ResNet-18's weights, MB"] = heavy.stat().st_size / 2**20
        figures["Peak memory that its second thread adds, MB"] = two - one
    return figures
