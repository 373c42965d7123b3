"""Generators as the competition's entrants really wrote them, and their results."""

import json
import sys
from pathlib import Path

from conftest import program, program_lines

ENTRANT = """
import time
from code_pipeline.tests_generation import RoadTestFactory
from src.shape import POINTS

class Entry:
    def __init__(self, executor, map_size):
        self.executor = executor

    def start(self):
        while not self.executor.is_over():
            if self.executor.get_remaining_time()["time-budget"] >= {margin_s}:
                self.executor.execute_test(RoadTestFactory.create_road_test(POINTS))
            else:
                time.sleep(0.1)
"""


def entrant(name, end_m=100, margin_s=0):
    package = Path(name, "src")
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "shape.py").write_text(f"POINTS = [(20, 20), (20, {end_m})]")
    (package / "main.py").write_text(ENTRANT.format(margin_s=margin_s))
    return f"{package}/main.py:Entry"


def sbft(folder, *flags):
    names = ("--module-path", folder, "--module-name", "src.main", "--class-name", "Entry")
    return program_lines("sbft", *names, *flags)[0]


def test_a_generator_that_waits_for_the_clock_ends():
    entrant("waits", margin_s=40)
    line = sbft("waits", "--simulations", 5)
    assert line["test_valid"] == 4
    assert Path(line["results"], "oob_stats.csv").exists()


def test_each_entrant_has_its_own_package_name_and_interpreter():
    other = Path("other-python").resolve()
    other.write_text(f'#!/bin/sh\ntouch {other}.ran\nexec {sys.executable} "$@"\n')
    other.chmod(0o755)
    entrants = f"short={entrant('a', 70)},long={entrant('b', 170)}@{other}"
    size = ("--driver", "planner", "--budget", 2, "--repetitions", 1, "--out", "c")
    lines = program_lines("roads", "compete", "--generators", entrants, *size)
    assert {line["generator"]: line["simulations"] for line in lines} == {"short": 2, "long": 2}
    assert Path(f"{other}.ran").exists()
    for name, end_m in ("short", 70), ("long", 170):
        first = Path(f"c/runs/planner/{name}_1/journal.jsonl").read_text().splitlines()[0]
        assert json.loads(first)["case"]["spec"]["road_points"][-1] == [20, end_m]


def test_a_contest_that_judged_nothing_is_an_error():
    Path("broken.py").write_text("import no_such_package")
    flags = ("--generators", "broken.py:Entry", "--driver", "planner", "--repetitions", 1)
    assert "no road was judged" in program("roads", "compete", *flags, expect=2).stderr


def test_one_driver_is_one_subject_and_other_set_ups_are_apart():
    entrant("a")
    for tolerance in (0.85, 0.5):
        sbft("a", "--simulations", 2, "--speed-limit", 70, "--oob-tolerance", tolerance)
    flags = ("--preset", "sbft-beamng", "--budget", 2, "--repetitions", 1, "--sbft-files")
    program("roads", "compete", "--generators", "random", *flags, "--out", "results/contest")
    subjects = [line["driver"] for line in program_lines("roads", "score", "results")]
    assert sorted(subjects) == ["planner, oob_tolerance 0.5"] + 2 * ["planner, oob_tolerance 0.85"]


def test_an_entrant_needs_nothing_of_skidpads_and_works_from_its_pipelines_root():
    entrant("checkout/entry")
    Path("checkout/code_pipeline").mkdir()
    Path("checkout/competition.py").touch()
    Path("checkout/entry/end.txt").write_text("120")
    Path("checkout/entry/src/shape.py").write_text(
        "import sys\n"
        "assert 'skidpad' not in sys.modules\n"
        "assert 'libtorch' not in open('/proc/self/maps').read()\n"
        "POINTS = [(20, 20), (20, int(open('entry/end.txt').read()))]"
    )
    line = sbft("checkout/entry", "--simulations", 2, "--python", sys.executable)
    assert line["test_valid"] == 2
    assert Path(line["results"]).parent == Path("results").resolve()
