"""Explains a second libtorch, which would otherwise show as a missing symbol or a crash."""

import importlib.util
import sys
import warnings
from pathlib import Path


def _second_libtorch() -> Path | None:
    """A wheel holds its own copy. Conda's pytorch holds a link to the environment's."""
    try:
        spec = importlib.util.find_spec("torch")
    except ValueError:  # A stand-in for torch, as documentation builders make.
        return None
    if spec is None or spec.origin is None:
        return None
    library = Path(spec.origin).parent / "lib" / "libtorch_cpu.so"
    return library if library.is_file() and not library.is_symlink() else None


if _library := _second_libtorch():
    _problem = (
        f"the torch in {_library.parents[1]} is a pip wheel, and has a libtorch of its own. "
        "skidpad uses the environment's, and one process cannot hold both. Replace the wheel: "
        f"'{sys.executable} -m pip uninstall torch', then 'micromamba install -c conda-forge "
        "pytorch'. Or export the model to ONNX from another process"
    )
    if "torch" in sys.modules:
        raise ImportError(_problem)
    warnings.warn(f"do not import torch in this process: {_problem}", stacklevel=2)
