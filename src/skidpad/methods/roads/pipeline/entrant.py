"""One repetition of a contest or a search."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from .budget import TimeBudget
from .executor import Executor
from .loading import load_generator
from .program import program
from .validation import TestValidator


def _place_of(file: Path) -> tuple[str, str]:
    """The folder above the file's package, and its name from there. Both go on the path."""
    root = file.parent
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    sys.path[:0] = [str(root), str(file.parent)]
    sys.path.append(str(root.parent))  # A package need not have an __init__.py.
    return str(root), ".".join(file.relative_to(root).with_suffix("").parts)


def run(task: dict[str, Any]) -> dict[str, Any]:
    module, _, class_name = task["address"].rpartition(":")
    folder = None
    if module.endswith(".py"):
        folder, module = _place_of(Path(module).resolve())
    generator = load_generator(module, class_name, folder, task["seed"])
    executor = Executor(
        lambda test: None,
        TimeBudget(task["seconds"], task["simulations"]),
        TestValidator(task["map_size"] if task["map_size"] % 1 else int(task["map_size"])),
        task["oob_tolerance"],
        program().scratch,
    )
    executor.run(generator)
    return {}
