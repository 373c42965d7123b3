"""`skidpad sbft`: runs one generator, and writes the competition's result files."""

import csv
import io
import json
import logging
import sys
import time
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import fields
from pathlib import Path
from typing import Any

from skidpad import _core
from skidpad._program import BAD_INPUT, exit_code_of
from skidpad._sbft.budget import TimeBudget
from skidpad._sbft.executor import OUT_OF_TIME, Executor, Stats
from skidpad._sbft.loading import load_generator
from skidpad._sbft.tests_generation import RoadTestFactory
from skidpad._sbft.validation import TestValidator
from skidpad._sbft.visualization import RoadTestVisualizer, pyplot

_LONG_BUDGET_S = 60

_log = logging.getLogger("skidpad.sbft")


def _start_logging(settings: Mapping[str, Any]) -> None:
    handlers: list[logging.Handler] = [logging.StreamHandler()]
    if settings["log_to"] is not None:
        try:
            handlers.append(logging.FileHandler(settings["log_to"], encoding="utf-8"))
        except OSError as error:
            raise _core.InputError(f"--log-to = {settings['log_to']}: {error.strerror}") from None
    level = logging.DEBUG if settings["debug"] else logging.INFO
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(message)s", level=level, handlers=handlers
    )


def _track(settings: Mapping[str, Any]) -> _core.SbftTrack:
    driver = settings["dave2_model"] if settings["executor"] == "dave2" else "planner"
    if driver is None:
        raise _core.InputError("--executor dave2 needs --dave2-model: a model's file, or pilotnet")
    domain = {key: settings[key] for key in ("map_size", "oob_tolerance", "speed_limit")}
    domain |= {"rules": "sbft", "dusk": 0}
    return _core.SbftTrack(driver, json.dumps(domain), settings["seed"] or 1)


def _new_folder(settings: Mapping[str, Any]) -> Path:
    Path("results").mkdir(exist_ok=True)
    while True:
        name = f"{settings['module_name']}_{settings['class_name']}_{int(time.time() * 100)}.0"
        try:
            (folder := Path("results", name).resolve()).mkdir()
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


def _generates(generator: Any, executor: Executor, map_size: int) -> bool:
    try:
        generator(executor=executor, map_size=map_size).start()
    except SystemExit as end:
        if end.code not in (OUT_OF_TIME, 0, None):
            raise
    except Exception:
        _log.exception("The generator raised an exception")
        return False
    return True


def _compete(settings: dict[str, Any]) -> int:
    as_json = settings.pop("json")
    _start_logging(settings)
    track = _track(settings)
    if settings["visualize_tests"]:
        pyplot()
    results = sys.stdout
    with redirect_stdout(sys.stderr if as_json else results):
        names = (settings["module_name"], settings["class_name"])
        generator = load_generator(*names, settings["module_path"], settings["seed"])
        folder = _new_folder(settings)
        if (settings["time_budget"] or 0) > _LONG_BUDGET_S:
            _log.warning("Drives take milliseconds here, and each writes a file. See --simulations")

        def keep(test: RoadTestFactory.RoadTest) -> None:
            track.count_last()
            _write(folder / f"test.{test.id:04}.json", test.to_json())

        executor = Executor(
            lambda points: json.loads(track.drive(points)),
            keep,
            TimeBudget(settings["time_budget"], settings["simulations"]),
            TestValidator(settings["map_size"]),
            settings["oob_tolerance"],
            str(folder),
            RoadTestVisualizer(settings["map_size"]) if settings["visualize_tests"] else None,
        )
        start = time.monotonic()
        if not _generates(generator, executor, settings["map_size"]):
            return BAD_INPUT
    statistics = _statistics(executor, time.monotonic() - start)
    _write(folder / "generation_stats.csv", _table(statistics))
    _write(folder / "oob_stats.csv", track.oob_stats())
    _write(folder / "experiment_description.csv", _table(settings))
    summary = (
        "{test_generated} tests, {test_valid} valid, {test_failed} failed.\nResults: {results}"
    )
    line = statistics | {"results": str(folder)}
    print(json.dumps(line) if as_json else summary.format_map(line))
    return 0


def main(argument: str) -> int:
    return exit_code_of(lambda: _compete(json.loads(argument)))
