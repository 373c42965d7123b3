"""Converts a TFLite file. Quantised inputs and outputs become the floats that they stand for."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import tf2onnx
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from onnx_graph import OPSET, check_against, rename

# Integer kernels round otherwise than ONNX's, and each layer can pass a step on.
STEPS_OF_SLACK = 8


def as_floats(graph: Any, port: Any, detail: dict[str, Any], is_input: bool) -> None:
    scale, zero = detail["quantization"]
    if scale == 0:
        return
    inner, outer = port.name, f"{port.name}_real"
    constants = {
        f"{outer}_scale": np.array(scale, np.float32),
        f"{outer}_zero": np.array(zero, detail["dtype"]),
    }
    graph.initializer.extend(onnx.numpy_helper.from_array(v, k) for k, v in constants.items())
    if is_input:
        graph.node.insert(0, onnx.helper.make_node("QuantizeLinear", [outer, *constants], [inner]))
    else:
        graph.node.append(onnx.helper.make_node("DequantizeLinear", [inner, *constants], [outer]))
    port.name = outer
    port.type.tensor_type.elem_type = onnx.TensorProto.FLOAT


def from_tflite(path: Path) -> bytes:
    plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    original = Interpreter(str(path), experimental_op_resolver_type=plain)
    original.allocate_tensors()
    inputs, outputs = original.get_input_details(), original.get_output_details()
    model, _ = tf2onnx.convert.from_tflite(str(path), opset=OPSET)
    for ports, details in ((model.graph.input, inputs), (model.graph.output, outputs)):
        for port, detail in zip(ports, details, strict=True):
            as_floats(model.graph, port, detail, is_input=details is inputs)

    names = {}
    for signature in list(original.get_signature_list())[:1]:
        runner = original.get_signature_runner(signature)
        named = [*runner.get_input_details().items(), *runner.get_output_details().items()]
        names = {detail["index"]: name for name, detail in named}
        del runner  # LiteRT does not run while another object holds its tensors.
    rename(
        model.graph,
        *([names.get(port["index"], port["name"]) for port in side] for side in (inputs, outputs)),
    )

    def run(given: list[Any]) -> list[Any]:
        for detail, values in zip(inputs, given, strict=True):
            original.resize_tensor_input(detail["index"], values.shape)
        original.allocate_tensors()
        for detail, values in zip(inputs, given, strict=True):
            scale, zero = detail["quantization"]
            if scale != 0:
                limits = np.iinfo(detail["dtype"])
                values = np.clip(np.rint(values / scale) + zero, limits.min, limits.max)
            original.set_tensor(detail["index"], values.astype(detail["dtype"]))
        original.invoke()
        return [
            (original.get_tensor(detail["index"]).astype(np.float32) - detail["quantization"][1])
            * (detail["quantization"][0] or 1)
            for detail in outputs
        ]

    # A model with float outputs may still be quantised inside.
    tensors = original.get_tensor_details()
    steps = [tensor["quantization"][0] for tensor in tensors if tensor["quantization"][0] != 0]
    last_steps = [detail["quantization"][0] for detail in outputs]
    step = max(last_steps) or max(steps[-len(outputs) :], default=0)
    has_integers = any(tensor["dtype"] in (np.int8, np.uint8) for tensor in tensors)
    slack = max(STEPS_OF_SLACK * step, 0.05 if has_integers else 0)
    return check_against(model, run, "LiteRT", slack)
