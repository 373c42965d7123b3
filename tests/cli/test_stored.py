"""What a release stored opens, whole, in today's program."""

import json
import shutil

import pytest
from small_runs import INPUTS, RUNS, STORED

SECOND = STORED.with_name("v2")
KINDS = sorted(path.name for path in (STORED / "runs").iterdir())
WITH_CASES = ["assess", "billboard-attack", "parking-search", "roads-search", "test"]


@pytest.fixture
def opened(tmp_path):
    """Copies a stored run to `run`, and gives the flags that name its subject where it is now."""

    def copy(kind):
        shutil.copytree(INPUTS, tmp_path, dirs_exist_ok=True)
        shutil.copytree(STORED / "runs" / kind, tmp_path / "run")
        (tmp_path / "run" / "command.txt").unlink()
        return ("--driver", "redness.onnx") if kind == "assess" else ()

    return copy


def journals(folder):
    return {path.relative_to(folder): path.read_text() for path in folder.rglob("journal.jsonl")}


def test_there_is_a_stored_run_of_every_kind():
    assert sorted(kind.replace(" ", "-") for kind in RUNS) == KINDS


@pytest.mark.parametrize("kind", WITH_CASES)
def test_a_run_gives_its_report_and_its_cases_replay(skidpad, tmp_path, opened, kind):
    subject = opened(kind)
    entries = (tmp_path / "run" / "journal.jsonl").read_text().splitlines()
    cases = sorted((tmp_path / "run" / "cases").iterdir())
    assert len(entries) >= len(cases) > 0
    line = skidpad("report", "run", *subject, "--json").line
    assert (line["simulations"], line["failures"]) == (len(entries), len(cases))
    assert 'id="verdict"' in (tmp_path / line["report"]).read_text()
    for case in [*cases, *(tmp_path / "run").glob("shrunk/*")]:
        replay = skidpad("replay", case, *subject, "--json").line
        assert (replay["outcome"], replay["subject_changed"]) == ("FAIL", False)
        assert replay["matches"], case


@pytest.mark.parametrize("kind", sorted(set(KINDS) - set(WITH_CASES)))
def test_a_folder_of_runs_gives_its_report(skidpad, tmp_path, opened, kind):
    opened(kind)
    line = skidpad("report", "run", "--json").line
    stored = journals(STORED / "runs" / kind)
    assert line["simulations"] == sum(text.count("\n") for text in stored.values())
    assert "<td>" in (tmp_path / line["report"]).read_text()
    assert journals(tmp_path / "run") == stored


def test_a_baseline_of_version_1_is_used_and_its_gaps_are_named(skidpad, opened):
    opened("test")
    line = skidpad("regress", "baseline", "--budget", 8, "--json", expect=4).line
    assert (line["newly_failing"], line["fixed"], line["not_run"]) == (0, 0, 0)
    assert line["still_failing"] + line["still_passing"] == 5
    assert "version 1" in " ".join(line["caveats"])


@pytest.mark.parametrize("kind", sorted(set(KINDS) - {*WITH_CASES, "regress", "harden"}))
def test_a_study_is_read_again_by_its_command(skidpad, tmp_path, opened, kind):
    opened(kind)
    command = (STORED / "runs" / kind / "command.txt").read_text().split()
    if kind == "parking-study":  # The changelog's upgrade step.
        command += ["--collisions", "highway-env"]
    if kind == "roads-compete":  # Likewise.
        command[command.index("planner")] = "planner-1"
    lines = skidpad(*command[1:], "--json").lines
    assert (tmp_path / lines[0]["report"]).stat().st_size > 1000
    assert journals(tmp_path / "run") == journals(STORED / "runs" / kind)
    whole = (tmp_path / lines[0]["report"]).read_bytes()
    skidpad("report", "run")
    assert (tmp_path / lines[0]["report"]).read_bytes() == whole


def test_a_card_means_what_it_did(skidpad, tmp_path):
    flags = ("--driver", "dave2", "--card", STORED / "card.toml", "--speed-limit", 20, "--json")
    (tmp_path / "bend.json").write_text("[[20, 20], [45, 22], [70, 32], [88, 50]]")
    line = skidpad("drive", "bend.json", *flags).line
    expected = json.loads((STORED / "card.drive.json").read_text())
    assert line["outcome"] == expected["outcome"]
    assert line["min_margin_m"] == pytest.approx(expected["min_margin_m"], abs=0.02)


@pytest.mark.parametrize("kind", ["test", "envelope"])
def test_a_run_of_version_2_gives_its_report_and_its_cases_replay(skidpad, tmp_path, kind):
    run = shutil.copytree(SECOND / "runs" / kind, tmp_path / "run")
    assert skidpad("report", "run", "--json").lines
    assert skidpad(*(run / "command.txt").read_text().split()[1:], expect=None).code in (0, 1)
    assert "dave2" in (run / "report.html").read_text()
    assert journals(run) == journals(SECOND / "runs" / kind)
    cases = [
        path
        for path in run.rglob("*.json")
        if '"subject"' in path.read_text() and path.name != "manifest.json"
    ]
    assert cases
    for case in cases:
        assert skidpad("replay", case, "--json").line["matches"], case


@pytest.mark.parametrize("stored", [STORED, SECOND], ids=["v1", "v2"])
def test_a_selector_gives_the_scores_that_it_did(skidpad, stored):
    flags = ("--selector", stored / "selector.safetensors", "--json")
    lines = skidpad("prioritize", INPUTS / "history.jsonl", *flags).lines
    expected = map(json.loads, (stored / "selector.scores.jsonl").read_text().splitlines())
    assert {line["id"]: line["score"] for line in lines} == pytest.approx(
        {line["id"]: line["score"] for line in expected}, abs=1e-3
    )


def test_a_world_is_driven_as_it_was(skidpad, tmp_path):
    road = tmp_path / "road.jsonl"
    road.write_text((INPUTS / "history.jsonl").read_text().splitlines()[0])
    flags = ("--world", SECOND / "world", "--json")
    recorded, new = skidpad("drive", *flags).line, skidpad("drive", road, *flags).line
    assert recorded["min_margin_m"] == pytest.approx(0.614, abs=0.02)
    assert new["min_margin_m"] == pytest.approx(-0.276, abs=0.02)
