import csv
import json
import signal
import subprocess
import time

import numpy as np
import pytest
from program import BUILD
from scipy.stats import mannwhitneyu

FEATURES = ("direction_coverage", "max_curvature", "steering_std_deg", "mean_lane_position_m")
CONTEST = ("roads", "compete", "--driver", "planner", "--risk", 1.5, "--json")


def figures(lines):
    return [{key: value for key, value in line.items() if key != "report"} for line in lines]


def failures_of(run):
    entries = map(json.loads, (run / "journal.jsonl").read_text().splitlines())
    outcomes = [entry["outcome"] for entry in entries if entry["outcome"]["verdict"] == "FAIL"]
    return np.array([[one["measures"][key] for key in FEATURES] for one in outcomes]).reshape(-1, 4)


def test_scores_and_tests_agree_with_numpy_and_scipy(skidpad, tmp_path):
    names = ["elites", "crag", "random"]
    size = ("--generators", ",".join(names), "--repetitions", 4, "--budget", 80)
    lines = skidpad(*CONTEST, *size, "--out", "c").lines
    runs = tmp_path / "c" / "runs" / "planner"
    found = {name: [failures_of(runs / f"{name}_{i}") for i in (1, 2, 3, 4)] for name in names}
    pooled = np.vstack([run for name in names for run in found[name]])
    edges = [
        np.linspace(low, high, 11) - 1e-12 * (np.arange(11) < 10)
        for low, high in zip(pooled.min(0), pooled.max(0), strict=True)
    ]
    cells = {
        name: [np.count_nonzero(np.histogramdd(run, edges)[0]) for run in found[name]]
        for name in names
    }
    reached = np.count_nonzero(np.histogramdd(pooled, edges)[0])
    for line, name in zip(lines, names, strict=True):
        assert (line["generator"], line["simulations"], line["bins"]) == (name, 80, "pooled")
        assert line["failures"] == np.mean([len(run) for run in found[name]])
        assert line["cells"] == np.mean(cells[name])
        assert line["coverage"] == pytest.approx(np.mean(cells[name]) / reached)

    pairs = list(csv.DictReader((tmp_path / "c" / "tables" / "pairs.csv").open()))
    tests = [
        mannwhitneyu(cells[row["First"]], cells[row["Second"]], method="asymptotic")
        for row in pairs
    ]
    order = np.argsort([test.pvalue for test in tests])
    holm = np.maximum.accumulate([min(1, tests[i].pvalue * (3 - k)) for k, i in enumerate(order)])
    for i, adjusted in zip(order, holm, strict=True):
        assert float(pairs[i]["Coverage p"]) == pytest.approx(adjusted, rel=0.05)
        assert float(pairs[i]["Coverage A"]) == pytest.approx(tests[i].statistic / 16, abs=0.006)
    assert "Pooled bins" in (tmp_path / "c" / "tables" / "ranking.tex").read_text()
    assert skidpad("replay", next(runs.glob("crag_1/cases/*")), "--json").line["matches"]


def test_a_frontier_pair_is_two_nearly_equal_roads_that_replay_to_either_verdict(skidpad, tmp_path):
    contest = (*CONTEST, "--generators", "random", "--repetitions", 1, "--budget", 40, "--out", "c")
    line = skidpad(*contest).line
    assert 1 < line["shapes"] <= line["failures"]
    passes = sorted(tmp_path.glob("c/runs/planner/random_1/frontier/*-pass.json"))
    assert 1 <= len(passes) == line["frontier_pairs"] <= line["shapes"]
    assert 0 < line["frontier_apart_m"] < 1
    for path, verdict in (passes[0], "PASS"), (str(passes[0]).replace("-pass.", "-fail."), "FAIL"):
        replayed = skidpad("replay", path, "--json").line
        assert (replayed["outcome"], replayed["matches"]) == (verdict, True)
    assert skidpad(*contest).line == line


def test_elites_breaks_the_planner_on_more_shapes_than_the_competitions_winner(skidpad):
    size = ("--preset", "sbft-beamng", "--generators", "elites,crag", "--repetitions", 2)
    ours, theirs = skidpad("roads", "compete", *size, "--json").lines
    assert ours["shapes"] > 1.3 * theirs["shapes"]


