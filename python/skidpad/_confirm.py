"""Replays a run's failures in another simulator."""

import hashlib
import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

from skidpad import _core
from skidpad._commands import AnyDriver, replay
from skidpad._core import InputError, SimulatorError
from skidpad._loans import name_of, version_of
from skidpad._objects import FilePath, LotSimulator, Simulator
from skidpad._program import exit_code_of
from skidpad._results import Confirmation
from skidpad._runs import Run
from skidpad.beamng import BeamNG

_FORMAT_VERSION = 1
_MOST_ERRORS_IN_A_ROW = 3


class _Record:
    """The outcome of each case for one simulator and driver, kept in the run's folder."""

    def __init__(self, run: Run, simulator: object, driver: AnyDriver | None) -> None:
        if isinstance(driver, str | os.PathLike):
            path = Path(driver)
            weights = hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
            driver = f"{driver} {weights}".strip()
        elif driver is not None:
            driver = f"{name_of(driver)} {version_of(driver)}"
        self._setup = {
            "simulator": f"{name_of(simulator)} {version_of(simulator)}",
            "driver": driver,
        }
        digest = hashlib.sha256(json.dumps(self._setup).encode()).hexdigest()
        self.path = run.folder / "confirmations" / f"{name_of(simulator)}-{digest[:8]}.json"
        self.cases = self._read() if self.path.exists() else {}

    def _read(self) -> dict[str, dict[str, str]]:
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["format_version"] > _FORMAT_VERSION:
                raise ValueError(f"format_version = {stored['format_version']} is too new")
            return {
                name: {"outcome": case["outcome"], "message": case["message"]}
                for name, case in stored["cases"].items()
            }
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{self.path}: cannot be read: {error}. Move it away") from None

    def outcome(self, case: Path) -> str | None:
        return self.cases.get(case.name, {}).get("outcome")

    def add(self, case: Path, outcome: str, message: str) -> None:
        self.cases[case.name] = {"outcome": outcome, "message": message}
        stored = {"format_version": _FORMAT_VERSION, **self._setup, "cases": self.cases}
        self.path.parent.mkdir(exist_ok=True)
        unfinished = self.path.with_suffix(f".{os.getpid()}.part")
        unfinished.write_text(json.dumps(stored, indent=2) + "\n")
        unfinished.replace(self.path)


def _chosen_failures(run: Run, limit: int | None) -> list[Path]:
    if (run.folder / "runs").is_dir():
        raise InputError(f"{run.folder}: this is a study. Name one run under 'runs'")
    if "model" in run.manifest["subject"]:
        raise InputError(f"{run.folder}: an assessment has nothing that a simulator could run")
    if limit is not None and limit < 1:
        raise InputError(f"limit = {limit}: must be 1 or more")
    failures = run.failures
    count = min(limit or len(failures), len(failures))
    return [failures[i * len(failures) // count] for i in range(count)]


def _replayed(case: Path, driver: AnyDriver | None, simulator: Any) -> tuple[str, str]:
    try:
        line = replay(case, driver, simulator=simulator)
    except SimulatorError as error:
        return "ERROR", str(error)
    if driver is None and line["subject_changed"]:
        raise InputError(f"{case}: the model has changed since. Name the one to use as the driver")
    return line["outcome"], line["message"]


def confirm(
    run: FilePath,
    simulator: Simulator | LotSimulator,
    driver: AnyDriver | None = None,
    *,
    limit: int | None = None,
) -> Confirmation:
    """Says how many of a run's failures also fail in `simulator`.

    Calling it again runs only the cases that have no verdict yet. It gives up after three errors
    in a row.
    """
    folder = Run(run)
    cases = _chosen_failures(folder, limit)
    recorded = folder.manifest["subject"].get("driver", "")
    stood_for_ai = recorded in ("planner", "planner-1") or recorded.lower().endswith(".toml")
    if driver is None and stood_for_ai and isinstance(simulator, BeamNG):
        driver = simulator.ai
    record = _Record(folder, simulator, driver)
    errors_in_a_row = 0
    # New cases go first, so that three which always break the simulator hold up no others.
    for case in sorted(cases, key=lambda case: record.outcome(case) is not None):
        if record.outcome(case) in ("PASS", "FAIL"):
            continue
        record.add(case, *_replayed(case, driver, simulator))
        errors_in_a_row = errors_in_a_row + 1 if record.outcome(case) == "ERROR" else 0
        if errors_in_a_row == _MOST_ERRORS_IN_A_ROW:
            break
    counts = Counter(map(record.outcome, cases))
    judged = counts["FAIL"] + counts["PASS"]
    return {
        "cases": len(cases),
        "confirmed": counts["FAIL"],
        "passed": counts["PASS"],
        "errors": len(cases) - judged - counts[None],
        "not_run": counts[None],
        "agreement": counts["FAIL"] / judged if judged else None,
        "interval": list(_core.wilson_interval(counts["FAIL"], judged)),
        "file": str(record.path),
    }


def _confirm_in_beamng(settings: dict[str, Any]) -> int:
    with BeamNG(**settings["beamng"]) as beamng:
        result = confirm(settings["run"], beamng, settings["driver"], limit=settings["limit"])
    if settings["json"]:
        print(json.dumps(result))
    elif result["cases"] == 0:
        print("The run has no failure to confirm.")
    elif result["agreement"] is not None:
        low, high = result["interval"]
        print(
            f"{result['confirmed']} of {result['confirmed'] + result['passed']} failures also fail "
            f"in BeamNG: {result['agreement']:.0%} (95% interval {low:.0%} to {high:.0%}).\n"
            f"Each case: {result['file']}"
        )
    if unjudged := result["errors"] + result["not_run"]:
        cases = json.loads(Path(result["file"]).read_bytes())["cases"].values()
        reason = next(case["message"] for case in cases if case["outcome"] not in ("PASS", "FAIL"))
        raise SimulatorError(
            f"{unjudged} of {result['cases']} cases have no verdict. The same command tries them "
            f"again. The first error: {reason}"
        )
    return 0


def main(argument: str) -> int:
    """`skidpad confirm`."""
    return exit_code_of(lambda: _confirm_in_beamng(json.loads(argument)))
