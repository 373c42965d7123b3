import json
import subprocess
import time

from conftest import edit_card, files_in
from program import BUILD

# Fast enough for failures to be common.
SEARCH = ("test", "dave2", "--budget", 60, "--speed-limit", 45, "--seed", 5)


def test_cases_are_the_same_for_any_threads_and_after_a_kill(skidpad, tmp_path):
    summary = skidpad(*SEARCH, "--threads", 1, "--out", "one", "--json", expect=1).line
    assert summary["simulations"] == 60
    assert summary["failures"] == len(summary["cases"]) >= summary["distinct_failures"] > 0

    journal = tmp_path / "killed" / "journal.jsonl"
    for lines in (5, 20, 40):
        command = [BUILD / "skidpad", *map(str, SEARCH), "--threads", "3", "--out", journal.parent]
        with subprocess.Popen(command) as child:
            while not journal.exists() or journal.read_text().count("\n") < lines:
                assert child.poll() is None
                time.sleep(0.005)
            child.kill()
        assert journal.read_text().count("\n") < 60
    assert "Resumed" in skidpad(*SEARCH, "--out", "killed", expect=1).err

    for folder in ("cases", "shrunk"):
        assert files_in(tmp_path / "killed" / folder) == files_in(tmp_path / "one" / folder)
    assert journal.read_bytes() == (tmp_path / "one" / "journal.jsonl").read_bytes()
    for case in summary["cases"][:3]:
        replay = skidpad("replay", case, "--json").line
        assert (replay["outcome"], replay["matches"]) == ("FAIL", True)


def test_replay_takes_overrides_and_notices_a_changed_model(skidpad, own_dave2):
    flags = ("--driver", own_dave2, "--budget", 40, "--speed-limit", 45, "--out", "run", "--json")
    case = skidpad("roads", "search", *flags).line["cases"][0]
    careful = skidpad(
        "replay", case, "--driver", "planner", "--risk", 0.5, "--oob-tolerance", 0.9, "--json"
    )
    assert (careful.line["outcome"], careful.line["matches"]) == ("PASS", False)
    assert skidpad("drive", case, "--json").line["outcome"] in ("PASS", "FAIL")

    edit_card(own_dave2, "full_lock_deg = 25", "full_lock_deg = 26")
    assert skidpad("replay", case, "--json").line["subject_changed"]
    assert "not the one that this run tested" in skidpad("report", "run", expect=2).err
    assert "subject/sha256" in skidpad("roads", "search", *flags, expect=2).err
    own_dave2.unlink()
    assert "--driver" in skidpad("replay", case, expect=2).err


def test_a_run_resumes_after_its_model_has_moved(skidpad, tmp_path, own_dave2):
    search = ("roads", "search", "--budget", 1, "--card", "mine.toml", "--out", "run")
    skidpad(*search, "--driver", own_dave2)
    own_dave2.rename(tmp_path / "moved.onnx")
    assert "Resumed" in skidpad(*search, "--driver", "moved.onnx").err


def test_no_study_writes_into_anothers_folder(skidpad, tmp_path):
    planner = ("--driver", "planner", "--generators", "random", "--budget", 2)
    skidpad("roads", "compete", *planner, "--repetitions", 1, "--out", "study")
    page = (tmp_path / "study" / "report.html").read_bytes()
    for method in ("billboard", "parking"):
        assert "left as it is" in skidpad(method, "study", "--out", "study", expect=2).err
    assert (tmp_path / "study" / "report.html").read_bytes() == page


def test_the_gate_counts_distinct_failures(skidpad):
    search = ("test", "planner", "--risk", 1.5, "--budget", 200, "--max-crossings", 1, "--json")
    distinct = skidpad(*search, expect=1).line["distinct_failures"]
    skidpad(*search, "--max-failures", distinct - 1, expect=1)
    skidpad(*search, "--max-failures", distinct, expect=0)
    easy = ("--min-radius", 80, "--hazards", "none")
    clean = skidpad("test", "planner", *easy, "--budget", 50, "--json").line
    assert (clean["failures"], clean["cases"]) == (0, [])
    assert clean["random_roads"]["simulations"] == 30


def test_roads_that_are_too_fast_for_anyone_are_listed_apart(skidpad, tmp_path):
    summary = skidpad(
        "roads",
        "search",
        "--generator",
        "random",
        "--speed-limit",
        90,
        "--budget",
        20,
        "--out",
        "run",
        "--json",
    ).line
    excused = list((tmp_path / "run" / "excused").iterdir())
    assert summary["excused_failures"] == len(excused) > summary["failures"]
    assert json.loads(excused[0].read_text())["outcome"]["excused"]
    assert "The road's fault" in (tmp_path / summary["report"]).read_text()


def test_report_writes_the_same_page_from_the_folder_alone(skidpad, tmp_path):
    summary = skidpad(
        "test", "planner", "--risk", 1.5, "--budget", 40, "--out", "run", "--json", expect=1
    ).line
    page = (tmp_path / summary["report"]).read_bytes()
    (tmp_path / summary["report"]).unlink()
    assert skidpad("report", "run", "--json").line == summary
    assert (tmp_path / summary["report"]).read_bytes() == page
