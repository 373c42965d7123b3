"""`shrink` and `regress`, on every kind of case."""

import json
import shutil
import statistics
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import edit_card, run
from program import ROOT
from test_assess import model, photos  # noqa: F401

RISKY = ("--driver", "planner-1", "--risk", 1.5)


def read(path):
    return json.loads(Path(path).read_text())


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def planner_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planner") / "run"
    flags = ("--generator", "random", "--budget", 1500, "--out", folder, "--json")
    return folder, run("roads", "search", *RISKY, *flags, expect=0).line


def test_shrunken_roads_are_half_as_long_and_fail_the_same_way(skidpad, tmp_path):
    flags = ("--budget", 400, "--hazards", "none", "--json")
    cases = skidpad("test", "planner-1", *flags, expect=1).line["cases"]
    shares = []
    for index, case in enumerate(cases[::4][:12]):
        line = skidpad("shrink", case, "--out", f"{index}.json", "--json").line
        before, after = read(tmp_path / case), read(tmp_path / f"{index}.json")
        points = np.array(after["case"]["spec"]["road_points"])
        length = np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
        assert line["length_after_m"] == pytest.approx(length, rel=0.01)
        assert line["outcome"] == "FAIL"
        assert line["simulations"] < 100
        replay = skidpad("replay", f"{index}.json", "--json").line
        assert (replay["outcome"], replay["matches"]) == ("FAIL", True)
        old, new = before["outcome"]["measures"], after["outcome"]["measures"]
        assert (old["towards_left"], old["bend"] > 0) == (new["towards_left"], new["bend"] > 0)
        assert f"bend of {1 / abs(new['bend']):.0f} m radius" in line["what_matters"]
        assert "only" not in line["what_matters"]  # The planner sees no weather.
        shares.append(line["length_after_m"] / line["length_before_m"])
    assert len(shares) == 12
    assert statistics.mean(shares) <= 0.5


def test_what_a_sentence_calls_necessary_is_necessary(skidpad, tmp_path):
    flags = ("--fog", 1, "--dusk", 1, "--speed-limit", 40, "--budget", 20, "--json")
    cases = skidpad("roads", "search", "--generator", "random", *flags).line["cases"][:4]
    blamed = 0
    for index, case in enumerate(cases):
        words = skidpad("shrink", case, "--out", index, "--json").line["what_matters"]
        settings = read(tmp_path / str(index))["case"]["spec"]["settings"]
        for key in ("fog", "dusk"):
            assert (key in words) == (settings[key] > 0)
            if key in words:
                blamed += 1
                assert skidpad("replay", index, f"--{key}", 0, "--json").line["outcome"] == "PASS"
    assert blamed > 0


def test_a_patch_keeps_only_some_of_its_cells(skidpad, tmp_path):
    attack = ("--scenario", "hit-billboard", "--cells", 5, "--runs", 2, "--rounds", 20)
    skidpad("billboard", "attack", *attack, "--out", "run")
    case = min((tmp_path / "run" / "cases").iterdir())
    line = skidpad("shrink", case, "--out", "small.json", "--json").line
    old, new = (
        np.reshape(read(path)["case"]["spec"]["patch"], (25, 3))
        for path in (case, tmp_path / "small.json")
    )
    kept = (new != 128).any(axis=1)
    assert 0 < kept.sum() == line["size_after"] < line["size_before"]
    assert (new[kept] == old[kept]).all()
    assert line["length_after_m"] is None
    assert skidpad("replay", "small.json", "--json").line["outcome"] == "FAIL"
    fixed = skidpad("regress", "run", "--driver", "pilotnet", "--json").line
    assert fixed["fixed"] > 0


def test_a_lot_keeps_only_the_car_that_is_hit(skidpad, tmp_path):
    cases = skidpad("parking", "search", "--tests", 12, "--out", "run", "--json").line["cases"]
    crash = next(case for case in cases if read(tmp_path / case)["outcome"]["reason"] == "crash")
    line = skidpad("shrink", crash, "--out", "small.json", "--json").line
    assert line["size_before"] > line["size_after"] == 1  # The agent cannot see the others.
    hit = read(tmp_path / crash)["outcome"]["measures"]["hit"]
    assert f"a car in spot {hit}" in line["what_matters"]
    again = skidpad("regress", "run", "--json").line
    assert (again["still_failing"], again["fixed"]) == (len(cases), 0)
    assert (tmp_path / again["report"]).read_text().count("<polyline") == 2 * len(cases)


def test_an_effect_gets_its_lowest_failing_severity(skidpad, tmp_path, model, photos):  # noqa: F811
    skidpad("assess", photos, "--model", model, "--out", "run")
    failures = {path: read(path)["case"]["spec"] for path in (tmp_path / "run/cases").iterdir()}
    path, spec = max(failures.items(), key=lambda item: item[1].get("severity", 0))
    line = skidpad("shrink", path, "--out", "small.json", "--json").line
    assert line["size_before"] == spec["severity"]
    small = read(tmp_path / "small.json")
    for severity in range(1, int(line["size_after"]) + 1):
        small["case"]["spec"]["severity"] = severity
        (tmp_path / "probe.json").write_text(json.dumps(small))
        failed = skidpad("replay", "probe.json", "--json").line["outcome"] == "FAIL"
        assert failed == (severity == line["size_after"])
    assert skidpad("regress", "run", "--json").line["still_failing"] == len(failures)


