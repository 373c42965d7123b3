"""Names the package that a generator lacks."""

from __future__ import annotations

import importlib
import shlex
import sys
from typing import Any

# Where pip's name differs from the module's.
_PIP_NAMES = {"cv2": "opencv-python", "PIL": "pillow", "sklearn": "scikit-learn", "yaml": "pyyaml"}


def require(module: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        top = module.partition(".")[0]
        package = _PIP_NAMES.get(top, top)
        install = f"{shlex.quote(sys.executable)} -m pip install {package}"
        message = f"{purpose} needs the package {package} ({error}). Install it with: {install}"
        raise ImportError(message) from error
