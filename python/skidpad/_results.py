"""The keys that every result has. docs/commands.md lists the others."""

from typing import Literal, TypedDict

from skidpad._objects import Verdict


class Findings(TypedDict):
    simulations: int
    failures: int
    distinct_failures: int
    errors: int
    cases: list[str]
    report: str


class Cause(TypedDict):
    title: str
    attack: bool
    needs: list[str]
    case: str
    count: int


class Gate(Findings):
    verdict: Literal["pass", "fail", "inconclusive"]
    reason: str
    causes: list[Cause]
    passed: bool


class DriveResult(TypedDict):
    id: int | str
    outcome: Verdict
    message: str
    max_oob_share: float | None
    min_margin_m: float | None
    sim_seconds: float | None


class Standing(TypedDict):
    generator: str
    driver: str
    ended_early: int
    simulations: float
    valid_share: float
    failures: float
    cells: float
    coverage: float
    report: str


class Attack(TypedDict):
    technique: str
    success_rate: float
    adot_m: float
    aae: float
    patch: str
    report: str


class Ranked(TypedDict):
    id: int | str
    score: float


class ParkingFindings(TypedDict):
    tests: int
    failures: int
    new_failures: int
    simulations: int
    cases: list[str]
    report: str


class Alignment(TypedDict):
    task: str
    decision_maker: str
    rate: float | None
    interval: list[float] | None
    verdict: str
    report: str


class Replayed(TypedDict):
    outcome: Verdict
    message: str
    matches: bool
    recorded: Verdict
    subject_changed: bool


class Confirmation(TypedDict):
    cases: int
    confirmed: int
    passed: int
    errors: int
    not_run: int
    agreement: float | None
    interval: list[float]
    file: str