def test_shrink_refuses_what_it_cannot_do(skidpad, tmp_path, planner_run):
    case = planner_run[1]["cases"][0]
    before = Path(case).read_bytes()
    assert "already exists" in skidpad("shrink", case, "--out", case, expect=2).err
    assert Path(case).read_bytes() == before
    careful = ("--risk", 0.5, "--oob-tolerance", 0.99)
    assert "gives PASS" in skidpad("shrink", case, *careful, "--out", "x.json", expect=2).err
    (tmp_path / "future.json").write_text(json.dumps(read(case) | {"format_version": 99}))
    for command in ("shrink", "export"):
        assert "99" in skidpad(command, "future.json", "--out", command, expect=2).err
    assert not (tmp_path / "x.json").exists()


def test_regress_agrees_with_replaying_each_case(skidpad, tmp_path, planner_run):
    folder, summary = planner_run
    before = snapshot(folder)
    same = skidpad("regress", folder, "--json").line
    assert (same["fixed"], same["newly_failing"], same["still_passing"]) == (0, 0, 200)
    assert same["still_failing"] == summary["failures"]
    assert not same["subject_changed"]

    riskier = ("regress", folder, "--risk", 1.7, "--out", "worse", "--json")
    worse = skidpad(*riskier, expect=1).line
    assert worse["newly_failing"] == len(worse["cases"]) > 0
    for case in worse["cases"][:5]:
        assert skidpad("replay", case, "--json").line["outcome"] == "FAIL"
        assert skidpad("replay", case, "--risk", 1.5, "--json").line["outcome"] == "PASS"
    lenient = ("--max-margin-loss", 10, "--max-new-crossings", 1, "--max-new-failures")
    skidpad(*riskier, *lenient, worse["newly_failing"] - 1, expect=1)
    skidpad(*riskier, *lenient, worse["newly_failing"])
    assert skidpad(*riskier, expect=1).line == worse

    suite = ElementTree.parse(tmp_path / worse["junit"]).find("testsuite")
    assert len(suite.findall("testcase")) == int(suite.get("tests")) > summary["failures"] + 200
    assert len(suite.findall("*/failure")) == 1 + worse["newly_failing"]
    assert len(suite.findall("*/skipped")) == worse["still_failing"] + worse["flipped_on_a_hair"]
    markdown = (tmp_path / worse["summary"]).read_text()
    assert f"**{worse['newly_failing']}** newly failing" in markdown

    better = skidpad("regress", folder, "--risk", 1.2, "--passes", 0, "--json").line
    assert better["fixed"] > better["newly_failing"] == 0
    page = (tmp_path / better["report"]).read_text()
    assert page.count('class="clean"') == page.count('class="trajectory"') > 0

    assert "holds another run" in skidpad("regress", folder, "--out", folder, expect=2).err
    assert snapshot(folder) == before


def test_a_budget_is_spread_over_every_stage(skidpad, tmp_path, planner_run):
    line = skidpad("regress", planner_run[0], "--budget", 100, "--out", "few", "--json").line
    assert line["not_run"] > 0
    entries = [*map(json.loads, (tmp_path / "few" / "journal.jsonl").read_text().splitlines())]
    assert len(entries) == 100
    assert {entry["stage"] for entry in entries} == {"ordinary", "reruns", "own-search"}
    reruns = (entry["outcome"]["verdict"] for entry in entries if entry["stage"] == "reruns")
    assert set(reruns) == {"PASS", "FAIL"}


def test_a_baseline_without_ordinary_roads_needs_its_model_for_a_pass(skidpad, tmp_path):
    shutil.copy(ROOT / "src" / "skidpad" / "drivers" / "planner.toml", tmp_path / "old.toml")
    skidpad("roads", "search", "--driver", "old.toml", "--budget", 60, "--out", "run")
    assert skidpad("regress", "run", "--json").line["margin_change_m"]["roads"] > 100
    manifest = read(tmp_path / "run" / "manifest.json")
    manifest["subject"]["sha256"] = "0"
    (tmp_path / "run" / "manifest.json").write_text(json.dumps(manifest))
    line = skidpad("regress", "run", "--json", expect=4).line
    assert "no ordinary roads" in " ".join(line["caveats"])


def test_regress_needs_no_old_model_and_keeps_names_as_text(skidpad, tmp_path, own_dave2):
    search = ("--generator", "random", "--speed-limit", 45, "--budget", 16, "--out", "run")
    skidpad("roads", "search", "--driver", own_dave2, *search)
    edit_card(own_dave2, "full_lock_deg = 25", "full_lock_deg = 8")
    assert skidpad("regress", "run", "--json", expect=1).line["subject_changed"]
    assert "not the one that this run tested" in skidpad("harden", "run", expect=2).err

    name = '<script>"a|b*\x02.onnx'
    shutil.move(own_dave2, tmp_path / name)
    assert "--driver" in skidpad("regress", "run", expect=2).err
    line = skidpad(
        "regress", "run", "--driver", name, "--card", "mine.toml", "--json", expect=1
    ).line
    suite = ElementTree.parse(tmp_path / line["junit"]).find("testsuite")
    assert suite.get("name").endswith(name.replace("\x02", " "))
    assert r'\<script\>"a\|b\*' in (tmp_path / line["summary"]).read_text()
    assert '<script>"a' not in (tmp_path / line["report"]).read_text()


@pytest.mark.parametrize("flag", [("--lane-width", 8), ("--oob-tolerance", 0.501), ("--dusk", 0)])
def test_a_model_cannot_pass_on_easier_drives_than_its_baseline(skidpad, planner_run, flag):
    line = skidpad("regress", planner_run[0], *flag, "--out", "gate", "--json", expect=4).line
    assert "easier than the baseline's, in " + flag[0][2:].replace("-", "_") in line["reason"]
