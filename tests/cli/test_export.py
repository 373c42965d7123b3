"""Exported roads, read by pyxodr and checked against ASAM's schemas."""

import json
from importlib.metadata import distribution

import numpy as np
import pytest
import xmlschema
from lxml import etree
from pyxodr.road_objects.network import RoadNetwork
from scipy.interpolate import splev, splprep
from shapely import LineString

SCHEMAS = distribution("scenariogeneration").locate_file("schemas")


@pytest.fixture
def searched(skidpad, tmp_path):
    flags = ("--driver", "planner", "--risk", 1.5, "--budget", 100, "--out", "run")
    skidpad("roads", "search", *flags)
    entries = map(json.loads, (tmp_path / "run" / "journal.jsonl").read_text().splitlines())
    return [entry for entry in entries if entry["outcome"]["verdict"] != "INVALID"]


def spline(points):
    curve, _ = splprep(np.transpose(points), s=0, k=min(3, len(points) - 1))
    return LineString(np.transpose(splev(np.linspace(0, 1, 1500), curve)))


def read_road(path):
    (road,) = RoadNetwork(str(path)).get_roads()
    return road


def test_pyxodr_finds_the_centre_lines_within_five_centimetres(skidpad, tmp_path, searched):
    lines = skidpad("export", "run", "--all", "--out", "out", "--json").lines
    kept = [entry for entry in searched if "excused" not in entry["outcome"]]
    assert len(lines) == len(kept) > 90
    for line, entry in zip(lines, kept, strict=True):
        assert int(line["id"]) == entry["index"]
        read = LineString(read_road(tmp_path / line["file"]).reference_line)
        assert read.hausdorff_distance(spline(entry["case"]["spec"]["road_points"])) < 0.05


@pytest.mark.parametrize(
    ("flags", "lane", "lane_y", "edges_y"),
    [
        ((), -1, 98, [96, 104]),
        (("--side", "left", "--lane-width", 3), 1, 101.5, [96, 104]),
        (("--road-width", 12, "--lane-width", 12), -1, 100, [94, 106]),
        (("--lane-width", 6, "--side", "left"), 1, 100, [96, 104]),
    ],
)
def test_the_scenario_starts_in_the_driven_lane(skidpad, tmp_path, flags, lane, lane_y, edges_y):
    name = '<a> & "é"'
    (tmp_path / "r.json").write_text(
        json.dumps({"id": name, "road_points": [[20, 100], [90, 100]]})
    )
    line = skidpad("export", "r.json", *flags, "--speed-limit", 36, "--out", "o", "--json").line
    path, scenario = tmp_path / line["file"], tmp_path / line["scenario"]
    xmlschema.XMLSchema11(SCHEMAS / "opendrive_17_core.xsd").validate(
        path.read_text().replace('revMinor="6"', 'revMinor="7"')
    )
    xmlschema.XMLSchema(SCHEMAS / "OpenSCENARIO_1_0.xsd").validate(scenario)
    assert etree.parse(path).find("road").get("name") == name

    start = etree.parse(scenario)
    # What CARLA's ScenarioRunner asks for beyond the schema.
    assert start.find("FileHeader").get("revMinor") == "0"
    assert start.find(".//Vehicle//Property").attrib == {"name": "type", "value": "ego_vehicle"}
    assert start.find(".//LogicFile").get("filepath") == path.name
    assert int(start.find(".//LanePosition").get("laneId")) == lane
    assert float(start.find(".//AbsoluteTargetSpeed").get("value")) == pytest.approx(10)
    (section,) = read_road(path).lane_sections
    flow = section.get_lane_from_id(lane).traffic_flow_line
    assert flow[:, 1] == pytest.approx(lane_y)
    assert flow[0, 0] < flow[-1, 0]
    bounds = [one.boundary_line[0, 1] for one in section.lanes] + [section.get_offset_line()[0, 1]]
    assert [min(bounds), max(bounds)] == pytest.approx(edges_y)


def test_the_competitions_layouts_hold_the_same_roads(skidpad, tmp_path, searched):
    failures = [
        one for one in searched if (tmp_path / f"run/cases/{one['index']:06}.json").exists()
    ]
    skidpad("export", "run", "--format", "sdc", "--out", "sdc")
    skidpad("export", "run/cases", "--format", "sbft", "--out", "sbft")
    sdc = json.loads((tmp_path / "sdc" / "sdc-test-data.json").read_text())
    assert len(failures) > 0
    for number, (entry, test) in enumerate(zip(failures, sdc, strict=True), 1):
        points = entry["case"]["spec"]["road_points"]
        assert [[point["x"], point["y"]] for point in test["road_points"]] == points
        assert int(test["_id"]["$oid"]) == entry["index"]
        seconds = entry["outcome"]["measures"]["sim_seconds"]
        assert test["meta_data"]["test_info"] == {"test_outcome": "FAIL", "test_duration": seconds}
        sbft = json.loads((tmp_path / "sbft" / f"test.{number:04}.json").read_text())
        assert (sbft["id"], sbft["road_points"], sbft["test_outcome"]) == (number, points, "FAIL")
        assert LineString(sbft["interpolated_points"][:-1]).within(spline(points).buffer(0.02))
    for folder in ("sdc", "sbft"):
        assert len(skidpad("roads", "check", folder, "--json").lines) == len(failures)
    assert "choose" in skidpad("export", "run", "--out", "sdc", expect=2).err.lower()


def test_a_bad_road_is_named_and_the_others_are_written(skidpad, tmp_path):
    (tmp_path / "r.jsonl").write_text(
        '{"id": "dot", "road_points": [[1, 1]]}\n{"id": "../x", "road_points": [[0, 0], [50, 0]]}\n'
    )
    result = skidpad("export", "r.jsonl", "--out", "out", "--json")
    assert "dot" in result.err
    assert (result.line["id"], result.line["file"]) == ("../x", "out/road-0001.xodr")
