"""Stand between a Model and bindings/network.cpp."""

import inspect
import json
import os
import reprlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skidpad._core import InputError
from skidpad._objects import Model

Floats = NDArray[np.float32]
Shape = list[int]


def plain(value: Any) -> Any:
    """Lets JSON hold paths and NumPy's values."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise InputError(f"{reprlib.repr(value)} cannot be the value of a setting")


def _input_names(function: Any) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # Compiled functions have none.
        return ["input"]
    required = [
        one.name
        for one in parameters
        if one.default is one.empty and one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)
    ]
    return required or ["input"]


def _named_outputs(result: Any) -> dict[str, Any]:
    """Named as TorchScript's are. A list of plain numbers is one output."""
    if isinstance(result, Mapping):
        return {str(name): value for name, value in result.items()}
    several = isinstance(result, tuple | list) and not all(map(np.isscalar, result))
    return {f"output{i}": value for i, value in enumerate(result if several else [result])}


class FunctionAdapter:
    """For a function of NumPy arrays, which gives no gradients."""

    def __init__(self, model: Model, name: str, version: str, *, parks: bool) -> None:
        self._network: Any = model.network
        self._name = name
        self._sizes: list[int] = []
        self.version = version
        names = _input_names(getattr(model.network, "forward", model.network))
        self.inputs = [(one, [1, 6 if names[1:] else 12] if parks else []) for one in names]
        if model.card is None and not parks:
            raise InputError(f"{name}: the model needs a card, as a dict or a TOML file")
        self.card_file = os.fspath(model.card) if isinstance(model.card, str | os.PathLike) else ""
        self.card_json = json.dumps(model.card or {}, default=plain)

    @contextmanager
    def under_test(self) -> Iterator[None]:
        yield

    def new_inputs(self, shapes: list[Shape]) -> list[Floats]:
        return [np.zeros(shape, np.float32) for shape in shapes]

    def find_outputs(self, shapes: list[Shape]) -> list[tuple[str, Shape]]:
        outputs = self._outputs(self.new_inputs(shapes))
        self._sizes = [output.size for output in outputs.values()]
        return [(name, list(output.shape)) for name, output in outputs.items()]

    def run(self, inputs: list[Floats]) -> list[Floats]:
        outputs = list(self._outputs(inputs).values())
        if (sizes := [output.size for output in outputs]) != self._sizes:
            raise InputError(f"{self._name}: its outputs had {self._sizes} values, and now {sizes}")
        return outputs

    def gradient(
        self, inputs: list[Floats], of_input: int, of_output: int, weights: Floats
    ) -> Floats | None:
        return None

    def _forward(self, inputs: list[Floats]) -> dict[str, Any]:
        views = [array.view() for array in inputs]
        for view in views:
            view.flags.writeable = False  # Billboards rewrite only the pixels that change.
        return _named_outputs(self._network(*views))

    def _outputs(self, inputs: list[Floats]) -> dict[str, Floats]:
        outputs = {}
        for name, value in self._forward(inputs).items():
            array = np.asarray(value)
            if array.dtype.kind not in "fiub":
                raise InputError(f"{self._name} returned {reprlib.repr(value)}, and not numbers")
            outputs[name] = np.ascontiguousarray(array, np.float32)
        return outputs


class TorchAdapter(FunctionAdapter):
    """For a PyTorch module, on whatever device it is."""

    @contextmanager
    def under_test(self) -> Iterator[None]:
        modes = [(module, module.training) for module in self._network.modules()]
        self._network.eval()
        try:
            yield
        finally:
            for module, training in modes:
                module.training = training

    def gradient(
        self, inputs: list[Floats], of_input: int, of_output: int, weights: Floats
    ) -> Floats | None:
        torch = sys.modules["torch"]
        tensors = self._tensors(inputs)
        source = tensors[of_input].requires_grad_()
        with torch.enable_grad():
            # The copy lets the module work on its input in place.
            tensors[of_input] = source.clone()
            output = list(self._tensor_outputs(tensors).values())[of_output]
        if not output.requires_grad:
            return None
        slope = torch.as_tensor(weights).to(output).reshape(output.shape)
        (gradient,) = torch.autograd.grad(output, source, slope, allow_unused=True)
        return None if gradient is None else np.ascontiguousarray(gradient.float().cpu().numpy())

    def _tensors(self, inputs: list[Floats]) -> list[Any]:
        weight = next((one for one in self._network.parameters() if one.is_floating_point()), None)
        like = {} if weight is None else {"dtype": weight.dtype, "device": weight.device}
        return [sys.modules["torch"].tensor(array, **like) for array in inputs]

    def _tensor_outputs(self, tensors: list[Any]) -> dict[str, Any]:
        outputs = _named_outputs(self._network(*tensors)).items()
        return {name: value for name, value in outputs if sys.modules["torch"].is_tensor(value)}

    def _forward(self, inputs: list[Floats]) -> dict[str, Any]:
        with sys.modules["torch"].no_grad():
            outputs = self._tensor_outputs(self._tensors(inputs))
        return {name: value.detach().float().cpu().numpy() for name, value in outputs.items()}


def adapter_for(model: Model, name: str, version: str, *, parks: bool) -> FunctionAdapter:
    torch = sys.modules.get("torch")
    is_module = torch is not None and isinstance(model.network, torch.nn.Module)
    return (TorchAdapter if is_module else FunctionAdapter)(model, name, version, parks=parks)
