"""Turns keyword arguments into a command's options, and lends it the Python objects among them."""

import json
import os
import re
import reprlib
import secrets
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from skidpad._adapters import (
    DriverAdapter,
    GeneratorAdapter,
    LotAdapter,
    SimulatorAdapter,
    points_of,
)
from skidpad._core import InputError
from skidpad._networks import adapter_for, plain
from skidpad._objects import Driver, Model

PREFIX = "python:"


def name_of(thing: Any) -> str:
    """Fit for a folder's name, and for a list with commas."""
    inner = thing.start if isinstance(thing, Driver) else thing
    inner = thing.network if isinstance(thing, Model) else inner
    name = getattr(thing, "name", None) or getattr(inner, "__name__", type(inner).__name__)
    return re.sub(r"[^\w.-]+", "-", str(name)).strip("-.") or "unnamed"


def version_of(thing: Any) -> str:
    """Without one, an object may have changed since the last call, and must not resume its run."""
    return str(getattr(thing, "version", None) or f"unversioned-{secrets.token_hex(8)}")


class Loans(ExitStack):
    """`parks` says that the subject is a parking policy, and not a driver or a classifier."""

    def __init__(self, options: Mapping[str, Any], *, parks: bool = False) -> None:
        super().__init__()
        self._parks = parks
        self._given = {key: value for key, value in options.items() if value is not None}
        self._lent: dict[str, object] = {}
        self.adapters: list[tuple[str, str, object]] = []

    def options(self) -> str:
        options = dict(self._given)
        for key in options.keys() & {"engine", "shard"}:
            raise InputError(f"{key}: only the command line can share a study out")
        if "simulator" in options:
            self._lend_simulator(options.pop("simulator"))
            if options.setdefault("threads", 1) != 1:
                raise InputError("threads: a simulator is one object, so it must be 1")
        for key in options.keys() & {"driver", "agent", "model"}:
            options[key] = self._listed(options[key], self._subject)
        if self._lent:
            options.setdefault("threads", 1)  # Not every model can be called from two threads.
            if "card" in options:
                raise InputError("card: give it to the Model, as Model(network, card)")
        for key in options.keys() & {"generator", "generators"}:
            options[key] = self._listed(options[key], self._generator)
        if any(kind == "generator" for kind, _, _ in self.adapters):
            # A generator has no fingerprint, so only `out` can say that it is the same as before.
            options.setdefault("out", f"skidpad-runs/python-{secrets.token_hex(4)}")
        for key in options.keys() & {"roads", "history"}:
            options[key] = self._road_file(options[key], key)
        return json.dumps(options, default=plain)

    @staticmethod
    def _listed(value: Any, lend: Any) -> str:
        items = value if isinstance(value, list | tuple) else [value]
        return ",".join(
            os.fspath(one) if isinstance(one, str | os.PathLike) else lend(one) for one in items
        )

    def _claim_name(self, thing: object) -> str:
        name = PREFIX + name_of(thing)
        if self._lent.setdefault(name, thing) is not thing:
            raise InputError(f"two objects are both called {name}. Give each a name of its own")
        return name

    def _subject(self, subject: object) -> str:
        name = self._claim_name(subject)
        if isinstance(subject, Driver) and not self._parks:
            self.adapters.append(
                ("driver", name, DriverAdapter(subject, name, version_of(subject)))
            )
        elif isinstance(subject, Model):
            adapter = adapter_for(subject, name, version_of(subject), parks=self._parks)
            self.enter_context(adapter.under_test())
            self.adapters.append(("network", name, adapter))
        else:
            kinds = "skidpad.Model" if self._parks else "skidpad.Model or skidpad.Driver"
            raise InputError(f"{reprlib.repr(subject)} must be a name, a path or a {kinds}")
        return name

    def _generator(self, generator: Any) -> str:
        if not callable(generator):
            raise InputError(f"{reprlib.repr(generator)} must be a name or a generator function")
        name = self._claim_name(generator)
        self.adapters.append(("generator", name, GeneratorAdapter(generator, name)))
        return name

    def _lend_simulator(self, simulator: Any) -> None:
        drives = hasattr(simulator, "state")
        if drives == self._parks or not (
            hasattr(simulator, "reset") and hasattr(simulator, "step")
        ):
            kind = "LotSimulator" if self._parks else "Simulator"
            raise InputError(f"simulator = {reprlib.repr(simulator)}: must be a skidpad.{kind}")
        name = f"{name_of(simulator)} {version_of(simulator)}"
        if drives:
            self.adapters.append(("simulator", name, SimulatorAdapter(simulator)))
        else:
            self.adapters.append(("lot", name, LotAdapter(simulator)))

    def _road_file(self, roads: Any, key: str) -> object:
        if isinstance(roads, str | os.PathLike):
            return roads
        path = Path(self.enter_context(tempfile.TemporaryDirectory())) / f"{key}.jsonl"
        with path.open("w") as file:
            for index, road in enumerate(roads):
                if not isinstance(road, Mapping):
                    road = {"road_points": points_of(road, f"{key}[{index}]")}
                print(json.dumps({"id": index, **road}, default=plain), file=file)
        return path
