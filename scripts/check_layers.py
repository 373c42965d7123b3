"""Checks that each folder includes only those that CMakeLists.txt lists before it."""

import re
import sys
from pathlib import Path


def layer_order(root: Path) -> list[str]:
    listed = re.search(r"foreach\(layer ([^)]+)\)", (root / "CMakeLists.txt").read_text())
    if listed is None:
        raise SystemExit("CMakeLists.txt lists no layers")
    return [*listed[1].split(), "library"]


def faults(root: Path) -> list[str]:
    order = layer_order(root)
    source = root / "src" / "skidpad"

    def layer_of(path: str) -> str | None:
        return next((layer for layer in order if path.startswith(f"{layer}/")), None)

    found = []
    for path in sorted([*source.glob("*/**/*.cpp"), *source.glob("*/**/*.h")]):
        name = path.relative_to(source).as_posix()
        own = layer_of(name)
        if own is None:
            found.append(f"{name}: its folder is not among the layers of CMakeLists.txt")
            continue
        for header in re.findall(r'#include "([^"]+\.h)"', path.read_text()):
            # The public header is the library's.
            used = layer_of(header.removeprefix("skidpad/")) or "library"
            is_another_method = used != own and all(x.startswith("methods/") for x in (used, own))
            if order.index(used) > order.index(own) or is_another_method:
                found.append(f"{name}: {own} may not include {header}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or 0)
