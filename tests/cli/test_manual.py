"""The manual's examples are true, and those of the last release still run."""

import re
import shlex
import shutil

import pytest
from program import ROOT
from small_runs import INPUTS, STORED
from test_worlds import frames_of, rows_of, write_video

# What makes an example quick. Each replaces the example's own value, if it has one.
SMALL = {
    "doctor": "--no-fit",
    "test": "--budget 3 --no-shrink --no-billboards",
    "regress": "--budget 3",
    "collect": "--frames 3",
    "harden": "--rounds 1 --frames 64 --budget 2",
    "train driver": "--frames 64",
    "assess": "--model redness.onnx --drawn 2 --mask-iterations 2",
    "billboard attack": "--runs 1 --iterations 1 --cells 2",
    "roads compete": "--repetitions 1 --budget 2",
    "parking search": "--tests 2",
    "billboard study": "--techniques dbb-plus --iterations 1 --runs 1",
    "envelope": "--conditions latency --roads 1",
    "evaluate": "--folds 2",
}
SMALL_IN_GUIDES = SMALL | {
    "assess": "--drawn 1 --functions fading --budget 10",
    "billboard attack": "--runs 1",
}
GATES = ("doctor", "test", "regress")
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]
EXAMPLES = [
    line for line in (STORED / "manual.txt").read_text().splitlines() if not line.startswith("#")
]


def test_the_part_that_the_manual_shows_is_the_one_that_is_built():
    (shown,) = re.findall(
        r"```cpp\n(.*?)```", (ROOT / "docs/reference/extending.md").read_text(), re.DOTALL
    )
    assert shown == (ROOT / "src/skidpad/sim/oracles/stall.cpp").read_text()


@pytest.fixture
def users_files(tmp_path):
    shutil.copytree(INPUTS, tmp_path, dirs_exist_ok=True)
    shutil.copytree(INPUTS / "baseline", tmp_path / "run")
    for run in (tmp_path / "run", tmp_path / "baseline"):
        shutil.copy(run / "cases/000002.json", run / "cases/000123.json")
    shutil.copytree(tmp_path / "run/cases", tmp_path / "run/shrunk")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for name in ("model", "new"):
        for suffix in (".onnx", ".toml"):
            shutil.copy(ROOT / f"models/dave2{suffix}", tmp_path / f"{name}{suffix}")
    for name in ("suite", "past"):
        shutil.copy(INPUTS / "history.jsonl", tmp_path / f"{name}.jsonl")


def made_small(example, sizes):
    words = shlex.split(example, comments=True)[1:]
    small = sizes.get(" ".join(words[:2]), sizes.get(words[0], "")).split()
    for flag in set(words) & {word for word in small if word.startswith("--")}:
        del words[words.index(flag) : words.index(flag) + 2]
    return words + small


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_of_the_last_release_runs(skidpad, users_files, example):
    words = made_small(example, SMALL)
    done = skidpad(*words, expect=None)
    assert done.code in ((0, 1, 4) if words[0] in ("test", "regress") else (0,)), done.err
    assert done.out


def add_recording(skidpad, folder, with_video):
    flags = ("--frames", 200, "--every", 2, "--dusk", 0, "--no-side-cameras", "--seed", 2)
    skidpad("collect", "model.onnx", *flags, "--out", "log")
    for path in (folder / "log").iterdir():
        path.rename(folder / path.name)
    if with_video:
        write_video(folder / "dashcam.mp4", frames_of(folder, rows_of(folder)))


@pytest.mark.parametrize("guide", sorted(path.name for path in (ROOT / "docs/guides").iterdir()))
def test_a_guides_commands_run_in_their_order(skidpad, tmp_path, users_files, data, guide):
    text = (ROOT / "docs/guides" / guide).read_text()
    commands = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    for suffix in (".onnx", ".toml"):
        shutil.copy(INPUTS / f"redness{suffix}", tmp_path / f"signs{suffix}")
    (tmp_path / "fastestdet.onnx").symlink_to(data / "models/fastestdet.onnx")
    if "driving_log.csv" in commands:
        add_recording(skidpad, tmp_path, with_video="dashcam.mp4" in commands)
    if "--out baseline" in commands:
        shutil.rmtree(tmp_path / "baseline")
    assert commands
    for command in commands.splitlines():
        words = made_small(command, SMALL_IN_GUIDES)
        if words[:2] == ["billboard", "attack"] and "--patch" not in words:
            words += ["--rounds", 2]
        done = skidpad(*words, expect=None)
        assert done.code in ((0, 1, 4) if words[0] in GATES else (0,)), (command, done.err)
        assert done.out
    for path in re.findall(r"`(\w+/(?:report\.html|tables))`", text):
        assert (tmp_path / path).exists()


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def test_every_link_leads_somewhere_and_every_page_has_one_to_it():
    reached = {ROOT / "README.md"}
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = (page.parent / path).resolve() if path else page
            assert target.exists(), (page, path)
            reached |= {target} - {page}
            if anchor:
                headings = re.findall(r"^#+ (.*)", prose_of(target), re.MULTILINE)
                names = [re.sub(r"[^\w -]", "", one).replace(" ", "-").lower() for one in headings]
                assert anchor in names, (page, path, anchor)
    assert set(PAGES) <= reached
