"""Runs as `python -c`. The package's sources are the first line on standard input."""

from __future__ import annotations

import importlib
import json
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

PACKAGE = "skidpad_pipeline"


class Sources(MetaPathFinder, Loader):
    def __init__(self, files: dict[str, str]) -> None:
        self._texts = {f"{PACKAGE}.{name[:-3]}": text for name, text in files.items()}
        self._texts[PACKAGE] = files["__init__.py"]

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=name == PACKAGE) if name in self._texts else None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self._texts[module.__name__], module.__name__, "exec"), vars(module))


if __name__ == "__main__":
    del sys.path[0]  # The working folder's files must not stand in for the standard ones.
    order = json.loads(sys.stdin.buffer.readline())
    sys.meta_path.insert(0, Sources(order["sources"]))
    importlib.import_module(f"{PACKAGE}.main").main(order["task"])
