"""Makes the pipeline's module names importable in this process, and loads a generator."""

from __future__ import annotations

import importlib
import os
import random
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from . import bbox, road_polygon, tests_generation, validation, visualization
from .packages import require
from .program import InputError

_PACKAGES = {
    "code_pipeline": (tests_generation, validation, visualization),
    "self_driving": (bbox, road_polygon),
}


def _install_names() -> None:
    for package_name, modules in _PACKAGES.items():
        package = sys.modules[package_name] = ModuleType(package_name)
        package.__path__ = []
        for module in modules:
            name = module.__name__.rpartition(".")[2]
            setattr(package, name, module)
            sys.modules[f"{package_name}.{name}"] = module


def _enter(folder: Path) -> None:
    """Entrants name their files and modules from the root of the pipeline, where it is run."""
    sys.path.append(str(folder))
    for root in (folder, folder.parent):
        if (root / "competition.py").is_file() and (root / "code_pipeline").is_dir():
            os.chdir(root)
            sys.path.append(str(root))


def load_generator(module_name: str, class_name: str, folder: str | None, seed: int | None) -> Any:
    """The generator's class. Its module is sought in the working folder, and then in `folder`."""
    if folder is not None and not Path(folder).exists():
        raise InputError(f"{folder}: no such folder")
    _install_names()
    sys.path.insert(0, str(Path.cwd()))
    if folder is not None:
        _enter(Path(folder).resolve())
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
        require(top, module_name)
        raise
    if seed is not None and "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)
    if not hasattr(module, class_name):
        raise InputError(f"{module_name} ({module.__file__}) has no class {class_name}")
    return getattr(module, class_name)
