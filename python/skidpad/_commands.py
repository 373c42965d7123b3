"""The program's commands as functions. Keyword arguments are its options, with underscores."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, cast

from numpy.typing import ArrayLike

from skidpad import _core
from skidpad._loans import Loans
from skidpad._objects import Driver, FilePath, LotSimulator, Model, RoadGenerator, Simulator
from skidpad._results import (
    Alignment,
    Attack,
    Checkup,
    DriveResult,
    Findings,
    Gate,
    ParkingFindings,
    Ranked,
    Regression,
    Replayed,
    Shrunk,
    Standing,
)

AnyDriver = FilePath | Driver | Model
Option = bool | int | float | FilePath | Sequence[float] | Sequence[str] | None
Roads = FilePath | Iterable[ArrayLike | Mapping[str, Any]]


def _parks(name: str, options: Mapping[str, Any]) -> bool:
    if options.get("case") is not None:
        return "agent" in json.loads(_core.read_case(os.fspath(options["case"])))["subject"]
    if options.get("run") is not None:
        return "agent" in json.loads(_core.read_manifest(os.fspath(options["run"])))["subject"]
    return name.startswith("parking")


def _call(function: Callable[..., str], name: str, options: dict[str, Any]) -> Any:
    with Loans(options, parks=_parks(name, options)) as loans:
        return json.loads(function(loans.options(), loans.adapters))


def _keywords(parameters: dict[str, Any]) -> dict[str, Any]:
    """From a function's `locals()`. What is left at its default may come from a `config` file."""
    given: dict[str, Any] = parameters.pop("options")
    return {key: value for key, value in parameters.items() if value is not False} | given


def command(name: str, /, **options: Any) -> list[Any]:
    """Runs any command, such as "roads check", and returns its JSON lines."""
    if name == "parking replay" and options.get("simulator") is not None:
        options.setdefault("agent", "parking")  # Recorded actions are only for the built-in lot.
    return list(_call(partial(_core.run, name), name, options))


def test(
    driver: AnyDriver = "dave2",
    *,
    simulator: Simulator | None = None,
    budget: int | str | None = None,
    seed: int | None = None,
    out: FilePath | None = None,
    max_failures: int | None = None,
    stop_early: bool = False,
    **options: Option,
) -> Gate:
    """The main job: finds roads and billboards that break a driver, and writes a report."""
    line = _call(_core.test, "test", _keywords(locals()))
    return Gate(line | {"passed": line["verdict"] == "pass"})


def doctor(
    driver: AnyDriver = "dave2",
    *,
    data: FilePath | None = None,
    out: FilePath | None = None,
    no_fit: bool = False,
    **options: Option,
) -> Checkup:
    """Checks that a model can drive here, and fits what its card does not know."""
    return Checkup(_call(_core.doctor, "doctor", _keywords(locals())))


def regress(
    run: FilePath,
    driver: AnyDriver | None = None,
    *,
    budget: int | str | None = None,
    out: FilePath | None = None,
    max_margin_loss: float | None = None,
    stop_early: bool = False,
    **options: Option,
) -> Regression:
    """Compares a driver with the one that a run tested."""
    line = _call(_core.regress, "regress", _keywords(locals()))
    return Regression(line | {"passed": line["verdict"] == "pass"})


def shrink(
    case: FilePath, driver: AnyDriver | None = None, *, out: FilePath, **options: Option
) -> Shrunk:
    """Writes the simplest form of a failing case to the new file `out`."""
    return Shrunk(_call(_core.shrink, "shrink", _keywords(locals())))


def drive(
    roads: Roads | None = None,
    driver: AnyDriver = "dave2",
    *,
    simulator: Simulator | None = None,
    seed: int | None = None,
    **options: Option,
) -> list[DriveResult]:
    """Drives each road, or without any the recorded road of `world`.

    One in memory is its points, or a dict as in a road file.
    """
    return list(map(DriveResult, _call(_core.drive, "drive", _keywords(locals()))))


def search_roads(
    generator: str | RoadGenerator = "elites",
    driver: AnyDriver = "dave2",
    *,
    simulator: Simulator | None = None,
    **options: Option,
) -> Findings:
    """One generator alone, without the doctor or the gate."""
    lines = command(
        "roads search", generator=generator, driver=driver, simulator=simulator, **options
    )
    return Findings(lines[0])


def compete(
    generators: Sequence[str | RoadGenerator],
    driver: AnyDriver | Sequence[AnyDriver] | None = None,
    *,
    simulator: Simulator | None = None,
    **options: Option,
) -> list[Standing]:
    """Compares generators as the SBFT competition does. The driver is dave2, or the preset's."""
    return command(
        "roads compete", generators=generators, driver=driver, simulator=simulator, **options
    )


def attack_billboard(
    driver: FilePath | Model = "dave2", *, simulator: Simulator | None = None, **options: Option
) -> Attack:
    """Makes a billboard that steers the car, and tests it on drives that it has not seen."""
    if isinstance(driver, Driver):
        raise _core.InputError("billboards need a skidpad.Model, whose card says what it sees")
    if simulator is not None:
        options.setdefault("injection", "superimposed")
    lines = command("billboard attack", driver=driver, simulator=simulator, **options)
    return cast(Attack, lines[0])


def prioritize(
    roads: Roads,
    history: Roads | None = None,
    *,
    driver: AnyDriver | None = None,
    **options: Option,
) -> list[Ranked]:
    """Orders a suite, likeliest failures first. The history's roads have an `outcome`."""
    return command("prioritize", roads=roads, history=history, driver=driver, **options)


def search_parking(
    agent: FilePath | Model = "parking", *, simulator: LotSimulator | None = None, **options: Option
) -> ParkingFindings:
    """Finds lots and starts in which a parking policy fails."""
    lines = command("parking search", agent=agent, simulator=simulator, **options)
    return cast(ParkingFindings, lines[0])


def assess(
    corpus: FilePath | None = None, model: FilePath | Model | None = None, **options: Option
) -> list[Alignment]:
    """Stress-tests a sign classifier or detector. Without a corpus, the signs are drawn."""
    return command("assess", corpus=corpus, model=model, **options)


def replay(
    case: FilePath,
    driver: AnyDriver | None = None,
    *,
    simulator: Simulator | LotSimulator | None = None,
    **options: Option,
) -> Replayed:
    """Runs a stored case again. A subject that was a Python object must be given again."""
    lines = command("replay", case=case, driver=driver, simulator=simulator, **options)
    return cast(Replayed, lines[0])
