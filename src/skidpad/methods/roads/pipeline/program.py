"""The program that started this process. It is at the socket on standard input."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import select
import shutil
import socket
import sys
import tempfile
import threading
from functools import cache
from typing import Any, NoReturn


class InputError(ValueError):
    """The user's fault or the generator's, which needs no traceback."""


class Program:
    def __init__(self) -> None:
        self._socket = socket.socket(fileno=os.dup(0))
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._answers = self._socket.makefile("rb")
        self._turn = threading.Lock()
        self.scratch = tempfile.mkdtemp(prefix="skidpad-entrant-")
        self._forks_turn = os.open(f"{self.scratch}/.turn", os.O_CREAT | os.O_WRONLY)
        threading.Thread(target=self._leave_when_it_ends, daemon=True).start()

    def ask(self, **question: Any) -> Any:
        line = json.dumps(question, allow_nan=False).encode() + b"\n"
        with self._turn:
            fcntl.lockf(self._forks_turn, fcntl.LOCK_EX)
            try:
                self._socket.sendall(line)
                line = self._answers.readline()
            except OSError:
                self._leave()
            finally:
                fcntl.lockf(self._forks_turn, fcntl.LOCK_UN)
        if not line.endswith(b"\n"):
            self._leave()
        answer = json.loads(line)
        if isinstance(answer, dict) and "refusal" in answer:
            raise InputError(answer["refusal"])
        return answer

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


@cache
def program() -> Program:
    return Program()
