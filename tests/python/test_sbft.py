"""Generators that were written for the SBFT pipeline, alone and in contests."""

import csv
import json
from pathlib import Path

import pytest
from conftest import journal, program, program_lines
from program import ROOT

GENERATORS = Path(__file__).parent / "generators"
ARCS = ROOT / "examples" / "sbft" / "arcs.py"
CONTEST = ("roads", "compete", "--driver", "planner", "--oob-tolerance", 0.85, "--rules", "sbft")


def sbft(name, *flags, module="every_name", folder=GENERATORS):
    return ("sbft", "--module-path", folder, "--module-name", module, "--class-name", name, *flags)


def row_of(folder, name):
    (row,) = csv.DictReader((Path(folder) / name).read_text().splitlines())
    return row


def test_a_generator_that_uses_every_name_runs_with_the_competitions_flags():
    flags = (
        "--time-budget 60 --executor BeamNG --map-size 200 --oob-tolerance 0.85 --speed-limit 70"
    )
    more = "--beamng-home . --beamng-user . --log-to log.txt --debug"
    program(*sbft("EveryName", *flags.split(), *more.split()))
    (folder,) = Path("results").glob("every_name_EveryName_*.0")
    assert list(row_of(folder, "generation_stats.csv").values())[:6] == [
        *("13", "2", "1", "2", "0", "0")
    ]
    assert list(row_of(folder, "oob_stats.csv").values()) == ["0", "0", "0", "nan", "nan"]
    assert row_of(folder, "experiment_description.csv")["oob_tolerance"] == "0.85"
    invalid, driven, _ = (json.loads(path.read_text()) for path in sorted(folder.glob("test.*")))
    shared = {"is_valid", "validation_message", "road_points", "interpolated_points", "id"}
    assert set(invalid) == shared
    assert set(driven) == shared | {"execution_data", "test_outcome", "description", "features"}
    assert Path("log.txt").read_text()


def test_roads_are_built_and_judged_as_in_the_original(data, monkeypatch):
    path = data / "roads" / "road-validity.jsonl"
    monkeypatch.setenv("ROADS", str(path))
    program(*sbft("Conformance", "--simulations", 1))
    cases = list(map(json.loads, path.read_text().splitlines()))
    for case, answer in zip(cases, json.loads(Path("answers.json").read_text()), strict=True):
        assert (answer is None) == ("throws" in case), case["id"]
        if answer is None:
            continue
        assert (answer["message"], answer["node_count"]) == (case["message"], case["node_count"])
        assert answer["road_length"] == pytest.approx(case["road_length"], abs=2e-3)
        curvature = answer["radius_ft"] and 3.280839895 / answer["radius_ft"]
        assert curvature == pytest.approx(case["max_curvature"], rel=1e-3, abs=1e-6)
        if case["valid"] or "self-intersecting" in case["message"]:
            assert answer["simple"] == case["valid"], case["id"]


def test_its_failures_are_those_that_drive_and_score_find_in_its_files():
    setup = ("--oob-tolerance", 0.1, "--speed-limit", 60)
    network = ("--executor", "dave2", "--dave2-model", "dave2", "--simulations", 8, "--seed", 1)
    (line,) = program_lines(*sbft("Arcs", *network, *setup, module="arcs", folder=ARCS.parent))
    assert line["test_valid"] == 8
    assert line["test_failed"] == int(row_of(line["results"], "oob_stats.csv")["total_oob"]) > 0
    driven = program_lines("drive", line["results"], "--rules", "sbft", "--dusk", 0, *setup)
    assert [one["outcome"] for one in driven].count("FAIL") == line["test_failed"]
    assert program_lines("roads", "score", "results")[0]["failures"] == line["test_failed"]


def test_the_time_budget_ends_a_generator_that_never_looks_at_it():
    (line,) = program_lines(*sbft("Endless", "--time-budget", 1, "--visualize-tests"))
    assert 1 <= line["test_generated"] == len(list(Path(line["results"]).glob("test.*"))) <= 11


def test_a_generators_exception_gives_code_2_and_no_tables():
    assert "its own fault" in program(*sbft("Broken", "--time-budget", 9), expect=2).stderr
    assert [path.name for path in Path("results").glob("*/*")] == ["test.0001.json"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (sbft("EveryName"), "--time-budget or --simulations"),
        (sbft("Arcs", "--time-budget", 1, module="absent"), "no module absent"),
        (sbft("Absent", "--time-budget", 1), "has no class Absent"),
        (sbft("Arcs", "--time-budget", 1, "--executor", "dave2"), "needs --dave2-model"),
        (sbft("X", "--time-budget", 1, module="needy", folder="."), "pip install scikit-learn"),
        ((*CONTEST, "--generators", "absent.py:Arcs"), "absent.py: no such file"),
        ((*CONTEST, "--generators", ARCS), "file.py:Class"),
    ],
)
def test_misuse_is_explained(command, message):
    Path("needy.py").write_text("import sklearn")
    assert message in program(*command, expect=2).stderr


def test_entrants_compete_under_a_count_of_simulations_and_repeat():
    names = f"{ARCS}:Arcs,random"
    contest = (*CONTEST, "--generators", names, "--budget", 20, "--repetitions", 2)
    lines = program_lines(*contest, "--out", "local")
    assert [(x["generator"], x["simulations"], x["ended_early"]) for x in lines] == [
        ("Arcs", 20, 0),
        ("random", 20, 0),
    ]
    program(*contest, "--out", "shared", "--shard", "1/1", "--threads", 1)
    assert program_lines("merge", "shared")[0]["valid_share"] == lines[0]["valid_share"]
    first, second = (f"runs/planner/Arcs_{i}" for i in (1, 2))
    assert journal(f"local/{first}") == journal(f"shared/{first}") != journal(f"local/{second}")


def test_in_a_contest_an_entrant_has_every_name_and_its_exception_ends_only_its_own_run():
    names = f"{GENERATORS}/every_name.py:EveryName,{GENERATORS}/every_name.py:Broken,random"
    done = program(*CONTEST, "--generators", names, "--budget", 5, "--repetitions", 1, "--json")
    assert [json.loads(line)["simulations"] for line in done.stdout.splitlines()] == [2, 1, 5]
    assert "its own fault" in done.stderr
    assert "AssertionError" not in done.stderr
