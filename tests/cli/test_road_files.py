"""Road files and driving logs as people have them."""

import json
import math
import shutil

import pytest
from conftest import run
from program import ROOT

FIRST = [(20, 20), (60, 25), (100, 45.5), (130, 80)]
SECOND = [(150, 120), (140, 160), (110, 180), (60, 180)]
BEND = [(20, 180), (60, 180), (85, 170), (98, 145), (100, 100)]


def rows(points, before="", after=""):
    return "".join(f"{before}{x},{y}{after}\n" for x, y in points)


@pytest.fixture
def read(skidpad, tmp_path):
    """The roads that skidpad finds in a text, by way of exporting them, and its notes."""

    def roads_in(text, name="roads.csv"):
        (tmp_path / name).write_text(text)
        notes = skidpad("export", name, "--format", "sdc", "--out", "out").err
        tests = json.loads((tmp_path / "out" / "sdc-test-data.json").read_text())
        roads_in.outcomes = [test["meta_data"]["test_info"].get("test_outcome") for test in tests]
        return [[(p["x"], p["y"]) for p in test["road_points"]] for test in tests], notes

    return roads_in


@pytest.mark.parametrize(
    "text",
    [
        f"x,y\n{rows(FIRST)}\n{rows(SECOND)}",
        f"# a\nx,y\n{rows(FIRST)}\n# b\n{rows(SECOND)}",
        f"x,y\n{rows(FIRST)}x,y\n{rows(SECOND)}",
        f"name,x,y\n{rows(FIRST, 'a,')}{rows(SECOND, 'b,')}",
        f"x,y,Track ID\n{rows(FIRST, after=',1')}{rows(SECOND, after=',2')}",
        "x,y,x.1,y.1\n"
        + "".join("{},{},{},{}\n".format(*a, *b) for a, b in zip(FIRST, SECOND, strict=True)),
    ],
)
def test_two_roads_stay_two(read, text):
    assert read(text)[0] == [FIRST, SECOND]


@pytest.mark.parametrize(
    ("name", "text", "note"),
    [
        ("a.csv", "id,x,y\n" + "".join(rows([p], f"{i},") for i, p in enumerate(FIRST)), ""),
        ("a.csv", "x,y\n" + rows([FIRST[0], *FIRST]), ""),
        ("a.csv", "id,x,y\n-,m,[m]\n" + rows(FIRST, "#1,"), ""),
        ("a.csv", "x,y,z\n" + rows(FIRST, after=",3"), "'z' is not used"),
        ("a.json", json.dumps({"road_points": [(*p, 0) for p in FIRST]}), "height"),
        ("a.json", json.dumps({"sample_nodes": [(*p, -28, 8) for p in FIRST]}), "height"),
        ("a.json", json.dumps({"road_points": FIRST, "speed_limit": 90}), "'speed_limit'"),
    ],
)
def test_one_road_stays_one_and_what_is_unused_is_named(read, name, text, note):
    roads, notes = read(text, name)
    assert roads == [FIRST]
    assert note in notes
    assert bool(note) == bool(notes)


def test_outcomes_are_read_in_their_usual_spellings(read):
    words = ["FAILED", "passed", "Fail", "crashed"]
    _, notes = read(
        "\n".join(json.dumps({"road_points": FIRST, "outcome": word}) for word in words), "a.jsonl"
    )
    assert read.outcomes == ["FAIL", "PASS", "FAIL", None]
    assert "'crashed'" in notes


def test_a_roads_own_width_and_map_count(skidpad, tmp_path):
    def drive(text, *flags, expect=0):
        (tmp_path / "a.csv").write_text(text)
        return skidpad("drive", "a.csv", *flags, "--json", expect=expect).line

    narrow = "x,y,width\n" + rows(BEND, after=",5")
    assert drive(narrow) == drive(rows(BEND), "--road-width", 5, "--lane-width", 2.5)
    assert drive(narrow) != drive(rows(BEND))
    assert "map" in drive("x,y,map_size\n" + rows(BEND, after=",150"), expect=2)["message"]


