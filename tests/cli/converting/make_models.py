"""Saves small models in each of Keras's and TFLite's forms, with what their own runtimes compute.

Run it with the Python of the converter's environment: make_models.py FOLDER [KERAS_FILE...].
For NAME, NAME.npz holds the inputs x0, x1... and the outputs y0, y1..., and for TFLite the `step`.
Given KERAS_FILEs, it saves only their .npz, from a Keras that loads them without our help.
"""

import gc
import os
import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
import tf_keras
from ai_edge_litert.interpreter import Interpreter, OpResolverType

RANDOM = np.random.default_rng(7)


def note(name, model, high=255):
    shapes = [(1, *tensor.shape[1:]) for tensor in model.inputs]
    given = [(RANDOM.random(shape) * high).astype(np.float32) for shape in shapes]
    outputs = tf.nest.flatten(model(given if len(given) > 1 else given[0]))
    arrays = {f"x{i}": x for i, x in enumerate(given)} | {f"y{i}": y for i, y in enumerate(outputs)}
    np.savez(f"{name}.npz", **arrays)


def scaled(x, top=255.0):
    half = top / 2
    x = (x - half) / half
    return -x * x**2 + 1


def two_inputs(k):
    layers = k.layers
    image, speed = k.Input((24, 32, 3), name="image"), k.Input((1,), name="speed")
    # Of a named function, Keras 3 saves only the name.
    x = layers.Lambda(scaled if k is tf_keras else lambda x: x / 127.5 - 1)(image)
    x = layers.BatchNormalization(moving_mean_initializer="random_normal")(layers.Conv2D(4, 3)(x))
    x = layers.Flatten()(layers.MaxPooling2D(4)(layers.Activation("hard_sigmoid")(x)))
    x = layers.Dropout(0.5)(layers.Concatenate()([x, speed / 300]))
    outputs = [layers.Dense(1, name="steering")(x), layers.Dense(2, name="pedals")(x)]
    return k.Model([image, speed], outputs)


def keras_files():
    for version, k in (("2", tf_keras), ("3", keras)):
        model = two_inputs(k)
        for suffix in (".h5", ".keras"):
            model.save(f"keras{version}{suffix}")
            note(f"keras{version}{suffix}", model)
        weights = "keras2-parts.h5" if k is tf_keras else "keras3-parts.weights.h5"
        model.save_weights(weights)
        Path(f"keras{version}-parts.json").write_text(model.to_json())
        note(weights, model)

    class Wobble(tf_keras.layers.Layer):
        pass

    for name, layer in {
        "calls": tf_keras.layers.Lambda(lambda x: os.mkdir("ran") or x, name="sly"),  # noqa: PTH102
        "custom": Wobble(name="mine"),
    }.items():
        model = tf_keras.Sequential([tf_keras.Input((8, 8, 3)), layer])
        model.save(f"{name}.h5")
    Path("ran").rmdir()


def tflite_files():
    layers = tf_keras.layers
    model = tf_keras.Sequential(
        [
            tf_keras.Input((24, 32, 3), batch_size=1),
            layers.Conv2D(8, 3, 2, activation="relu"),
            layers.DepthwiseConv2D(3, activation="relu6"),
            layers.Flatten(),
            layers.Dense(3),
        ]
    )
    samples = RANDOM.random((20, 1, 24, 32, 3), np.float32)
    for name in ("float.tflite", "int8.tflite"):
        function = tf.function(model).get_concrete_function(tf.TensorSpec((1, 24, 32, 3)))
        converter = tf.lite.TFLiteConverter.from_concrete_functions([function], model)
        if name == "int8.tflite":
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
            converter.representative_dataset = lambda: ([sample] for sample in samples)
            converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
            converter.inference_input_type = converter.inference_output_type = tf.int8
        Path(name).write_bytes(converter.convert())
        plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        runtime = Interpreter(name, experimental_op_resolver_type=plain)
        runtime.allocate_tensors()
        (given,), (result,) = runtime.get_input_details(), runtime.get_output_details()
        x = RANDOM.random((1, 24, 32, 3), np.float32)
        scale, zero = given["quantization"]
        levels = np.clip(np.rint(x / scale) + zero, -128, 127) if scale else x
        runtime.set_tensor(given["index"], levels.astype(given["dtype"]))
        runtime.invoke()
        step, zero = result["quantization"]
        y = (runtime.get_tensor(result["index"]).astype(np.float32) - zero) * (step or 1)
        np.savez(f"{name}.npz", x0=x, y0=y, step=step)


def note_given(path):
    if path.suffix == ".keras":
        model = keras.models.load_model(path, compile=False)
    elif path.name.endswith("-weights.h5"):
        structure = path.with_name(path.name.replace("weights.h5", "structure.json"))
        model = tf_keras.models.model_from_json(structure.read_text())
        model.load_weights(path)
    else:
        model = tf_keras.models.load_model(path, compile=False)
    note(path.name, model, high=1)


if __name__ == "__main__":
    gc.disable()
    os.chdir(sys.argv[1])
    tf_keras.utils.set_random_seed(1)
    keras.utils.set_random_seed(1)
    for name in sys.argv[2:]:
        note_given(Path(name))
    if not sys.argv[2:]:
        keras_files()
        tflite_files()
    gc.freeze()
