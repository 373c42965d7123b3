"""The assessment's speed and memory, beside PyTorch running the same ResNet-50."""

import gzip
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import snapshot_download
from PIL import Image
from transformers import ResNetForImageClassification

PROGRAM = Path(__file__).resolve().parent.parent / "build" / "release" / "skidpad"
MODEL = "microsoft/resnet-50"


def assess(out: Path, *arguments: str | Path) -> dict[str, float]:
    """The run's own costs, with its processor seconds and peak megabytes from start to report."""
    command = [PROGRAM, "assess", *arguments, "--tasks", "stop", "--threads", "1", "--out", out]
    before = os.times()
    peak_kb = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        while child.poll() is None:
            for line in Path(f"/proc/{child.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM"):
                    peak_kb = int(line.split()[1])
            time.sleep(0.02)
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, command)
    after = os.times()
    seconds = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    costs: dict[str, float] = json.loads((out / "costs.json").read_text())
    return costs | {"seconds": seconds, "megabytes": peak_kb / 1024}


def seconds_of(work: Callable[[], object], repeats: int) -> float:
    """The median processor time, after a first call that is not counted."""
    times = []
    for _ in range(1 + repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times[1:])


def pytorch_seconds(folder: str) -> tuple[float, float]:
    """For one photo on one thread: a pass in PyTorch's quickest set-up, and one with a gradient."""
    torch.set_num_threads(1)
    network = ResNetForImageClassification.from_pretrained(folder).requires_grad_(False)

    def forward_seconds(layout: torch.memory_format, batch: int) -> float:
        torch.nn.Module.to(network, memory_format=layout)
        images = torch.rand(batch, 3, 224, 224).contiguous(memory_format=layout)
        with torch.inference_mode():
            return seconds_of(lambda: network(images), 5 if batch == 1 else 2) / batch

    forward = min(
        forward_seconds(torch.contiguous_format, 1),
        forward_seconds(torch.channels_last, 1),
        forward_seconds(torch.channels_last, 4),
    )
    image = torch.rand(1, 3, 224, 224).contiguous(memory_format=torch.channels_last)
    image.requires_grad_()
    return forward, seconds_of(lambda: torch.autograd.grad(network(image).logits[0, 0], image), 3)


def growth_megabytes(scratch: Path, photos: int, edges: int) -> float:
    """The peak with a model so small that it hides nothing."""
    folder = scratch / f"{photos}-{edges}"
    (folder / "stop").mkdir(parents=True)
    for i in range(photos):
        Image.new("RGB", (320, 240), (255, i % 250, i // 250)).save(folder / "stop" / f"{i}.png")
    with gzip.open(folder / "dump.gz", "wt", compresslevel=1) as dump:
        dump.write("/a/[]\t/r/HasProperty\t/c/en/stop_sign\t/c/en/red\t{}\n")
        dump.writelines(f"/a/[]\t/r/IsA\t/c/en/a_{i}\t/c/en/b_{i}\t{{}}\n" for i in range(edges))
    means = torch.nn.Sequential(torch.nn.AdaptiveAvgPool2d(1), torch.nn.Flatten())
    torch.jit.trace(means, torch.zeros(1, 3, 32, 32)).save(folder / "means.pt")
    card = '[image]\nwidth = 32\nheight = 32\n[classes]\nlabels = ["stop", "green", "blue"]'
    (folder / "means.toml").write_text(card)
    options: list[str | Path] = ["--model", folder / "means.pt", "--knowledge", folder / "dump.gz"]
    return assess(folder / "run", folder / "stop", *options, "--functions", "fading")["megabytes"]


def assessment_figures() -> dict[str, float]:
    """By row name. Times are processor times on one thread."""
    folder = snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"])
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # With one step a mask, synthesis has its largest share of a run.
        effects = assess(scratch / "effects", "--drawn", "1", "--mask-iterations", "1")
        forward_s, gradient_s = pytorch_seconds(folder)
        mask = assess(scratch / "mask", "--drawn", "1", "--functions", "red-mask")
        small, large = growth_megabytes(scratch, 60, 1000), growth_megabytes(scratch, 600, 10**6)
    # The first gradient also packs the transposed weights, so this errs on the slow side.
    passes = [[run["queries"], run["gradients"]] for run in (effects, mask)]
    ours_s, backward_s = np.linalg.solve(passes, [r["inference_seconds"] for r in (effects, mask)])
    return {
        "Assessment: synthesis, % of the run": 100
        * effects["synthesis_seconds"]
        / effects["seconds"],
        "ResNet-50: photos a second": 1 / ours_s,
        "ResNet-50 in PyTorch: photos a second": 1 / forward_s,
        "ResNet-50: mask steps a second": 1 / (ours_s + backward_s),
        "ResNet-50 in PyTorch: mask steps a second": 1 / gradient_s,
        "Assessment with ResNet-50: peak MB": max(effects["megabytes"], mask["megabytes"]),
        "Assessment of 60 photos with 1,000 edges, tiny model: peak MB": small,
        "Assessment of 600 photos with 1,000,000 edges, tiny model: peak MB": large,
    }


if __name__ == "__main__":
    for row, figure in assessment_figures().items():
        print(f"{row}: {figure:.1f}")
