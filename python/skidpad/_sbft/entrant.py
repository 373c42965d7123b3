"""Runs a generator for methods/roads/sbft_entrant.cpp, which is at the socket on standard input."""

import contextlib
import json
import os
import select
import shutil
import signal
import socket
import sys
import tempfile
import threading
import traceback
from pathlib import Path
from typing import Any, NoReturn

from skidpad._core import InputError
from skidpad._sbft.budget import TimeBudget
from skidpad._sbft.executor import OUT_OF_TIME, Executor
from skidpad._sbft.loading import load_generator
from skidpad._sbft.validation import TestValidator


class _Contest:
    def __init__(self) -> None:
        self._socket = socket.socket(fileno=os.dup(0))
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._answers = self._socket.makefile("rb")
        self._turn = threading.Lock()
        self.scratch = tempfile.mkdtemp(prefix="skidpad-entrant-")
        threading.Thread(target=self._leave_when_it_ends, daemon=True).start()

    def ask(self, message: dict[str, Any]) -> Any:
        with self._turn, contextlib.suppress(OSError):
            self._socket.sendall(json.dumps(message).encode() + b"\n")
            if (answer := self._answers.readline()).endswith(b"\n"):
                return json.loads(answer)
        self._leave()

    def _leave_when_it_ends(self) -> None:
        watch = select.poll()
        watch.register(self._socket, select.POLLHUP)
        watch.poll()
        self._leave()

    def _leave(self) -> NoReturn:
        """At once, because a generator may catch anything that is raised."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()
        os._exit(0)


def _place_of(file: Path) -> tuple[str, str]:
    """The folder above the file's package, and its name from there. Both go on the path."""
    root = file.parent
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    sys.path[:0] = [str(root), str(file.parent)]
    sys.path.append(str(root.parent))  # A package need not have an __init__.py.
    return str(root), ".".join(file.relative_to(root).with_suffix("").parts)


def _generate(task: dict[str, Any], contest: _Contest) -> None:
    module, _, class_name = task["address"].rpartition(":")
    folder = None
    if module.endswith(".py"):
        folder, module = _place_of(Path(module).resolve())
    generator = load_generator(module, class_name, folder, task["seed"])
    map_size = task["map_size"] if task["map_size"] % 1 else int(task["map_size"])
    executor = Executor(
        lambda points: contest.ask({"road_points": points}),
        lambda test: None,
        TimeBudget(task["seconds"], task["simulations"]),
        TestValidator(map_size),
        task["oob_tolerance"],
        contest.scratch,
    )
    generator(executor=executor, map_size=map_size).start()


def main(argument: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # It ends when the contest does.
    contest = _Contest()
    ending = {}
    try:
        _generate(json.loads(argument), contest)
    except SystemExit as end:
        if end.code not in (OUT_OF_TIME, 0, None):
            ending = {"error": f"it exited with {end.code}"}
    except (InputError, ImportError) as error:
        ending = {"error": str(error)}
    except Exception:
        ending = {"error": traceback.format_exc()}
    contest.ask(ending)
