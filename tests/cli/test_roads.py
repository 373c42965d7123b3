import json
import re
from collections import Counter

import numpy as np
import pytest
from program import ROOT

STRAIGHT = [[20, 100], [120, 100]]


def write_roads(path, roads):
    path.write_text("".join(json.dumps(road) + "\n" for road in roads))
    return path


def test_check_agrees_with_every_reference_road(skidpad, data):
    path = data / "roads" / "road-validity.jsonl"
    results = skidpad("roads", "check", path, "--rules", "sbft", "--json").lines
    references = map(json.loads, path.read_text().splitlines())
    for result, reference in zip(results, references, strict=True):
        assert result["id"] == reference["id"]
        if "throws" in reference:
            assert not result["valid"]
            assert "node_count" not in result
            continue
        for key in ("valid", "message", "node_count"):
            assert result[key] == reference[key]
        for key in ("road_length", "direction_coverage", "max_curvature"):
            assert result[key] == pytest.approx(reference[key], abs=1e-6)


def test_the_planner_drives_every_real_road(skidpad, data):
    flags = ("--driver", "planner", "--no-validate", "--json")
    results = skidpad("drive", data / "beamng" / "beamng-roads.jsonl", *flags).lines
    assert len(results) == 2678
    assert {result["outcome"] for result in results} <= {"PASS", "FAIL"}
    assert len(skidpad("drive", data / "beamng" / "sdc-test-data.sample.json", *flags).lines) == 20


def test_a_bad_road_is_a_result_and_the_others_run(skidpad, tmp_path):
    roads = [
        {"id": 1, "road_points": [[0, 0]]},
        {"id": "=é<b>", "road_points": STRAIGHT},
        {"id": "far", "road_points": [[300, 300], [400, 300]]},
        {"id": "own map", "road_points": [[300, 300], [400, 300]], "map_size": 500},
    ]
    path = write_roads(tmp_path / "my röads.jsonl", roads)
    tuning = (ROOT / "src" / "skidpad" / "drivers" / "planner.toml").read_text()
    (tmp_path / "centred.toml").write_text(re.sub("line_shift_m.*", "line_shift_m = 0", tuning))
    results = skidpad("drive", path, "--driver", "centred.toml", "--map-size", 200, "--json").lines
    assert [result["id"] for result in results] == [road["id"] for road in roads]
    assert [result["outcome"] for result in results] == ["INVALID", "PASS", "INVALID", "PASS"]
    assert results[0]["min_margin_m"] is None
    assert results[1]["min_margin_m"] == pytest.approx(2 - 2.039 / 2)


def test_a_road_at_the_documented_size_is_driven(skidpad, tmp_path):
    x = np.linspace(50, 50_050, 100_000)
    np.savetxt(tmp_path / "long.csv", np.c_[x, 100 + 20 * np.sin(x / 50)], delimiter=",")
    flags = ("--driver", "planner", "--map-size", 60_000, "--json")
    result = skidpad("drive", "long.csv", *flags).line
    assert result["outcome"] == "PASS"
    assert result["sim_seconds"] > 50_000 / (70 / 3.6)


def gentle_roads(count):
    """Made here, so that they share nothing with the generator of the training roads."""
    rng = np.random.default_rng(2026)
    for index in range(count):
        bends = [np.full(rng.integers(10, 50), rng.uniform(-1, 1) / 30.5) for _ in range(12)]
        heading = rng.uniform(0, 2 * np.pi) + np.cumsum(np.concatenate(bends)[:160])
        points = 250 + np.cumsum(np.c_[np.cos(heading), np.sin(heading)], axis=0)
        yield {"id": index, "road_points": points[::4].tolist(), "map_size": 500}


@pytest.mark.parametrize("network", ["dave2", "pilotnet"])
def test_bundled_networks_keep_their_lane_on_unseen_roads(skidpad, tmp_path, network):
    path = write_roads(tmp_path / "roads.jsonl", gentle_roads(100))
    flags = ("--driver", network, "--speed-limit", 25, "--oob-tolerance", 0.1, "--json")
    assert Counter(road["outcome"] for road in skidpad("drive", path, *flags).lines)["PASS"] >= 98


@pytest.mark.parametrize("network", ["dave2", "pilotnet"])
def test_bundled_networks_keep_the_middle_of_the_track(skidpad, tmp_path, network):
    path = write_roads(tmp_path / "roads.jsonl", gentle_roads(10))
    track = ("--road-width", 12, "--lane-width", 12, "--markings", "edges-only", "--car", "compact")
    results = skidpad("drive", path, "--driver", network, *track, "--speed-limit", 40, "--json")
    assert min(road["min_margin_m"] for road in results.lines) > 4  # 5.05 in the very middle.


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["drive", "r.json", "--speed-limt", "5"], "Did you mean '--speed-limit'?"),
        (
            ["drive", "r.json", "--oob-tolerance", "0,5"],
            '--oob-tolerance = "0,5": must be a number',
        ),
        (["drive", "r.json", "--driver", "dave"], "Did you mean 'dave2'?"),
        (["drive", "r.json", "--lane-width", "9"], "must not exceed the road's width of 8 m"),
        (["drive", "r.json", "--config", "c.toml"], "c.toml: speedlimit: unknown setting. Did you"),
        (["drive", "missing.json"], "missing.json: cannot be opened"),
        (["drive"], "needs ROADS"),
        (["dirve"], "Did you mean 'drive'?"),
        (["test", "--budget", "soon"], '--budget = "soon": must be a count'),
        (["test", "--threads", "0"], "--threads = 0: must be a whole number from 1"),
        (["roads", "search", "--generator", "elite"], "Did you mean 'elites'?"),
        (["replay", "r.json"], "has no format_version"),
        (["report", "."], "not a run folder"),
    ],
)
def test_bad_usage_is_explained_and_leaves_nothing(skidpad, tmp_path, arguments, message):
    write_roads(tmp_path / "r.json", [{"road_points": STRAIGHT}])
    (tmp_path / "c.toml").write_text("speedlimit = 5\n")
    result = skidpad(*arguments, expect=2)
    assert message in result.err
    assert result.out == ""
    assert {path.name for path in tmp_path.iterdir()} == {"r.json", "c.toml"}


def test_a_flag_overrides_the_config_file_which_overrides_the_card(skidpad, tmp_path, own_dave2):
    write_roads(tmp_path / "r.json", [{"road_points": STRAIGHT}])
    with own_dave2.with_suffix(".toml").open("a") as card:
        card.write("[domain]\nspeed_limit = 18\njitter = 0\n")
    (tmp_path / "c.toml").write_bytes(b"\xef\xbb\xbfjson = true\r\nSpeed-Limit = 9\r\n")

    def seconds(*flags):
        return skidpad("drive", "r.json", "--driver", own_dave2, *flags).line["sim_seconds"]

    assert seconds("--json") == pytest.approx(94 / 5, abs=1.5)
    assert seconds("--config", "c.toml") == pytest.approx(94 / 2.5, abs=1.5)
    assert seconds("--config", "c.toml", "--speed-limit", 36) == pytest.approx(94 / 10, abs=1.5)
