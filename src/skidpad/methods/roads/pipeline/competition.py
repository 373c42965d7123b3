"""`skidpad sbft`: runs one generator, and writes the competition's result files."""

from __future__ import annotations

import csv
import io
import logging
import time
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from .budget import TimeBudget
from .executor import Executor, Stats
from .loading import load_generator
from .program import InputError, program
from .tests_generation import RoadTestFactory
from .validation import TestValidator
from .visualization import RoadTestVisualizer, pyplot

_LONG_BUDGET_S = 60

_log = logging.getLogger("skidpad.sbft")


def _start_logging(settings: Mapping[str, Any]) -> None:
    handlers: list[logging.Handler] = [logging.StreamHandler()]
    if settings["log_to"] is not None:
        try:
            handlers.append(logging.FileHandler(settings["log_to"], encoding="utf-8"))
        except OSError as error:
            raise InputError(f"--log-to = {settings['log_to']}: {error.strerror}") from None
    level = logging.DEBUG if settings["debug"] else logging.INFO
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(message)s", level=level, handlers=handlers
    )


def _new_folder(results: Path, settings: Mapping[str, Any]) -> Path:
    results.mkdir(exist_ok=True)
    while True:
        name = f"{settings['module_name']}_{settings['class_name']}_{int(time.time() * 100)}.0"
        try:
            (folder := results / name).mkdir()
        except FileExistsError:  # Another job of the same array took this moment.
            continue
        return folder


def _write(path: Path, text: str) -> None:
    unfinished = path.with_name(f".{path.name}.part")
    unfinished.write_text(text, encoding="utf-8")
    unfinished.replace(path)


def _table(row: Mapping[str, object]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([row.keys(), row.values()])
    return text.getvalue()


def _statistics(executor: Executor, seconds: float) -> dict[str, float]:
    # A generator may have put an object of its own in their place.
    counts = {field.name: getattr(executor.stats, field.name) for field in fields(Stats)[:6]}
    return counts | {
        "real_time_generation": seconds - executor.real_seconds,
        "real_time_execution": executor.real_seconds,
        "simulated_time_execution": executor.simulated_seconds,
    }


def run(settings: dict[str, Any]) -> dict[str, Any]:
    _start_logging(settings)
    if settings["visualize_tests"]:
        pyplot()
    results = Path("results").resolve()
    names = (settings["module_name"], settings["class_name"])
    generator = load_generator(*names, settings["module_path"], settings["seed"])
    folder = _new_folder(results, settings)
    if (settings["time_budget"] or 0) > _LONG_BUDGET_S:
        _log.warning("Drives take milliseconds here, and each writes a file. See --simulations")

    def keep(test: RoadTestFactory.RoadTest) -> None:
        program().ask(count_last=True)
        _write(folder / f"test.{test.id:04}.json", test.to_json())

    executor = Executor(
        keep,
        TimeBudget(settings["time_budget"], settings["simulations"]),
        TestValidator(settings["map_size"]),
        settings["oob_tolerance"],
        str(folder),
        RoadTestVisualizer(settings["map_size"]) if settings["visualize_tests"] else None,
    )
    start = time.monotonic()
    try:
        executor.run(generator)
    except Exception:
        _log.exception("The generator raised an exception")
        return {"error": "the generator raised an exception"}
    statistics = _statistics(executor, time.monotonic() - start)
    _write(folder / "generation_stats.csv", _table(statistics))
    _write(folder / "oob_stats.csv", program().ask(oob_stats=True))
    _write(folder / "experiment_description.csv", _table(settings))
    return {"result": statistics | {"results": str(folder)}}
