"""Makes the pipeline's module names importable in this process, and loads a generator."""

import importlib
import random
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from skidpad._core import InputError
from skidpad._optional import require
from skidpad._sbft import bbox, road_polygon, tests_generation, validation, visualization

_PACKAGES = {
    "code_pipeline": (tests_generation, validation, visualization),
    "self_driving": (bbox, road_polygon),
}
# Where pip's name differs from the module's.
_PIP_NAMES = {"cv2": "opencv-python", "PIL": "pillow", "sklearn": "scikit-learn", "yaml": "pyyaml"}


def _install_names() -> None:
    for package_name, modules in _PACKAGES.items():
        package = sys.modules[package_name] = ModuleType(package_name)
        package.__path__ = []
        for module in modules:
            name = module.__name__.rpartition(".")[2]
            setattr(package, name, module)
            sys.modules[f"{package_name}.{name}"] = module


def load_generator(module_name: str, class_name: str, folder: str | None, seed: int | None) -> Any:
    """The generator's class. Its module is sought in the working folder, and then in `folder`."""
    if folder is not None and not Path(folder).exists():
        raise InputError(f"{folder}: no such folder")
    _install_names()
    sys.path.insert(0, str(Path.cwd()))
    if folder is not None:
        sys.path.append(str(Path(folder).resolve()))
    if seed is not None:
        random.seed(seed)
        np.random.seed(seed % 2**32)
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        missing = error.name or ""
        top = missing.partition(".")[0]
        if f"{module_name}.".startswith(f"{missing}."):
            raise InputError(f"no module {module_name} in {folder or Path.cwd()}") from None
        if top in _PACKAGES:
            raise InputError(f"{module_name} imports {missing}, which is not provided") from None
        require(top, _PIP_NAMES.get(top, top), module_name)
        raise
    if not hasattr(module, class_name):
        raise InputError(f"{module_name} ({module.__file__}) has no class {class_name}")
    return getattr(module, class_name)
