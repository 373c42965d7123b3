"""DeepManeuver's inner loop as one would first write it in PyTorch: the peer for `./dev bench`."""

import time
from pathlib import Path

import onnx
import torch
from torch import nn

FRAMES = 32
CELLS = 10


def load_dave2(path: Path) -> nn.Module:
    layers: list[nn.Module] = []
    for before, after in ((3, 16), (16, 32), (32, 64)):
        layers += [nn.Conv2d(before, after, 3, 3), nn.ReLU(), nn.MaxPool2d(2, padding=1)]
    layers.append(nn.Flatten())
    for before, after in ((128, 500), (500, 100), (100, 20)):
        layers += [nn.Linear(before, after), nn.ReLU()]
    network = nn.Sequential(*layers, nn.Linear(20, 1))
    graph = onnx.load(path).graph
    weights = {item.name: onnx.numpy_helper.to_array(item) for item in graph.initializer}
    names = [name for node in graph.node for name in node.input[1:]]
    for parameter, name in zip(network.parameters(), names, strict=True):
        parameter.data = torch.tensor(weights[name])
    return network.eval()


def frame_iterations_a_second(network: nn.Module, rows: int, columns: int, count: int) -> float:
    torch.set_num_threads(1)
    frames = torch.rand(FRAMES, 3, rows, columns)
    # A board that grows as the car nears it. The warp is worked out once, outside the timing.
    zoom = torch.linspace(10, 4, FRAMES)
    warps = torch.zeros(FRAMES, 2, 3)
    warps[:, 0, 0], warps[:, 1, 1], warps[:, 0, 2] = zoom, zoom * rows / columns, zoom * 0.4
    grid = nn.functional.affine_grid(warps, list(frames.shape), align_corners=False)
    on_board = (grid.abs() <= 1).all(-1).unsqueeze(1)
    patch = torch.full((1, 3, CELLS, CELLS), 0.5, requires_grad=True)

    def iterate(times: int) -> None:
        for _ in range(times):
            spread = patch.expand(FRAMES, -1, -1, -1)
            warped = nn.functional.grid_sample(spread, grid, "nearest", align_corners=False)
            images = torch.where(on_board, warped, frames) + torch.randn_like(frames) / 15
            (gradient,) = torch.autograd.grad(network(images.clamp(0, 1)).mean(), patch)
            patch.data = (patch.data - 0.01 * gradient.sign()).clamp(0, 1)

    iterate(max(1, count // 10))
    start = time.perf_counter()
    iterate(count)
    return count * FRAMES / (time.perf_counter() - start)
