"""Runs one generator, and tells the program how that ended."""

from __future__ import annotations

import importlib
import signal
import traceback
from typing import Any

from .packages import require
from .program import InputError, program


def main(task: dict[str, Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # It ends when the program does.
    link = program()
    try:
        require("numpy", "a generator of the SBFT pipeline")
        ending = importlib.import_module(f".{task.pop('mode')}", __package__).run(task)
    except SystemExit as end:
        ending = {"error": f"it exited with {end.code}"}
    except (InputError, ImportError) as error:
        ending = {"error": str(error)}
    except Exception:
        ending = {"error": traceback.format_exc()}
    link.ask(**ending)