def test_a_killed_contest_resumes_to_the_same_result_on_other_threads(skidpad, tmp_path):
    contest = (*CONTEST, "--repetitions", 1, "--budget", 60)
    whole = skidpad(*contest, "--threads", 1, "--out", "whole").lines
    assert len(whole) == 8
    journal = tmp_path / "cut" / "runs" / "planner" / "wogan_1" / "journal.jsonl"
    command = [BUILD / "skidpad", *map(str, contest), "--threads", "1", "--out", tmp_path / "cut"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        while child.poll() is None and not (journal.exists() and journal.stat().st_size > 40_000):
            time.sleep(0.002)
        child.kill()
    assert child.returncode == -signal.SIGKILL
    assert figures(skidpad(*contest, "--threads", 3, "--out", "cut").lines) == figures(whole)
    assert "holds another run" in skidpad(*contest, "--seed", 2, "--out", "cut", expect=2).err


def test_the_competitions_own_files_score_the_same(skidpad, tmp_path):
    size = ("--generators", "crag,spirale,random", "--repetitions", 2, "--budget", 40)
    own = skidpad(*CONTEST, *size, "--rules", "sbft", "--sbft-files", "--out", "c").lines
    run = tmp_path / "c" / "sbft" / "planner" / "crag_1"
    test = json.loads((run / "test.0001.json").read_text())
    assert len(test["execution_data"][0]) == 17
    assert test["features"].keys() == {"DIR_COV", "MAX_CURV", "STD_SA", "MEAN_LP", "MAX_LP"}
    (stats,) = csv.DictReader((run / "generation_stats.csv").open())
    (departures,) = csv.DictReader((run / "oob_stats.csv").open())
    assert (stats["test_valid"], stats["test_failed"]) == ("40", departures["total_oob"])

    (run / "test.9999.json").write_text("{")
    scored = skidpad("roads", "score", "c/sbft", "--out", "scored", "--json")
    assert "test.9999.json" in scored.err
    assert sum(line["failures"] for line in own) > 5
    by_name = {line["generator"]: line for line in scored.lines}
    for line in own:
        for key in ("driver", "valid_share", "failures", "left", "cells", "coverage"):
            assert by_name[line["generator"]][key] == line[key]
    assert "exists" in skidpad("roads", "score", "c/sbft", "--out", "scored", expect=2).err
    (run / "test.9999.json").write_text(json.dumps(test | {"test_outcome": "CRASHED"}))
    assert "must be PASS, FAIL or ERROR" in skidpad("roads", "score", run).err


def test_the_presets_rank_over_both_subjects(skidpad):
    size = ("--generators", "wogan,elites", "--repetitions", 1, "--budget", 2, "--json")
    lines = skidpad("roads", "compete", "--preset", "sbft-beamng,sbft-dave2", *size).lines
    assert [line["driver"] for line in lines] == ["planner"] * 2 + ["pilotnet-sbft"] * 2


def test_a_generator_without_room_is_reported_and_the_others_go_on(skidpad):
    size = ("--generators", "evombt,random", "--repetitions", 1, "--budget", 10)
    result = skidpad(*CONTEST, *size, "--map-size", 60)
    assert "'evombt' cannot fit" in result.err
    assert [(line["ended_early"], line["simulations"]) for line in result.lines] == [
        (1, 0),
        (0, 10),
    ]


def test_the_bundled_planner_resembles_beamng_and_can_be_refitted(skidpad, data, tmp_path):
    recordings = BUILD.parents[1] / "models" / "beamng-recordings.toml"
    lines = skidpad("train", "planner", recordings, "--data", data / "beamng", "--json").lines
    sensodat, frenetic = lines[:2]
    assert sensodat["auc"] >= 0.85
    assert sensodat["agreement"] >= 0.78
    assert sensodat["inside_failures"] < sensodat["failures"] / 5
    assert frenetic["lateral_error_m"] < 0.4
    assert frenetic["speed_error_mps"] < 1.5

    sample = data / "beamng" / "sdc-test-data.sample.json"
    fit = ("train", "planner", sample, "--risk", 1.5, "--generations", 3, "--out", "mine.toml")
    assert [line["held_out"] for line in skidpad(*fit, "--folds", 2, "--json").lines] == [
        True,
        False,
    ]
    drive = ("drive", sample, "--no-validate", "--json", "--driver")
    assert skidpad(*drive, "mine.toml").lines != skidpad(*drive, "planner").lines
    assert "already exists" in skidpad(*fit, expect=2).err
    others = data / "beamng" / "beamng-trajectories.jsonl"
    assert "no drive has" in skidpad("train", "planner", sample, "--drives", others, expect=2).err


def write_departures(folder, count):
    """Failures on waves of growing height, as the competition's pipeline records them."""
    folder.mkdir(parents=True)
    for i in range(count):
        points = [(20 + 20 * k, 100 + (2 + i / 8) * np.sin(k + i)) for k in range(8)]
        records = [
            [k, [x + 1.3, y - 2.5, -28], *13 * [0], 1.0, 0] for k, (x, y) in enumerate(points)
        ][: 3 + i % 4]
        records[-1][12] = True
        test = {"id": i, "is_valid": True, "test_outcome": "FAIL", "road_points": points}
        (folder / f"test.{i:04}.json").write_text(json.dumps(test | {"execution_data": records}))


def test_sparseness_is_the_pipelines_own_figure(skidpad, tmp_path):
    write_departures(tmp_path / "results" / "waves_1", 70)
    line = skidpad("roads", "score", "results", "--json").line
    assert line["sparseness"] == pytest.approx(16.3828929, abs=1e-6)  # By its OOBAnalyzer.
