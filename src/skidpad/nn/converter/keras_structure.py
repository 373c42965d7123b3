"""Makes a model's saved structure safe to load: it may name Keras's own layers and nothing else."""

import json
import re
from typing import Any

from keras_one import respell
from lambdas import evaluate, read_lambda
from refusal import Refusal

MODELS = {"Functional", "Model", "Sequential"}
VALUES = {"TensorShape"} | {
    f"__{kind}__" for kind in ("ellipsis", "keras_tensor", "numpy", "slice", "tensor", "tuple")
}
# Keras's own, but they load programs or read other files.
UNSAFE = re.compile(r"TFSMLayer|TorchModuleWrapper|(Jax|Flax)Layer|.*Lookup|TextVectorization")
TENSORFLOW_CALLS = re.compile(
    r"(compat\.v1\.)?((__operators__|math|nn|linalg|image)\.\w+|cast|clip_by_value|concat"
    r"|expand_dims|identity|pad|reshape|shape|split|squeeze|stack|tile|transpose|unstack)"
)
TENSORFLOW_OPERATORS = re.compile(
    r"Add(V2)?|Sub|Mul|RealDiv|Neg|Atan|Tanh|Relu6?|Cast|Mean|ConcatV2|Pad|Reshape|StridedSlice"
    r"|ExpandDims|Squeeze|Transpose|Resize\w+"
)
TRAINING_ONLY = ("_initializer", "_regularizer", "_constraint", "compile_config")


def arithmetic_layer(keras: Any) -> type:
    """What stands in for a Lambda."""

    class Arithmetic(keras.layers.Layer):  # type: ignore[misc]
        def __init__(self, expression: str, **common: Any) -> None:
            super().__init__(**common)
            self.expression = expression

        def call(self, x: Any) -> Any:
            return evaluate(json.loads(self.expression), x)

        def compute_output_shape(self, input_shape: Any) -> Any:
            return input_shape

    return Arithmetic


def operations(keras: Any) -> dict[str, type]:
    """What `x / 2` and the like become in Keras 3. An .h5 file names them without their module."""
    ops = getattr(keras.src, "ops", None)
    parts = (ops.numpy, ops.nn, ops.core, ops.image) if hasattr(keras, "ops") and ops else ()
    return {
        name: kind
        for part in parts
        for name, kind in vars(part).items()
        if isinstance(kind, type) and issubclass(kind, keras.Operation)
        if not hasattr(keras.layers, name)
    }


def is_keras_own(item: dict[str, Any], keras: Any) -> bool:
    kind, config, module = item["class_name"], item.get("config"), item.get("module") or "keras"
    if kind == "function":
        return module == "builtins" and hasattr(keras.activations, str(config))
    if not re.fullmatch(r"(tf_)?keras(\.\w+)*", module) or UNSAFE.fullmatch(kind):
        return False
    if kind in ("TFOpLambda", "SlicingOpLambda"):
        return bool(TENSORFLOW_CALLS.fullmatch(item["config"]["function"]))
    if kind == "TensorFlowOpLayer":
        return bool(TENSORFLOW_OPERATORS.fullmatch(item["config"]["node_def"]["op"]))
    is_operation = module.startswith("keras.src.ops.") and kind[0].isupper()
    is_named = hasattr(keras.layers, kind) or kind in operations(keras)
    return kind in MODELS | VALUES or is_operation or is_named


def make_safe(item: Any, keras: Any, is_keras_one: bool, layer: str = "") -> None:
    """In place. `layer` names the one that `item` lies in."""
    if isinstance(item, list):
        for part in item:
            make_safe(part, keras, is_keras_one, layer)
    if not isinstance(item, dict):
        return
    for key in [key for key in item if key.endswith(TRAINING_ONLY)]:
        del item[key]
    if isinstance(item.get("dtype"), dict):
        item["dtype"] = "float32"  # A policy for mixed precision.
    if "class_name" in item:
        config = item.get("config")
        layer = config.get("name", layer) if isinstance(config, dict) else layer
        if item["class_name"] == "Lambda":
            kept = ("name", "batch_input_shape")
            expression = json.dumps(read_lambda(item["config"]))
            item["config"] = {key: item["config"][key] for key in kept if key in item["config"]}
            item["config"]["expression"] = expression
            item.update(class_name="Arithmetic", module=None, registered_name="Arithmetic")
        else:
            if is_keras_one and item["class_name"] not in MODELS:
                respell(item)
            if not is_keras_own(item, keras):
                what = config.get("function") if isinstance(config, dict) else config
                raise Refusal(
                    f"layer '{layer}' needs {what or item['class_name']}, which is not among "
                    "Keras's own layers, and no code from a file is run. Export the model as ONNX "
                    "where it was trained"
                )
    if item.get("stateful"):
        raise Refusal(
            f"layer '{layer}' is stateful, and ONNX would forget its state between frames. Make "
            "the state an input and an output, which a card's [[state]] carries"
        )
    for part in item.values():
        make_safe(part, keras, is_keras_one, layer)
