import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from firefox import offline_firefox
from program import ROOT, run_program


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def line(self):
        (only,) = self.lines
        return only


def run(*arguments, cwd=None, expect=None):
    done = run_program(arguments, cwd)
    if expect is not None:
        assert done.returncode == expect, done.stderr or done.stdout
    return Result(done.returncode, done.stdout, done.stderr)


@pytest.fixture
def skidpad(tmp_path):
    """Runs the program in a scratch folder, and checks its exit code."""
    return lambda *arguments, expect=0: run(*arguments, cwd=tmp_path, expect=expect)


@pytest.fixture
def own_dave2(tmp_path):
    """A copy of a bundled network that a test may change."""
    shutil.copy(ROOT / "models" / "dave2.toml", tmp_path / "mine.toml")
    return Path(shutil.copy(ROOT / "models" / "dave2.onnx", tmp_path / "mine.onnx"))


@pytest.fixture(scope="session")
def firefox():
    with offline_firefox() as browser:
        yield browser


@pytest.fixture
def open_page(firefox):
    """Opens a file in the browser. An error in its scripts, or a dialog, fails the test."""
    errors = []
    listener = firefox.script.add_javascript_error_handler(errors.append)

    def load(path):
        firefox.get(path.as_uri())
        return firefox

    yield load
    firefox.script.remove_javascript_error_handler(listener)
    assert errors == []


def select(within, css):
    return within.find_elements("css selector", css)


def text_of(element):
    return element.get_property("textContent")


def edit_card(model, old, new):
    card = model.with_suffix(".toml")
    assert old in card.read_text()
    card.write_text(card.read_text().replace(old, new))


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
