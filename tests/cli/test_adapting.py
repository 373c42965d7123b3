"""`collect`, `train driver --from`, `doctor --data` and `harden`."""

import csv
import re
import shutil
import subprocess

import cv2
import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from conftest import edit_card, files_in, run
from program import BUILD, ROOT
from test_model_formats import export, make, run_network


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    folder = tmp_path_factory.mktemp("log") / "my främes"
    run("collect", "dave2", "--frames", 150, "--every", 10, "--out", folder, expect=0)
    return folder


def rows_of(folder):
    return list(csv.reader((folder / "driving_log.csv").read_text().splitlines()))


def dave2_steering(paths, model=ROOT / "models" / "dave2.onnx"):
    images = np.stack([cv2.imread(path)[..., ::-1] for path in paths]).transpose(0, 3, 1, 2)
    session = onnxruntime.InferenceSession(model)
    return session.run(None, {"image": images.astype(np.float32) / 255})[0][:, 0]


def test_collected_labels_follow_udacitys_conventions(frames):
    rows = rows_of(frames)
    assert len(rows) == 150
    assert all(re.fullmatch(r"IMG/center_\d{4}(_\d\d){5}_\d{3}\.jpg", row[0]) for row in rows)
    steering, _, _, mph = np.array([row[3:] for row in rows], float).T
    assert mph.max() == pytest.approx(30 / 1.609, rel=0.05)
    # dave2 gives a share of 25° to the right, as the log should.
    centre, left, right = (dave2_steering(frames / row[i] for row in rows) for i in range(3))
    assert np.corrcoef(steering, centre)[0, 1] > 0.9
    assert np.polyfit(steering, centre, 1)[0] == pytest.approx(1, abs=0.2)
    assert left.mean() > centre.mean() > right.mean()


def test_collect_takes_any_camera_and_replaces_nothing(skidpad, tmp_path):
    flags = ("--width", 64, "--height", 48, "--frames", 30, "--no-side-cameras")
    for threads in (1, 3):
        skidpad("collect", *flags, "--threads", threads, "--out", threads)
    assert files_in(tmp_path / "1" / "IMG") == files_in(tmp_path / "3" / "IMG")
    assert cv2.imread(tmp_path / "1" / rows_of(tmp_path / "1")[0][0]).shape == (48, 64, 3)
    skidpad("collect", *flags, "--out", 1, expect=2)


def windows(row):
    return ",".join(
        [f"C:\\Users\\Zoë\\data\\{cell}".replace("/", "\\") for cell in row[:3]] + row[3:]
    )


def decimal_commas(row):
    return row[:3] + [cell.replace(".", ",") for cell in row[3:]]


@pytest.mark.parametrize(
    ("header", "spell"),
    [
        ("center,left,right,steering,throttle,brake,speed\n", ", ".join),
        ("", windows),
        ("", lambda row: ",".join(row[:3] + [f"{float(cell):E}" for cell in row[3:]])),
        ("", lambda row: ", ".join(decimal_commas(row))),
        ("\ufeffMy laps\n\n", lambda row: ";".join(decimal_commas(row))),
        ("Steering Angle,Image\n", lambda row: f"{row[3]},{row[0]}"),
    ],
)
def test_a_log_reads_the_same_as_people_have_it(skidpad, frames, header, spell):
    saved = frames / "saved.csv"
    saved.write_text(header + "\r\n".join(map(spell, rows_of(frames))))
    result = skidpad("doctor", "dave2", "--data", saved, "--json")
    assert result.err == ""
    assert result.line == skidpad("doctor", "dave2", "--data", frames, "--json").line


def test_ambiguous_logs_stop_and_bad_rows_are_named(skidpad, frames):
    rows = rows_of(frames)
    saved = frames / "bad.csv"
    saved.write_text("\n".join(",".join(decimal_commas(row)) for row in rows))
    assert "decimal commas" in skidpad("doctor", "--data", saved, expect=2).err
    rows[4][0] = "IMG/gone.jpg"
    saved.write_text("\n".join(map(",".join, rows)))
    assert "line 5: the image 'gone.jpg'" in skidpad("doctor", "--data", saved).err


@pytest.mark.parametrize(
    ("old", "new", "flags", "diagnosis"),
    [
        ("", "", ("--side", "left"), "strange-world"),
        ('"right"', '"left"', ("--side", "left"), "inverted"),
        ("range = [0, 1]", "range = [0, 255]", ("--side", "left"), "wrong-image"),
        ("range = [0, 1]", "range = [0, 1]\nmean = 5\nstd = 0.01", (), "wrong-card"),
        ("width = 240", "width = 480", ("--side", "left"), "wrong-image"),
    ],
)
def test_a_log_tells_a_wrong_card_from_a_strange_world(
    skidpad, frames, own_dave2, old, new, flags, diagnosis
):
    edit_card(own_dave2, old, new)
    line = skidpad(
        "doctor", own_dave2, "--data", frames, *flags, "--no-fit", "--json", expect=1
    ).line
    assert line["diagnosis"] == diagnosis
    remedies = [
        text for text in line["findings"] if re.search("skidpad (world|train|collect)", text)
    ]
    assert len(remedies) == (3 if diagnosis == "strange-world" else 0)
    assert not remedies or f"skidpad world '{frames}" in remedies[0]


