"""Versions of a steering network that are worse on purpose, or no different."""

import math
import shutil
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

# Changes the graph or the card in place.
Change = Callable[[Any, dict[str, Any], np.random.Generator], None]


def append(graph: Any, operator: str, source: str, number: float, result: str) -> None:
    graph.initializer.append(numpy_helper.from_array(np.array(number, np.float32), f"{result}_by"))
    graph.node.append(helper.make_node(operator, [source, f"{result}_by"], [result]))


def biased(degrees: float) -> Change:
    def change(graph: Any, card: dict[str, Any], random: np.random.Generator) -> None:
        steering = card["steering"]
        share = degrees / steering["full_lock_deg"] / steering.get("scale", 1)
        append(graph, "Add", graph.output[0].name, random.choice([-share, share]), "biased")
        graph.output[0].name = steering["output"] = "biased"

    return change


def weaker(graph: Any, card: dict[str, Any], random: np.random.Generator) -> None:
    card["steering"]["scale"] = 0.8 * card["steering"].get("scale", 1)


def moved_camera(graph: Any, card: dict[str, Any], random: np.random.Generator) -> None:
    card["camera"]["left_m"] = float(random.choice([-0.25, 0.25]))


def backwards(graph: Any, card: dict[str, Any], random: np.random.Generator) -> None:
    card["steering"]["positive"] = "left" if card["steering"]["positive"] == "right" else "right"


def crawling(graph: Any, card: dict[str, Any], random: np.random.Generator) -> None:
    """It holds 8 km/h."""
    graph.input.append(helper.make_tensor_value_info("speed", onnx.TensorProto.FLOAT, [1, 1]))
    append(graph, "Sub", "speed", 8 / 3.6, "excess")
    append(graph, "Mul", "excess", -1, "throttle")
    graph.output.append(helper.make_tensor_value_info("throttle", onnx.TensorProto.FLOAT, [1, 1]))
    card |= {"speed": {"input": "speed", "unit": "m/s"}, "throttle": {"output": "throttle"}}


def with_weights(new: Callable[[NDArray[Any], np.random.Generator], NDArray[Any]]) -> Change:
    def change(graph: Any, card: dict[str, Any], random: np.random.Generator) -> None:
        for weight in graph.initializer:
            values = numpy_helper.to_array(weight)
            if values.dtype == np.float32 and math.prod(weight.dims) > 1:
                changed = new(values, random).astype(np.float32)
                weight.CopyFrom(numpy_helper.from_array(changed, weight.name))

    return change


WORSE: dict[str, Change] = {
    "1° of bias": biased(1),
    "2° of bias": biased(2),
    "20% less gain": weaker,
    "Camera moved by 0.25 m": moved_camera,
    "Crawling": crawling,
    "Backwards": backwards,
}
HARMLESS: dict[str, Change | None] = {
    "16-bit floats": with_weights(lambda values, _: values.astype(np.float16)),
    "Weight noise of 0.1%": with_weights(lambda w, random: w * random.normal(1, 1e-3, w.shape)),
    "The same file": None,
}


def write_variant(model: Path, card: Path, change: Change | None, seed: int, out: Path) -> None:
    """To `out`, with its card beside it. The seed picks a direction, or the noise."""
    if change is None:
        shutil.copy(model, out)
        shutil.copy(card, out.with_suffix(".toml"))
        return
    network, tables = onnx.load(model), tomllib.loads(card.read_text())
    change(network.graph, tables, np.random.default_rng(seed))
    onnx.save(network, out)
    del tables["format_version"]
    lines = (
        f"{table}.{key} = {value!r}\n" for table in tables for key, value in tables[table].items()
    )
    out.with_suffix(".toml").write_text("".join(lines))
