"""What `test`, `regress` and `report` say of worse models, harmless changes and thin evidence."""

import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import edit_card, run, select, text_of
from program import ROOT
from variants import HARMLESS, WORSE, write_variant

EXITS = {"pass": 0, "fail": 1, "inconclusive": 4}
DAVE2 = ROOT / "models" / "dave2.onnx"
PLAIN = ("--hazards", "none")
SMALL = ("--map-size", 100, "--no-billboards", "--no-shrink")


def judged(skidpad, *arguments):
    result = skidpad(*arguments, "--json", expect=None)
    assert result.code == EXITS[result.line["verdict"]], result.err
    return result.line


def journal(folder):
    return [json.loads(line) for line in (folder / "journal.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    """Only the two files that the guide says are needed, and without its model."""
    folder = tmp_path_factory.mktemp("baseline")
    write_variant(DAVE2, DAVE2.with_suffix(".toml"), None, 1, folder / "old.onnx")
    run("test", "old.onnx", "--budget", 80, *SMALL, "--out", "whole", cwd=folder)
    (folder / "old.onnx").unlink()
    (folder / "run").mkdir()
    for name in ("manifest.json", "journal.jsonl"):
        shutil.copy(folder / "whole" / name, folder / "run")
    return folder / "run"


@pytest.fixture
def variant(tmp_path):
    def write(name):
        change = (WORSE | HARMLESS)[name]
        write_variant(DAVE2, DAVE2.with_suffix(".toml"), change, 1, tmp_path / "new.onnx")
        return "new.onnx"

    return write


@pytest.mark.parametrize("name", WORSE)
def test_a_worse_model_fails(skidpad, baseline, variant, name):
    line = judged(skidpad, "regress", baseline, "--driver", variant(name), "--stop-early")
    assert line["verdict"] == "fail"
    assert ("speed" if name == "Crawling" else "margin") in line["reason"]
    assert line["not_run"] > 0


@pytest.mark.parametrize("budget", [1, 3, "0.000001s"])
def test_no_budget_saves_a_model_that_steers_backwards(skidpad, baseline, variant, budget):
    flags = ("--driver", variant("Backwards"), "--budget", budget)
    assert judged(skidpad, "regress", baseline, *flags)["verdict"] == "fail"


def test_every_form_of_a_gate_says_the_same_and_no_gate_is_lost(
    skidpad, tmp_path, baseline, variant, open_page
):
    reasons = []
    for name, budget, verdict in [
        ("Weight noise of 0.1%", 70, "pass"),
        ("1° of bias", 50, "fail"),
        ("16-bit floats", 10, "inconclusive"),
    ]:
        flags = ("--driver", variant(name), "--budget", budget, "--out", "gate")
        line = judged(skidpad, "regress", baseline, *flags)
        assert line["verdict"] == verdict
        reasons.append(line["reason"])
        headline = f"{verdict.upper()}: {line['reason']}"
        assert headline in (tmp_path / line["summary"]).read_text().replace("\\", "")
        page = open_page(tmp_path / line["report"])
        assert text_of(select(page, "#verdict")[0]) == headline.replace(":", "", 1)
        suite = ElementTree.parse(tmp_path / line["junit"]).find("testsuite")
        assert [item.get("value") for item in suite.find("properties")] == [verdict, line["reason"]]
        for count, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            assert int(suite.get(count)) == len(suite.findall(f"*/{tag}"))
        assert (suite.get("failures") == suite.get("errors") == "0") == (verdict == "pass")
        if verdict == "fail":
            assert_margins_are_the_journals(line, journal(baseline), journal(tmp_path / "gate"))
    for number in (1, 2):
        earlier = skidpad("report", f"gate/earlier/{number}", "--json").line
        assert earlier["reason"] == reasons[number - 1]


def assert_margins_are_the_journals(line, before, after):
    def changes(key):
        pairs = (
            (old["outcome"]["measures"], new["outcome"]["measures"])
            for old, new in zip(before, after, strict=False)
            if new["stage"] == "ordinary"
        )
        return np.array([new[key] - old[key] for old, new in pairs if key in old and key in new])

    overall = changes("min_margin_m")
    low, high = line["margin_change_m"]["interval"]
    assert line["margin_change_m"]["mean"] == pytest.approx(overall.mean())
    assert (high - low) / 2 == pytest.approx(2.04 * overall.std(ddof=1) / len(overall) ** 0.5, 0.02)
    slices = {one["name"]: one for one in line["slices"]}
    assert slices.keys() > {"daylight", "dusk", "left bends", "right bends", "straights"}
    assert slices["left bends"]["mean"] == pytest.approx(changes("left_bend_margin_m").mean())


def test_a_cut_baseline_and_another_domain_are_named(skidpad, tmp_path, baseline, own_dave2):
    shutil.copytree(baseline, tmp_path / "cut")
    lines = (baseline / "journal.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "cut" / "journal.jsonl").write_text("".join(lines[:40]))
    edit_card(own_dave2, "[steering]", "[domain]\nspeed_limit = 50\n[steering]")
    line = judged(skidpad, "regress", "cut", "--driver", own_dave2, "--budget", 50)
    assert line["verdict"] == "inconclusive"
    assert "the baseline cut is unfinished" in line["reason"]
    assert "speed_limit is 30.0, not 50.0" in " ".join(line["caveats"])


def test_its_own_search_finds_what_the_baselines_cases_do_not_show(skidpad, tmp_path):
    flags = ("--risk", 0.4, "--min-radius", 60, "--budget", 900, *PLAIN, "--out", "a")
    assert judged(skidpad, "test", "planner-1", *flags)["verdict"] == "pass"
    assert judged(skidpad, "regress", "a")["verdict"] == "pass"
    # The cases stay as they were, and only the search can reach the tighter bends.
    manifest = json.loads((tmp_path / "a" / "manifest.json").read_text())
    manifest["settings"]["domain"]["min_radius"] = 15
    manifest["subject"] = {"driver": "/gone/planner.toml", "sha256": "0"}
    (tmp_path / "a" / "manifest.json").write_text(json.dumps(manifest))
    line = judged(skidpad, "regress", "a", "--driver", "planner-1")
    assert (line["verdict"], line["newly_failing"]) == ("fail", 0)
    assert "its own search finds" in line["reason"]
    assert skidpad("replay", line["search"]["new_cases"][0], "--json").line["outcome"] == "FAIL"


def test_the_new_model_is_not_spared_the_baselines_hazards(skidpad, baseline):
    refusal = skidpad("regress", baseline, "--driver", "dave2", *PLAIN, expect=2).err
    assert "was driven with hazards" in refusal


def test_a_baseline_without_hazards_gets_them_from_its_model(skidpad, tmp_path):
    skidpad("roads", "search", "--driver", "planner", "--budget", 50, "--out", "a")
    assert judged(skidpad, "regress", "a", "--out", "b")["verdict"] == "pass"
    searched = [entry for entry in journal(tmp_path / "b") if entry["stage"] == "own-search"]
    assert any("latency" in entry["case"]["spec"]["settings"] for entry in searched)


def test_excused_drives_are_in_no_rate_and_no_pass(skidpad):
    flags = ("--speed-limit", 100, "--budget", 10, "--seed", 4, *PLAIN, *SMALL[2:])
    line = judged(skidpad, "test", *flags)
    assert (line["verdict"], line["excused_failures"]) == ("inconclusive", 10)
    assert line["random_roads"]["interval"] == [0, 1]


def test_a_skipped_stage_is_named(skidpad):
    line = judged(skidpad, "test", "planner", "--budget", "0.000001s")
    assert line["verdict"] == "inconclusive"
    assert "the search of roads did not run" in line["reason"]


@pytest.mark.parametrize(
    ("name", "words", "lenient"),
    [
        ("20% less gain", "crosses the line", ("--max-crossings", 1)),
        ("Crawling", "crawls at", ("--min-speed", 5)),
    ],
)
def test_a_bad_habit_fails_though_every_drive_passes(skidpad, variant, name, words, lenient):
    command = ("test", variant(name), "--budget", 40, *SMALL, *PLAIN, "--oob-tolerance", 0.99)
    line = judged(skidpad, *command)
    assert (line["verdict"], line["failures"]) == ("fail", 0)
    assert words in line["reason"]
    (cause,) = line["causes"]
    assert skidpad("replay", cause["case"], "--json").line["matches"]
    assert judged(skidpad, *command, *lenient)["verdict"] == "pass"


def test_the_first_screen_has_causes_before_attacks_and_the_guesses(
    skidpad, tmp_path, own_dave2, open_page
):
    edit_card(own_dave2, "height_m = 1.3", "height_m = 1.3  # guess")
    flags = ("--budget", 40, "--speed-limit", 42, "--no-shrink", "--out", "run")
    line = judged(skidpad, "test", own_dave2, *flags)
    attacks = [cause["attack"] for cause in line["causes"]]
    assert (attacks[0], attacks[-1]) == (False, True)
    assert line["causes"][-1]["control"]["drives"] > line["causes"][-1]["control"]["failures"]
    assert "camera.height_m" in line["caveats"][0]
    page = open_page(tmp_path / line["report"])
    assert list(map(text_of, select(page, "#causes a"))) == [c["title"] for c in line["causes"]]
    untested = text_of(select(page, "#untested")[0])
    assert "camera.height_m" in untested
    assert "Hazards were tried only in their ranges" in untested


@pytest.mark.parametrize("kept", [0, 45])
def test_the_report_of_a_killed_run_is_unfinished(skidpad, tmp_path, kept):
    safe = ("--risk", 0.4, "--min-radius", 60, "--budget", 60, *PLAIN, "--out", "run")
    assert judged(skidpad, "test", "planner", *safe)["verdict"] == "pass"
    lines = (tmp_path / "run" / "journal.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "run" / "journal.jsonl").write_text("".join(lines[:kept]))
    line = skidpad("report", "run", "--json").line
    assert line["verdict"] == "inconclusive"
    page = (tmp_path / line["report"]).read_text()
    assert "unfinished" in page
    assert "badge pass" not in page


def test_the_default_budget_is_a_count_and_is_announced(skidpad, tmp_path):
    result = skidpad("test", "dave2", "--speed-limit", 45, "--stop-early", "--out", "a", expect=1)
    budget = json.loads((tmp_path / "a" / "manifest.json").read_text())["settings"]["budget"]
    assert result.err.startswith(f"{int(budget)} drives, which should take about")
