"""Finishes a converted graph: its names, and a comparison with the original."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
import onnxruntime
from refusal import Refusal

OPSET = 17


def rename(graph: Any, inputs: Sequence[str], outputs: Sequence[str]) -> None:
    """Gives the ports the names that their author knows, for the card."""
    taken = {name for node in graph.node for name in node.output}
    taken |= {value.name for value in (*graph.input, *graph.initializer)}
    names = {}
    for port, wanted in zip([*graph.input, *graph.output], [*inputs, *outputs], strict=True):
        name, count = wanted, 0
        while name in taken and name != port.name:
            count += 1
            name = f"{wanted}_{count}"
        taken.add(name)
        names[port.name] = name

    def visit(part: Any) -> None:
        for value in (*part.input, *part.output, *part.value_info):
            value.name = names.get(value.name, value.name)
        for node in part.node:
            node.input[:] = [names.get(name, name) for name in node.input]
            node.output[:] = [names.get(name, name) for name in node.output]
            for attribute in node.attribute:
                if attribute.HasField("g"):
                    visit(attribute.g)

    visit(graph)


def sample_for(port: Any, scale: float) -> Any:
    tensor = port.type.tensor_type
    is_image = len(tensor.shape.dim) >= 4
    shape = [
        size.dim_value or (96 if is_image and axis > 0 else 1)
        for axis, size in enumerate(tensor.shape.dim)
    ]
    values = np.random.default_rng(1).random(shape) * (scale if is_image else 1)
    return values.astype(onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))


def check_against(
    model: Any, original: Callable[[list[Any]], Sequence[Any]], by: str, slack: float = 0
) -> bytes:
    """The model's bytes, if it computes what `original` does. `slack` is added to the tolerance."""
    known = {schema.name for schema in onnx.defs.get_all_schemas()}
    for node in model.graph.node:
        if node.op_type not in known:
            raise Refusal(f"ONNX has no operator for {node.op_type}, in '{node.name}'")
    data: bytes = model.SerializeToString()
    session = onnxruntime.InferenceSession(data)
    # An image is of 0 to 1 or of 0 to 255. On the wrong one, rounding can grow without limit.
    errors = []
    for scale in (1, 255):
        given = {port.name: sample_for(port, scale) for port in model.graph.input}
        pairs = zip(session.run(None, given), original(list(given.values())), strict=True)
        errors.append(
            max(
                (np.abs(ours - np.asarray(theirs)).max() - slack) / max(1, np.abs(ours).max())
                for ours, theirs in pairs
            )
        )
        if errors[-1] <= 1e-3:
            return data
    raise Refusal(
        f"as ONNX its outputs differ from {by}'s by {min(errors):.2g}. A layer may be random, "
        "such as a Dropout that is called with training=True"
    )
