"""Hazards in the main job, the envelope, and dirt on the road."""

import json
import re

import numpy as np
from conftest import select, text_of
from PIL import Image
from program import ROOT


def hazards_in(folder):
    entries = map(json.loads, (folder / "journal.jsonl").read_text().splitlines())
    settings = [entry["case"]["spec"]["settings"] for entry in entries]
    return {name for one in settings for name in set(one) & set(documented()) if one[name]}


def documented():
    rows = re.findall(r"^\| `(\w+)` \|.*\| (\S+) to (\S+) \| (\S+) to (\S+) \|", MANUAL, re.M)
    return {name: [float(n.replace("\u2212", "-")) for n in numbers] for name, *numbers in rows}


MANUAL = (ROOT / "docs/reference/hazards.md").read_text()


def test_the_manuals_ranges_are_the_programs(skidpad):
    words = " ".join(skidpad("test", "--help").out.split())
    everyday = re.findall(r"--([a-z-]+) LOW:HIGH [^(]*\(everyday (\S+):([\d.]+)", words)
    assert {n.replace("-", "_"): [float(a), float(b)] for n, a, b in everyday} == {
        name: numbers[2:] for name, numbers in documented().items()
    }
    for name, (low, high, *_) in documented().items():
        refusal = skidpad("test", "planner", "--" + name.replace("_", "-"), 1e4, expect=2).err
        assert f"{low:g} to {high:g}" in refusal


def test_only_the_main_job_has_hazards_unasked_and_a_flag_takes_them_away(skidpad, tmp_path):
    small = ("--budget", 100, "--threads", 1)
    skidpad("test", "planner", *small, "--out", "a", expect=None)
    assert {"latency", "wet_road"} < hazards_in(tmp_path / "a")
    skidpad("test", "planner", *small, "--hazards", "none", "--out", "b", expect=None)
    skidpad("roads", "search", "--driver", "planner", *small, "--out", "c")
    assert hazards_in(tmp_path / "b") == hazards_in(tmp_path / "c") == set()


def test_an_unknown_condition_is_refused_with_the_known_ones(skidpad, tmp_path):
    (tmp_path / "snow.toml").write_text("[domain]\nsnow = 1\n")
    for words in (("envelope", "--conditions", "rian"), ("test", "--config", "snow.toml")):
        refusal = skidpad(*words, expect=2).err
        assert all(name in refusal for name in documented())
    assert not (tmp_path / "skidpad-runs").exists()


def test_every_limit_replays_and_the_report_shows_both_models(skidpad, tmp_path, open_page):
    flags = ("--conditions", "camera-yaw,latency,fog", "--roads", 2, "--out", "run", "--json")
    lines = skidpad("envelope", "dave2", "planner", *flags).lines
    limits = {(line["driver"], line["condition"]): line for line in lines}
    assert len(limits) == 6
    assert limits["planner", "fog"]["holds_to"] == 1
    assert limits["planner", "fog"]["failing_case"] is None
    yaw = limits["dave2", "camera_yaw"]
    assert 0 < abs(yaw["holds_to"]) < abs(yaw["fails_at"]) <= abs(yaw["other_way"]["fails_at"])
    for line in lines:
        for level, case, outcome in (
            (line["holds_to"], line["passing_case"], "PASS"),
            (line["fails_at"], line["failing_case"], "FAIL"),
        ):
            if case is None:
                continue
            replay = skidpad("replay", case, "--json").line
            assert (replay["outcome"], replay["matches"]) == (outcome, True)
            stored = json.loads((tmp_path / case).read_text())["case"]["spec"]["settings"]
            assert stored.get(line["condition"], 0) == level
    assert skidpad("envelope", "dave2", "planner", *flags, "--threads", 1).lines == lines
    captions = list(map(text_of, select(open_page(tmp_path / yaw["report"]), ".limit p")))
    assert f"dave2: Fails at {yaw['fails_at']:g}°" in captions
    assert "planner: Holds at 1" in captions


def test_a_white_frame_is_not_the_models_fault(skidpad):
    flags = ("--driver", "dave2", "--exposure", 8, "--dusk", 0, "--budget", 3, "--json")
    line = skidpad("roads", "search", "--generator", "random", *flags).line
    assert (line["failures"], line["excused_failures"]) == (0, 3)


def test_a_model_that_cannot_drive_has_no_envelope(skidpad):
    flags = ("--conditions", "rain", "--camera-yaw", 15, "--roads", 2, "--json")
    line = skidpad("envelope", *flags).line
    assert (line["holds_to"], line["passing_case"], line["fails_at"]) == (None, None, 0)


def test_dirt_on_the_road_is_grey_steers_the_car_and_has_a_control(skidpad, tmp_path, data):
    attack = ("billboard", "attack", "--scenario", "dirty-road", "--runs", 2, "--json")
    attack += ("--driver", data / "models" / "shastri-lake.onnx")
    attack += ("--card", ROOT / "examples" / "cards" / "shastri-lake.toml")
    made = skidpad(*attack).line
    assert (made["success_rate"], made["control_rate"]) == (1, 0)
    assert 0 < made["seconds_to_depart"] < 10
    quick = ("--iterations", 1, "--cut-on", 1, "--clean-run", "false")
    published = skidpad(*attack, "--technique", "deepmaneuver", *quick).line
    random = skidpad(*attack, "--technique", "random").line
    assert abs(published["aae"]) > 2 * abs(random["aae"])
    for line in (made, published, random):
        picture = np.asarray(Image.open(tmp_path / line["patch"]).convert("RGB"))
        assert np.ptp(picture, axis=2).max() == 0 < np.ptp(picture)
