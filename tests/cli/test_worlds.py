"""`world`, and driving in what it makes."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import edit_card, run, select, text_of
from interrupting import assert_same_however_it_is_run
from program import ROOT

CAMERA = {"width": 200, "height": 112, "vertical_fov_deg": 52, "height_m": 1.55, "pitch_deg": -3}
CARDS = ROOT / "examples" / "cards"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """Two drives in the drawn world, whose road is 8 m wide."""
    folder = tmp_path_factory.mktemp("recording") / "log"
    camera = [
        word for key, value in CAMERA.items() for word in (f"--{key}".replace("_", "-"), value)
    ]
    flags = ("--frames", 380, "--every", 2, "--dusk", 0, "--no-side-cameras", "--seed", 2)
    run("collect", *camera, *flags, "--out", folder, expect=0)
    return folder


@pytest.fixture(scope="module")
def built(log):
    return run("world", log, "--out", log.parent / "world", "--json", expect=0).line


@pytest.fixture
def world(built, tmp_path):
    """A copy that a test may move or damage."""
    return Path(shutil.copytree(built["world"], tmp_path / "project" / "my world"))


def rows_of(log):
    return [line.split(",") for line in (log / "driving_log.csv").read_text().splitlines()]


def first_drive(log):
    rows = rows_of(log)
    return rows[: next(i for i, row in enumerate(rows) if i > 0 and float(row[6]) == 0)]


def write_log(folder, rows, images):
    folder.mkdir()
    (folder / "IMG").symlink_to(images / "IMG")
    (folder / "driving_log.csv").write_text("\n".join(map(",".join, rows)))
    return folder


def write_video(path, frames):
    ffmpeg = Path(os.environ["SKIDPAD_ENV"], "bin", "ffmpeg")
    height, width, _ = frames[0].shape
    raw = ["-f", "rawvideo", "-pix_fmt", "bgr24", "-s", f"{width}x{height}", "-r", "7.5"]
    command = [ffmpeg, "-v", "error", *raw, "-i", "-", "-c:v", "mpeg4", "-q:v", "1", path]
    subprocess.run(command, input=b"".join(frame.tobytes() for frame in frames), check=True)
    return path


def frames_of(log, rows):
    return [cv2.imread(str(log / row[0])) for row in rows]


def driven_m(rows):
    return sum(float(row[6]) * 0.44704 * 2 / 15 for row in rows)


def assert_camera(found, wanted, view_deg=3):
    assert found["vertical_fov_deg"] == pytest.approx(wanted["vertical_fov_deg"], abs=view_deg)
    assert found["pitch_deg"] == pytest.approx(wanted["pitch_deg"], abs=1)
    assert found["height_m"] == pytest.approx(wanted["height_m"], rel=0.1)


def test_it_finds_the_camera_and_the_road_that_collect_used(log, built, open_page):
    assert_camera(built["camera"], CAMERA)
    assert built["length_m"] == pytest.approx(driven_m(rows_of(log)), rel=0.03)
    assert built["road_width_m"] == pytest.approx(8, rel=0.06)
    assert built["lane_width_m"] == pytest.approx(4, rel=0.06)
    assert built["splits"] == [f"Split after frame {len(first_drive(log))}: the car stops."]
    page = open_page(Path(built["report"]))
    assert len(select(page, "svg polyline")) == 2 * built["parts"] == 4
    assert all(image.get_property("naturalWidth") == 200 for image in select(page, "img"))
    assert "Rebuilt from 3 m before" in text_of(select(page, "body")[0])


def test_the_same_recording_gives_the_same_world_on_any_threads(skidpad, tmp_path, log, built):
    skidpad("world", log, "--out", "again", "--threads", 1)
    for name in ("world.json", "pictures.bin"):
        assert (tmp_path / "again" / name).read_bytes() == Path(built["world"], name).read_bytes()
    assert "not empty" in skidpad("world", log, "--out", "again", expect=2).err


def test_the_recorded_road_is_judged_by_its_edges(skidpad, world, built, own_dave2):
    def outcomes():
        lines = skidpad("drive", "--world", world, "--driver", own_dave2, "--json").lines
        return [line["outcome"] for line in lines]

    assert outcomes() == ["PASS"] * built["stretches"]
    edit_card(own_dave2, '"right"', '"left"')
    assert outcomes() == ["FAIL"] * built["stretches"]
    error = skidpad("drive", "--world", world, "--road-width", 20, expect=2).err
    assert "cannot change the recorded road" in error


def test_a_drive_beyond_what_is_trusted_is_not_judged(skidpad, world):
    index = json.loads((world / "world.json").read_text())
    (world / "world.json").write_text(json.dumps(index | {"trusted_m": 0.01}))
    result = skidpad("drive", "--world", world)
    assert f"0 passed, 0 failed, 0 invalid, {len(index['stretches'])} not judged" in result.out
    flags = ("--budget", 12, "--no-billboards", "--hazards", "none", "--json")
    line = skidpad("test", "--world", world, *flags, expect=4).line
    assert "strays too far from the recorded path" in line["reason"]


def test_the_recording_gives_defaults_that_cards_and_flags_override(
    skidpad, tmp_path, world, built, own_dave2
):
    def domain(name, *flags):
        search = ("--generator", "random", "--budget", 1, "--driver", own_dave2, "--out", name)
        skidpad("roads", "search", *search, "--world", world, *flags)
        return json.loads((tmp_path / name / "manifest.json").read_text())["settings"]["domain"]

    plain = domain("plain")
    assert plain["road_width"] == pytest.approx(built["road_width_m"], abs=0.01)
    assert (plain["dusk"], plain["min_radius"]) == (0, built["min_radius_m"])
    edit_card(own_dave2, "[image]", "[domain]\nroad_width = 9\n[image]")
    assert domain("card")["lane_width"] == 4.5
    assert domain("flag", "--road-width", 7)["lane_width"] == 3.5
    assert (
        "markings of its recording"
        in skidpad("test", "--world", world, "--markings", "none", expect=2).err
    )


def test_a_run_moves_with_its_world_and_names_one_that_is_missing_or_changed(
    skidpad, tmp_path, world
):
    flags = ("--camera-yaw", 15, "--hazards", "none", "--no-billboards", "--no-shrink", "--json")
    test = ("test", "--budget", 20, *flags)
    skidpad(*test, "--world", world, "--out", "project/run", expect=1)
    moved = (tmp_path / "project").rename(tmp_path / "moved")
    cases = {
        "stretch" in json.loads(path.read_text())["case"]["spec"]["world"]: path
        for path in sorted(moved.glob("run/*/0*.json"))
        if path.parent.name in ("cases", "excused")
    }
    assert len(cases) == 2
    for on_stretch, case in cases.items():
        assert skidpad("replay", case, "--json").line["matches"]
        shrunk = skidpad("shrink", case, "--out", f"{on_stretch}.json", "--json").line
        assert ("of the recorded road" in shrunk["what_matters"]) == on_stretch
        assert shrunk["length_after_m"] < shrunk["length_before_m"]
        assert not skidpad("replay", case, "--world", "drawn", "--json").line["matches"]
    skidpad("report", moved / "run", expect=None)
    assert (
        "resumed"
        in skidpad(
            *test, "--world", moved / world.name, "--out", moved / "run", expect=1
        ).err.lower()
    )
    gate = skidpad("regress", moved / "run", "--budget", 20, "--json", expect=4).line
    assert gate["margin_change_m"]["mean"] == 0
    assert "another world" in skidpad("regress", moved / "run", "--world", "drawn", expect=2).err

    elsewhere = (moved / world.name).rename(tmp_path / "elsewhere")
    assert f"{world}: the world is missing" in skidpad("replay", cases[True], expect=2).err
    assert skidpad("replay", cases[True], "--world", elsewhere, "--json").line["matches"]
    with (elsewhere.rename(moved / world.name) / "pictures.bin").open("ab") as pictures:
        pictures.write(b"!")
    assert f"{world.name}: the world has changed" in skidpad("replay", cases[True], expect=2).err


def test_the_envelope_and_dirt_work_in_a_recorded_look(skidpad, world):
    flags = ("--world", world, "--json")
    line = skidpad("envelope", "dave2", "--conditions", "fog", "--roads", 1, *flags).line
    assert line["holds_to"] > 0.2
    attack = ("--scenario", "dirty-road", "--runs", 1, "--rounds", 1)
    assert skidpad("billboard", "attack", *attack, *flags).line["control_rate"] == 0


def test_a_video_needs_only_a_lane_width_and_is_split_at_a_cut_and_a_stop(skidpad, tmp_path, log):
    rows, cut = rows_of(log), len(first_drive(log))
    frames = frames_of(log, rows[:cut] + rows[cut + 20 :])
    video = write_video(
        tmp_path / "100% dash: cam.mp4", frames[:80] + [frames[79]] * 8 + frames[80:]
    )
    assert "--lane-width" in skidpad("world", video, "--out", "w", expect=2).err
    line = skidpad("world", video, "--lane-width", 4, "--out", "w", "--json").line
    assert_camera(line["camera"], CAMERA, view_deg=5)  # Compression takes the asphalt's grain.
    assert (line["road_width_m"], line["camera"]["rate_hz"]) == (8, 7.5)
    assert line["length_m"] == pytest.approx(driven_m(rows[:cut] + rows[cut + 20 :]), rel=0.1)
    assert [split.split(": ")[1] for split in line["splits"]] == [
        "the car stops.",
        "the picture jumps.",
    ]


def test_a_tub_is_split_where_records_were_deleted(skidpad, tmp_path, log):
    (tmp_path / "tub").mkdir()
    (tmp_path / "tub" / "images").symlink_to(log / "IMG")
    records = (
        {"_index": i, "_timestamp_ms": 133 * i, "cam/image_array": row[0], "user/angle": 0}
        for i, row in enumerate(first_drive(log))
    )
    (tmp_path / "tub" / "catalog_0.catalog").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "tub" / "manifest.json").write_text(json.dumps({"deleted_indexes": [80, 81]}))
    line = skidpad(
        "world", "tub", "--height-m", 1.55, "--pitch-deg", -3, "--out", "w", "--json"
    ).line
    assert (line["camera"]["height_m"], line["camera"]["pitch_deg"]) == (1.55, -3)
    assert line["road_width_m"] == pytest.approx(8, rel=0.06)
    assert line["splits"] == ["Split after frame 80: 2 frames missing."]


def test_a_log_is_split_at_a_missing_image_and_a_jump_in_time(skidpad, tmp_path, log):
    rows = rows_of(log)
    rows[10][0] = "IMG/gone.jpg"
    del rows[80:90]
    result = skidpad("world", write_log(tmp_path / "gaps", rows, log), "--out", "w")
    for words in (
        "gone.jpg",
        "after frame 10: 1 frame missing",
        "after frame 80: time jumps by 1.47 s",
        "2 to 10 are left out",
    ):
        assert words in result.err


def plain_ground(count):
    """A car that drives over grain, with no road."""
    grain = cv2.GaussianBlur(np.random.default_rng(1).uniform(0, 255, (1200, 600)), (0, 0), 2)
    down, right = np.mgrid[0.5:56, -99.5:100]
    ahead, aside = 1.4 * 110 / down, 1.4 * right / down
    for step in range(count):
        places = (np.float32(300 + 10 * aside), np.float32(10 * (ahead + step)))
        ground = cv2.remap(
            3 * grain - 255, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
        )
        ground = 127 + (ground - 127) * np.clip(down / 20, 0, 1)
        yield np.uint8(np.vstack([np.full((56, 200), 200), ground.clip(0, 255)]))[..., None].repeat(
            3, 2
        )


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("still", "no motion"),
        ("noise", "no road"),
        ("field", "no road"),
        ("short", "too little"),
        ("text", "cannot read it as a video"),
    ],
)
def test_a_recording_that_cannot_be_used_says_why_and_leaves_nothing(
    skidpad, tmp_path, log, kind, words
):
    real = frames_of(log, rows_of(log)[30:50])
    noise = np.random.default_rng(0).integers(0, 256, (40, 28, 50, 3), np.uint8)
    frames = {"still": real[:1] * 40, "noise": noise.repeat(4, 1).repeat(4, 2), "short": real}
    video = tmp_path / "clip.mp4"
    if kind == "text":
        video.write_text("not a video")
    else:
        write_video(video, list(frames.get(kind, plain_ground(70))))
    assert words in skidpad("world", video, "--lane-width", 4, "--out", "w", expect=2).err
    assert list(tmp_path.iterdir()) == [video]


def test_published_networks_drive_the_lake_that_they_learnt(skidpad, data):
    line = skidpad("world", data / "recordings/lake-lap", "--out", "lake", "--json").line
    assert_camera(line["camera"], {"vertical_fov_deg": 60, "pitch_deg": -7.6, "height_m": 1.24})
    assert line["length_m"] == pytest.approx(1131, rel=0.03)
    for name in ("udacity-pilotnet", "shastri-lake"):
        model = ("--driver", data / f"models/{name}.onnx", "--card", CARDS / f"{name}.toml")
        lines = skidpad("drive", "--world", "lake", *model, "--json").lines
        assert sum(one["outcome"] == "PASS" for one in lines) >= 0.9 * len(lines)


def test_a_run_in_a_world_is_the_same_on_any_threads_and_after_a_kill(tmp_path, world):
    small = ("--budget", 10, "--hazards", "none", "--no-billboards", "--no-shrink")
    assert_same_however_it_is_run(tmp_path, ["test", "--world", world, "--camera-yaw", 15, *small])
