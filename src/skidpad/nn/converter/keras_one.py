"""Respells a layer of Keras 1 as Keras 2 reads it."""

from typing import Any

from refusal import Refusal

CLASSES = {
    "AtrousConvolution1D": "Conv1D",
    "AtrousConvolution2D": "Conv2D",
    "Convolution1D": "Conv1D",
    "Convolution2D": "Conv2D",
    "Convolution3D": "Conv3D",
    "SeparableConvolution2D": "SeparableConv2D",
}
MERGES = {
    "concat": "Concatenate",
    "sum": "Add",
    "mul": "Multiply",
    "ave": "Average",
    "max": "Maximum",
}
KEYS = {
    "atrous_rate": "dilation_rate",
    "bias": "use_bias",
    "border_mode": "padding",
    "filter_length": "kernel_size",
    "inner_activation": "recurrent_activation",
    "input_dtype": "dtype",
    "nb_filter": "filters",
    "output_dim": "units",
    "p": "rate",
    "pool_length": "pool_size",
    "sigma": "stddev",
    "stride": "strides",
    "subsample": "strides",
    "subsample_length": "strides",
}
KERNEL_SIDES = ("nb_row", "nb_col", "kernel_dim1", "kernel_dim2", "kernel_dim3")
# These shape training, or repeat what the layer before says.
UNUSED = (
    "consume_less dim_ordering dropout_U dropout_W forget_bias_init init inner_init input_dim "
    "input_length mode beta_init gamma_init"
)


def respell(layer: dict[str, Any]) -> None:
    kind, config = layer["class_name"], layer["config"]
    name = config.get("name")
    if config.get("dim_ordering") == "th":
        raise Refusal(
            f"layer '{name}' has Theano's order of axes, and a Keras 1 file does not say whether "
            "its kernels are flipped. Save the model again with Keras 2"
        )
    if kind == "BatchNormalization" and config.get("mode", 0) != 0:
        raise Refusal(f"layer '{name}' normalises in mode {config['mode']}, which Keras 2 dropped")
    if kind == "Merge":
        if str(config["mode"]) not in MERGES or "layers" in config:
            raise Refusal(f"the Merge layer '{name}' is of a kind that Keras 2 dropped")
        layer["class_name"] = MERGES[config["mode"]]
        axis = {"axis": config["concat_axis"]} if config["mode"] == "concat" else {}
        layer["config"] = {"name": name} | axis
        return
    if sides := [config.pop(side) for side in KERNEL_SIDES if side in config]:
        config["kernel_size"] = sides
    layer["class_name"] = CLASSES.get(kind, kind)
    layer["config"] = {
        KEYS.get(key, key): value for key, value in config.items() if key not in UNUSED.split()
    }
