"""Reads run folders, and drives a road to look at it closely."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skidpad import _core
from skidpad._adapters import points_of
from skidpad._commands import AnyDriver, Option
from skidpad._loans import Loans
from skidpad._objects import FilePath, Outcome, Simulator, State

COLUMNS = (
    "time_s",
    *State._fields,
    "along_m",
    "left_m",
    "oob_share",
    "margin_m",
    "asked_steer_rad",
    "pedal",
)


class Run:
    """A run folder, finished or not. Iterating gives the entries of its journal, in order."""

    def __init__(self, folder: FilePath) -> None:
        self.folder = Path(folder)
        self.manifest: dict[str, Any] = json.loads(_core.read_manifest(os.fspath(folder)))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        journal = _core.Journal(os.fspath(self.folder))
        while line := journal.next():
            yield json.loads(line) | {"subject": self.manifest["subject"]}

    @property
    def failures(self) -> list[Path]:
        """The files of the failing cases."""
        return sorted(self.folder.glob("cases/[0-9]*.json"), key=lambda path: path.name.zfill(32))


@dataclass(frozen=True)
class Trace:
    outcome: Outcome
    nodes: NDArray[np.float64]  # The road's centre line.
    samples: NDArray[np.void]  # A record for each step, such as samples["speed_mps"].
    frames: NDArray[np.uint8]  # One for each sample, if they were asked for.


def trace(
    road: FilePath | Mapping[str, Any] | ArrayLike,
    driver: AnyDriver | None = None,
    *,
    simulator: Simulator | None = None,
    frames: bool = False,
    **options: Option,
) -> Trace:
    """Drives a road case's file, an entry of a Run, or points, and keeps every step."""
    given: dict[str, Any] = {"driver": driver, "simulator": simulator, "frames": frames, **options}
    if isinstance(road, str | os.PathLike):
        given["stored"] = json.loads(_core.read_case(os.fspath(road)))
    elif not isinstance(road, Mapping):
        given["road_points"] = points_of(road, "the road")
    elif "case" in road and "subject" in road:
        given["stored"] = road
    else:
        raise _core.InputError("a dict to trace must be an entry of a skidpad.Run")
    with Loans(given) as loans:
        outcome, nodes, rows, film = _core.trace(loans.options(), loans.adapters)
    samples = rows.reshape(-1).view([(name, np.float64) for name in COLUMNS])
    return Trace(json.loads(outcome), nodes, samples, film)