def test_an_adapted_model_keeps_its_graph_and_says_what_it_is(skidpad, tmp_path, own_dave2):
    original = files_in(tmp_path)
    adapt = ("train", "driver", "--from", own_dave2, "--side", "left", "--frames", 12_000)
    assert "already exists" in skidpad(*adapt, "--out", own_dave2, expect=2).err
    skidpad(*adapt, "--out", "left.onnx")
    assert original.items() <= files_in(tmp_path).items()
    assert onnx.load(tmp_path / "left.onnx").graph.node == onnx.load(own_dave2).graph.node

    flags = ("--side", "left", "--budget", 4, "--no-billboards", "--no-shrink", "--json")
    assert not skidpad("test", own_dave2, *flags, expect=1).line["doctor"]["ok"]
    line = skidpad("test", "left.onnx", *flags, expect=None).line
    assert line["doctor"]["ok"]
    assert "left.onnx is not the original mine.onnx" in line["caveats"][0]
    assert line["caveats"][0].split(":")[0] in (tmp_path / line["report"]).read_text()


def test_a_log_alone_decides_what_is_learnt(skidpad, tmp_path, frames):
    rows = [[*row[:3], "0.5", *row[4:]] for row in rows_of(frames)]
    (frames / "right.csv").write_text("\n".join(map(",".join, rows)))
    data = ("--data", frames / "right.csv", "--data-share", 1, "--frames", 4000)
    skidpad("train", "driver", "--from", "dave2", *data, "--out", "m.onnx")
    steering = dave2_steering((frames / row[0] for row in rows), tmp_path / "m.onnx")
    assert np.median(steering) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(("name", "how"), [("gru", "legacy"), ("channels-last", "dynamo")])
def test_onnx_runtime_agrees_on_an_adapted_export(skidpad, tmp_path, name, how):
    network, inputs = make(name)
    export(network, inputs, how, tmp_path / "own.onnx")
    skidpad("doctor", "own.onnx", "--no-fit", expect=1)
    skidpad("train", "driver", "--from", "own.onnx", "--frames", 256, "--out", "new.onnx")
    inputs = (inputs[0][:1], *inputs[1:])

    def peer(path):
        session = onnxruntime.InferenceSession(path)
        feed = zip(session.get_inputs(), map(torch.Tensor.numpy, inputs), strict=True)
        return session.run(None, {port.name: values for port, values in feed})[0].flatten()

    ours = run_network(tmp_path / "new.onnx", inputs)[0]
    np.testing.assert_allclose(ours, peer(tmp_path / "new.onnx"), atol=1e-4)
    assert abs(ours[0] - peer(tmp_path / "own.onnx")[0]) > 1e-3


def test_harden_learns_from_a_run_and_resumes(skidpad, tmp_path, own_dave2):
    edit_card(own_dave2, "full_lock_deg = 25", "full_lock_deg = 14")
    search = ("--generator", "random", "--budget", 16, "--out", "run")
    skidpad("roads", "search", "--driver", own_dave2, *search)
    before = own_dave2.read_bytes()
    harden = ("harden", "run", "--rounds", 1, "--frames", 8000, "--budget", 24, "--json")
    line = skidpad(*harden, "--out", "hard").line
    assert line["after"]["failures"] < line["before"]["failures"]
    assert own_dave2.read_bytes() == before
    assert skidpad(*harden, "--out", "hard").line == line
    assert "holds another run" in skidpad(*harden, "--out", "run", expect=2).err
    assert skidpad("regress", "run", "--driver", line["model"], "--json", expect=None).line["fixed"]
    assert "is not the original" in (tmp_path / line["report"]).read_text()


def test_the_guide_leads_from_a_model_file_to_a_gate(tmp_path):
    shutil.copy(ROOT / "models" / "dave2.onnx", tmp_path / "model.onnx")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    guide = (ROOT / "docs" / "tutorial.md").read_text()
    blocks = re.findall(r"```sh\n(.*?)```", guide, re.DOTALL)
    workflow = (ROOT / "examples" / "github-gate.yml").read_text()
    gate = re.search(r"skidpad regress .*", workflow)[0]
    assert gate in blocks[-1]
    # The same commands with less work. Only those that find fault may exit with 1.
    script = "\n".join(blocks).replace("--out baseline", "--out baseline --budget 45")
    script = script.replace("--out gate", "--out gate --budget 60")
    script = re.sub(r"(skidpad (doctor|test) [^#\n]*)", r"\1 || test $? = 1 ", script)
    environment = {"PATH": f"{BUILD}:/usr/bin:/bin"}
    subprocess.run(["bash", "-e", "-c", script], cwd=tmp_path, env=environment, check=True)
    assert "PASS: model.onnx has no new failure" in (tmp_path / "gate" / "summary.md").read_text()
    assert "# fitted" in (tmp_path / "model.toml").read_text()