@pytest.mark.parametrize("origin", [(-20, -20), (691000, 5334000)])
def test_there_is_no_map_unless_one_is_asked_for(skidpad, tmp_path, origin):
    (tmp_path / "a.csv").write_text(rows((x + origin[0], y + origin[1]) for x, y in FIRST))
    assert skidpad("drive", "a.csv", "--json").line["outcome"] == "PASS"
    assert "no road was judged" in skidpad("drive", "a.csv", "--map-size", 200, expect=2).err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"x;y\n20;20\n800;140\n1.200;260\n", "may group thousands"),
        (b'x,y\n20,20\n800,140\n"1,250",260\n', "may group thousands"),
        ("id;x;y\nŒuvre;20;20\nŒuvre;60;25\n".encode("cp1252"), "Windows-1252"),
    ],
)
def test_what_cannot_be_known_is_named(skidpad, tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    assert cause in skidpad("roads", "check", "a.csv", expect=2).err


def test_the_shared_files_give_their_roads(skidpad, data):
    folder = data / "faults" / "roads"
    for path in folder.glob("two_*.csv"):
        assert len(skidpad("roads", "check", path, "--json").lines) == 2
    for name in ("point_id.csv", "xyz.json", "xyzw.json", "dup.csv", "utm.csv"):
        assert skidpad("roads", "check", folder / name, "--json").line["valid"]
    janus = skidpad("roads", "check", folder / "deepjanus.json", "--json").line
    assert 1 / janus["max_curvature"] == pytest.approx(5, abs=1.5)  # Its own nodes bend so.
    assert skidpad("drive", folder / "width_column.csv", "--json").line["outcome"] == "FAIL"


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    """A folder of frames, and each one's file and steering as a share of 25 degrees."""
    folder = tmp_path_factory.mktemp("log") / "log"
    run("collect", "dave2", "--frames", 60, "--every", 10, "--out", folder, expect=0)
    cells = [row.split(",") for row in (folder / "driving_log.csv").read_text().splitlines()]
    return folder, [(row[0], float(row[3])) for row in cells if row[0].endswith("g")]


def trained_on(skidpad, tmp_path, log):
    """The weights after a little training, which differ if any label does."""
    out = tmp_path / f"{log.stem}.onnx"
    flags = ("--from", ROOT / "models" / "dave2.onnx", "--data", log, "--frames", 64)
    skidpad("train", "driver", *flags, "--out", out, "--threads", 1)
    return skidpad("drive", ROOT / "examples" / "roads.jsonl", "--driver", out, "--json").lines


def test_a_log_gives_the_same_in_any_unit_and_as_a_tub(skidpad, tmp_path, logged):
    source, frames = logged
    folder = shutil.copytree(source, tmp_path / "log")
    units = {"steering": 1, "steering_rad": math.radians(25), "Angle (deg)": 25}
    for i, (name, unit) in enumerate(units.items()):
        lines = [f"{image},{steering * unit!r}\n" for image, steering in frames]
        (folder / f"{i}.csv").write_text(f"image,{name}\n{''.join(lines)}")

    records = [
        {"_index": i, "cam/image_array": image.split("/")[-1], "user/angle": steering}
        for i, (image, steering) in enumerate(frames)
    ]
    old = shutil.copytree(source / "IMG", tmp_path / "old")
    for record in records:
        (old / f"record_{record['_index']}.json").write_text(json.dumps(record))
    new = shutil.copytree(source / "IMG", tmp_path / "new" / "images").parent
    deleted = [record | {"_index": 1000 + record["_index"], "user/angle": 1} for record in records]
    (new / "catalog_0.catalog").write_text("\n".join(map(json.dumps, deleted + records)))
    manifest = [["cam/image_array"], {}, {"deleted_indexes": [one["_index"] for one in deleted]}]
    (new / "manifest.json").write_text("\n".join(map(json.dumps, manifest)))

    first, *others = (
        [line["min_margin_m"] for line in trained_on(skidpad, tmp_path, log)]
        for log in (*(folder / f"{i}.csv" for i in range(3)), old, new)
    )
    for margins in others:
        assert margins == pytest.approx(first, abs=1e-4)
