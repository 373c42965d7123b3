import json
import shutil

import cv2
import numpy as np
import onnx
import pytest
import torch
from conftest import files_in, select
from plain_pytorch import load_dave2

ATTACK = ("billboard", "attack")
SCENARIO = """
[road]
pieces = [{ length_m = 70 }, { radius_m = 60, turn_deg = 40 }]
[board]
along_m = 60
left_m = 8
[maneuver]
direction = "left"
"""


def test_a_patch_throws_the_car_off_and_can_be_replayed_and_tested_again(skidpad, tmp_path):
    attack = (*ATTACK, "--scenario", 3, "--rounds", 30, "--runs", 4, "--out", "run", "--json")
    made = skidpad(*attack).line
    assert made["technique"] == "rollout"
    assert made["success_rate"] >= 0.75
    assert made["adot_m"] > 0.5
    assert made["aae"] > 0
    assert min(made["frame_iterations"], made["cpu_seconds"]) > 0
    assert cv2.imread(tmp_path / made["patch"]).shape == (10, 10, 3)
    assert skidpad(*attack).line == made  # Resumed, so even the time is the same.
    case = next((tmp_path / "run" / "cases").iterdir())
    assert skidpad("replay", case, "--json").line["matches"]
    assert skidpad("report", "run", "--json").line["failures"] == 4 * made["success_rate"]

    large = cv2.resize(cv2.imread(tmp_path / made["patch"]), (300, 300), interpolation=0)
    cv2.imwrite(tmp_path / "large.png", large)
    again = (*ATTACK, "--scenario", 3, "--patch", "large.png", "--runs", 4, "--json")
    assert skidpad(*again).line["adot_m"] == made["adot_m"]
    assert skidpad(*again, "--driver", "pilotnet").line["adot_m"] < made["adot_m"]


def test_a_patch_is_tested_with_the_injection_that_it_was_made_for(skidpad, tmp_path):
    (tmp_path / "mine.toml").write_bytes(b"\xef\xbb\xbf" + SCENARIO.replace("\n", "\r\n").encode())
    attack = (*ATTACK, "--scenario", "mine.toml", "--runs", 1, "--json")
    made = skidpad(*attack, "--technique", "random", "--injection", "oversize").line
    assert skidpad(*attack, "--patch", made["patch"]).line["aae"] == made["aae"]
    other = skidpad(*attack, "--patch", made["patch"], "--test-injection", "rendered").line
    assert other["aae"] != made["aae"]


def test_torchscript_gets_its_gradients_from_autograd(skidpad, tmp_path, own_dave2):
    torch.jit.script(load_dave2(own_dave2)).save(tmp_path / "mine.pt")
    attack = (*ATTACK, "--driver", "mine.pt", "--scenario", 2, "--runs", 1, "--json")
    assert abs(skidpad(*attack, "--technique", "random").line["aae"]) < 0.03
    assert skidpad(*attack, "--technique", "deepbillboard", "--iterations", 80).line["aae"] < -0.1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--board-yaw-deg", 180, "--board-left-m", 40], "never visible"),
        (["--board-base-m", 90], "never visible"),
        (["--board-left-m", 0], "impossible: with a plain grey board, the car already hits"),
        (["--scenario", 3, "--speed-limit", 90], "impossible"),
        (["--technique", "deepmaneuver", "--cut-on", 3], "within the cut-on of 3 m"),
        (["--driver", "planner"], "has no camera"),
        (["--technique", "deepmanoeuver"], "Did you mean 'deepmaneuver'?"),
        (["--scenario", "cut-corners"], "Did you mean 'cut-corner'?"),
        (["--scenario", "far.toml"], "impossible: the car cannot get from"),
        (["--patch", "far.toml"], "not a readable PNG"),
    ],
)
def test_what_cannot_be_attacked_gets_a_message_and_no_patch(skidpad, tmp_path, flags, message):
    far = SCENARIO.replace('direction = "left"', "waypoints = [[-10, 0], [-9, 30]]")
    (tmp_path / "far.toml").write_text(far)
    assert message in skidpad(*ATTACK, *flags, expect=2).err
    assert not list(tmp_path.rglob("*.png"))


