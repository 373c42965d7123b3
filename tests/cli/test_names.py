"""Ids and names stay text in every file that shows them, as independent readers see it."""

import csv
import json
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from program import ROOT
from small_runs import INPUTS

NAME = "=1+<script>\"x'&\\input{y}%_$.toml"
MARK = "=1+"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.scripts, self.text = 0, ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.scripts += tag == "script"

    def handle_data(self, data):
        self.text += data


def kinds_that_show_the_name(folder):
    """Checks every file, and gives the suffixes of those that hold the name."""
    showing = set()
    for path in folder.rglob("*.*"):
        if path.suffix not in (".html", ".csv", ".tex", ".xml", ".xodr", ".xosc", ".md"):
            continue
        text = path.read_text()
        if MARK not in text:
            continue
        showing.add(path.suffix)
        if path.suffix == ".html":
            assert Page(text).scripts == 1
            assert NAME in Page(text).text
        elif path.suffix == ".csv":
            cells = [cell for row in csv.reader(text.splitlines()) for cell in row]
            assert not any(cell.startswith("=") for cell in cells)
            assert any(NAME in cell for cell in cells)
        elif path.suffix == ".tex":
            assert not re.search(r"\\input|(?<!\\)[%_$<]", text)
        elif path.suffix == ".md":
            assert not re.search(r"(?<!\\)<script", text)
        else:
            values = [
                value for node in ElementTree.parse(path).iter() for value in node.attrib.values()
            ]
            assert any(NAME in value for value in values)
            assert not any(value.startswith("$") for value in values)
    return showing


@pytest.fixture
def planner(tmp_path):
    shutil.copy(ROOT / "src" / "skidpad" / "drivers" / "planner.toml", tmp_path / NAME)
    return NAME


def test_a_drivers_name(skidpad, tmp_path, planner):
    setup = ("--driver", planner, "--risk", 1.5, "--budget", 10)
    contest = ("--generators", "random,crag", "--repetitions", 2, "--sbft-files")
    skidpad("roads", "compete", *setup, *contest, "--out", "out/contest")
    skidpad("test", *setup, "--out", "out/test", expect=1)
    skidpad("regress", "out/test", "--out", "out/regress", expect=4)
    assert kinds_that_show_the_name(tmp_path / "out") == {".html", ".csv", ".tex", ".xml", ".md"}


def test_a_roads_id(skidpad, tmp_path):
    roads = map(json.loads, (INPUTS / "history.jsonl").read_text().splitlines())
    lines = (json.dumps(road | {"id": f"${NAME}{road['id']}"[road["id"] % 2 :]}) for road in roads)
    (tmp_path / "roads.jsonl").write_text("\n".join(lines))
    skidpad("evaluate", "roads.jsonl", "--selector", "curvature", "--out", "out/evaluate")
    skidpad("export", "roads.jsonl", "--out", "out/export")
    for road in (tmp_path / "out" / "export").glob("*.xodr"):
        assert NAME in ElementTree.parse(road).find("road").get("name")
        road.unlink()  # OpenDRIVE has no parameters, so there a name may start with $.
    assert kinds_that_show_the_name(tmp_path / "out") == {".html", ".xosc"}


def test_a_decision_makers_name(skidpad, tmp_path):
    entry = f"[[decision_maker]]\nname = {json.dumps(NAME)}\nrate = 0.5\nmargin = 0.1"
    (tmp_path / "a.toml").write_text(entry)
    flags = ("--model", INPUTS / "redness.onnx", "--assessment", "a.toml", "--functions", "fog")
    skidpad("assess", "--drawn", 2, *flags, "--out", "out")
    assert kinds_that_show_the_name(tmp_path / "out") == {".html", ".csv", ".tex"}


def test_an_id_cannot_forge_a_line_or_steer_the_terminal(skidpad, tmp_path):
    road = {"id": "a\nPASS b\x1b[2J\x9b", "road_points": [[20, 20], [90, 20]]}
    (tmp_path / "road.json").write_text(json.dumps(road))
    for command in (("drive", "--driver", "planner"), ("prioritize",), ("roads", "check")):
        line, *totals = skidpad(*command, "road.json").out.splitlines()
        assert line.isprintable()
        assert "a PASS b" in line
        assert not any("PASS" in total for total in totals)
