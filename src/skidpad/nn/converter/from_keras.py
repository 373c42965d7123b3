"""Loads a Keras 1, 2 or 3 model with the Keras that understands it, and traces it to ONNX."""

import importlib
import json
import shutil
import zipfile
from pathlib import Path
from typing import Any

import h5py
from keras_structure import arithmetic_layer, make_safe, operations
from onnx_graph import OPSET, check_against, rename
from refusal import Refusal

WEIGHTS_MEMBER = "model.weights.h5"


def text_of(stored: Any) -> str:
    return stored.decode() if isinstance(stored, bytes) else str(stored)


def check_self_contained(weights: h5py.File) -> None:
    def check(name: str, link: Any) -> None:
        item = weights[name] if isinstance(link, h5py.HardLink) else None
        if item is None or (isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)):
            raise Refusal(f"'{name}' is a link to data elsewhere, which Keras does not write")

    weights.visititems_links(check)


class SavedModel:
    """A copy of the weights in the working folder, under a name by which Keras knows their form."""

    def __init__(self, path: Path, structure: Path | None) -> None:
        self.weights = Path("legacy.h5")
        stored = version = None
        if h5py.is_hdf5(path):
            shutil.copyfile(path, self.weights)
        else:
            with zipfile.ZipFile(path) as archive, self.weights.open("wb") as copy:
                shutil.copyfileobj(archive.open(WEIGHTS_MEMBER), copy)
                stored = archive.read("config.json")
                version = json.loads(archive.read("metadata.json"))["keras_version"]
        with h5py.File(self.weights) as file:
            check_self_contained(file)
            self.is_whole_h5 = "model_config" in file.attrs and structure is None
            stored = stored or file.attrs.get("model_config")
            version = version or file.attrs.get("keras_version")
            backend = text_of(file.attrs.get("backend"))
            is_legacy = "layer_names" in file.attrs or "model_weights" in file
        if not is_legacy:
            self.weights = self.weights.rename(WEIGHTS_MEMBER)
        if structure:
            stored = structure.read_bytes()
        if stored is None:
            raise Refusal(
                "this file holds only weights. Put their structure, from model.to_json(), beside "
                f"it as {path.with_suffix('.json').name}, or give it to 'skidpad convert' with "
                "--structure"
            )
        try:
            self.structure = json.loads(stored)
            if isinstance(self.structure, str):  # After json.dump(model.to_json(), file).
                self.structure = json.loads(self.structure)
            self.structure["class_name"]
        except (ValueError, KeyError, TypeError) as error:
            where = structure or "its structure"
            raise Refusal(f"{where} is not the JSON of a Keras model: {error}") from error
        if "theano" in (backend, self.structure.get("backend")):
            raise Refusal("it was trained with Theano, whose convolutions TensorFlow does not have")
        unstated = "3" if '"batch_shape"' in json.dumps(self.structure) else "2"
        self.major = text_of(self.structure.get("keras_version") or version or unstated)[0]

    def load(self) -> Any:
        keras = importlib.import_module("keras" if self.major == "3" else "tf_keras")
        make_safe(self.structure, keras, is_keras_one=self.major == "1")
        own = operations(keras) | {"Arithmetic": arithmetic_layer(keras)}
        if self.is_whole_h5:
            with h5py.File(self.weights, "r+") as file:
                file.attrs["model_config"] = json.dumps(self.structure)
            return keras.models.load_model(self.weights, own, compile=False)
        model = keras.models.model_from_json(json.dumps(self.structure), own)
        model.load_weights(str(self.weights))
        return model


def from_keras(path: Path, structure: Path | None) -> bytes:
    model = SavedModel(path, structure).load()
    import tensorflow as tf
    import tf2onnx

    if not getattr(model, "inputs", None):
        raise Refusal("the model does not say what shape its input has")
    inputs = [tensor._keras_history[0].name for tensor in model.inputs]
    outputs = [tensor._keras_history[0].name for tensor in model.outputs]
    signature = [
        tf.TensorSpec(tensor.shape, tensor.dtype, f"input_{index}")
        for index, tensor in enumerate(model.inputs)
    ]
    nesting = getattr(model, "_inputs_struct", getattr(model, "_nested_inputs", None))

    def forward(*tensors: Any) -> list[Any]:
        given = tensors[0] if nesting is None else tf.nest.pack_sequence_as(nesting, tensors)
        return list(tf.nest.flatten(model(given, training=False)))

    traced = tf.function(forward, input_signature=signature, autograph=False)
    converted, _ = tf2onnx.convert.from_function(traced, signature, opset=OPSET)
    rename(converted.graph, inputs, outputs)
    return check_against(converted, lambda given: traced(*given), "Keras")
