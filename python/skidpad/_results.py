"""The keys that every result has. docs/reference/commands.md lists the others."""

from typing import Any, Literal, NotRequired, TypedDict, get_args, get_type_hints

from skidpad._objects import Verdict

Ruling = Literal["pass", "fail", "inconclusive"]


class Result(dict[str, Any]):
    """A command's JSON line. Its keys are attributes too."""

    def __init__(self, line: dict[str, Any]) -> None:
        super().__init__(line)
        for key, kind in get_type_hints(type(self)).items():
            if get_args(kind) == (Cause,):
                self[key] = [Cause(cause) for cause in self[key]]

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(key)
        return self[key]


class Cause(Result):
    title: str
    attack: bool
    needs: list[str]
    case: str
    count: int


class Findings(Result):
    simulations: int
    failures: int
    distinct_failures: int
    errors: int
    cases: list[str]
    report: str


class Gate(Findings):
    verdict: Ruling
    reason: str
    causes: list[Cause]
    untested: list[str]
    passed: bool


class Checkup(Result):
    ok: bool
    diagnosis: str
    findings: list[str]
    fitted_card: str | None


class Regression(Result):
    verdict: Ruling
    reason: str
    passed: bool
    margin_change_m: dict[str, Any]
    slices: list[dict[str, Any]]
    newly_failing: int
    fixed: int
    cases: list[str]
    report: str


class Shrunk(Result):
    case: str
    what_matters: str
    size_before: float
    size_after: float


class DriveResult(Result):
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
    clean_rate: NotRequired[float | None]  # With `drive`, as is the next.
    false_stop_rate: NotRequired[float | None]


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