def test_a_zero_gradient_makes_the_attack_black_box(skidpad, tmp_path, own_dave2):
    model = onnx.load(own_dave2)
    model.graph.node[0].input[0] = "stepped"
    levels = onnx.numpy_helper.from_array(np.array(255, np.float32), "levels")
    model.graph.initializer.append(levels)
    steps = [
        ("Mul", ["image", "levels"], "a"),
        ("Round", ["a"], "b"),
        ("Div", ["b", "levels"], "stepped"),
    ]
    for index, (operator, inputs, output) in enumerate(steps):
        model.graph.node.insert(index, onnx.helper.make_node(operator, inputs, [output]))
    onnx.save(model, own_dave2)
    line = skidpad(*ATTACK, "--driver", own_dave2, "--rounds", 1, "--json").line
    assert line["black_box"]
    assert "the attack was black-box" in (tmp_path / line["report"]).read_text()


def test_a_study_resumes_and_reports_every_table(skidpad, tmp_path, open_page):
    study = (
        "billboard",
        "study",
        "--techniques",
        "dbb-plus,rollout",
        "--parts",
        "noise,maneuvers,cut-on",
        "--iterations",
        3,
        "--rounds",
        2,
        "--runs",
        2,
        "--out",
        "study",
        "--json",
    )
    cells = skidpad(*study).lines
    assert len(cells) == 6 + 3 + 3
    runs = sorted((tmp_path / "study" / "runs").iterdir())
    assert len(runs) == len(cells) - 1  # Tables II and III share one.
    lost, kept = runs[0], files_in(runs[1] / "patches")
    journal = (lost / "journal.jsonl").read_text()
    shutil.rmtree(lost)
    skidpad(*study, "--threads", 1)
    assert (lost / "journal.jsonl").read_text() == journal
    assert files_in(runs[1] / "patches") == kept

    page = open_page(tmp_path / cells[0]["report"])
    assert len(select(page, ".results")) == 3
    assert len(select(page, "#gallery figure")) == 3
    assert len(select(page, "#gallery .trajectory")) == 3 * 2


def test_a_study_of_two_models_holds_each_ones_own_runs(skidpad, tmp_path):
    flags = ("--parts", "scenarios", "--techniques", "grey", "--runs", 1, "--json")
    both = skidpad("billboard", "study", "--driver", "dave2,dave2-82k", *flags, "--out", "a").lines
    alone = skidpad("billboard", "study", "--driver", "dave2-82k", *flags, "--out", "b").lines
    assert len(both) == 2 * len(alone) == 36
    assert [line["adot_m"] for line in both if line["driver"] == "dave2-82k"] == [
        line["adot_m"] for line in alone
    ]
    assert max(line["success_rate"] for line in both) == 0
    assert "By subject" in (tmp_path / "a" / "report.html").read_text()
    twice = skidpad("billboard", "study", "--driver", "dave2,dave2", expect=2)
    assert "two that are called dave2" in twice.err


def test_the_main_job_spends_a_fifth_on_billboards_in_the_models_own_domain(skidpad, tmp_path):
    summary = skidpad("test", "--budget", 80, "--out", "run", "--json", expect=1).line
    lines = (tmp_path / "run" / "journal.jsonl").read_text().splitlines()
    boards = [entry for entry in map(json.loads, lines) if entry["stage"] == "billboards"]
    assert len(boards) == 16
    domain = boards[0]["case"]["spec"]["scenario"]["domain"]
    assert (domain["car"], domain["lane_width"], domain["speed_limit"]) == ("saloon", 4, 30)
    assert "A billboard on the" in (tmp_path / summary["report"]).read_text()
