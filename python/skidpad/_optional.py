"""Imports the packages that only some features need."""

import importlib
import shlex
import sys
from typing import Any


def require(module: str, package: str, purpose: str) -> Any:
    """The module, or an ImportError with the command that installs its package."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"{purpose} needs the package {package} ({error}). Install it with: "
            f"{shlex.quote(sys.executable)} -m pip install {package}"
        ) from error
