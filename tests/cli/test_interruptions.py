"""Every kind of run survives kills, Ctrl-C and a full disk. SKIDPAD_KILLS=20 is the long form."""

import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from program import BUILD
from small_runs import INPUTS, RUNS

KILLS = int(os.environ.get("SKIDPAD_KILLS", 1))
# Of the times that a run measures, and the pages that show them.
TIMED = re.compile(r'("\w*seconds":) *(\[.*?\]|[-+.e\d]+)')
SHOWING_TIMES = re.compile(r"report\.html|tables/|costs\.json")


class Job:
    def __init__(self, folder, kind):
        self.folder = shutil.copytree(INPUTS, folder)
        self.out = folder / "run"
        self.command = [BUILD / "skidpad", *RUNS[kind].split(), "--out", "run", "--threads", "2"]

    def start(self, file_bytes=None):
        def prepare():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            if file_bytes is not None:  # Writes then fail as they do on a full disk.
                signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
                resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))

        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(self.command, cwd=self.folder, preexec_fn=prepare, **pipes)

    def finish(self):
        child = self.start()
        errors = child.communicate()[1]
        assert child.returncode in (0, 1, 4), errors
        return self.files()

    def files(self):
        """Whole files, and the whole lines of journals."""
        found = {}
        for path in self.out.rglob("*"):
            name = str(path.relative_to(self.out))
            if path.is_file() and path.suffix != ".unfinished":
                text = path.read_bytes().decode("latin-1")
                if path.suffix == ".jsonl":
                    text = text[: text.rfind("\n") + 1]
                elif path.suffix == ".json" and not re.match(r".*(cases|shrunk|excused)/", name):
                    text = TIMED.sub(r"\1", text)
                found[name] = "" if SHOWING_TIMES.search(name) else text
        return found


def assert_part_of(part, whole):
    for name, text in part.items():
        assert whole[name].startswith(text) if name.endswith(".jsonl") else whole[name] == text, (
            name
        )


@pytest.mark.parametrize("kind", RUNS)
def test_nothing_finished_is_lost_and_the_resumed_run_is_the_same(tmp_path, kind):
    job = Job(tmp_path / "work", kind)
    start = time.monotonic()
    whole = job.finish()
    seconds = time.monotonic() - start
    largest_journal = max(map(len, (whole[name] for name in whole if name.endswith(".jsonl"))))
    shutil.rmtree(job.out)
    moments = random.Random(kind)

    child = job.start(file_bytes=max(largest_journal // 3, 1000))
    assert "File too large" in child.communicate()[1]
    assert child.returncode == 3
    kept = job.files()
    assert_part_of(kept, whole)

    for stop in [signal.SIGINT] * max(1, KILLS // 4) + [signal.SIGKILL] * KILLS:
        latest_s = seconds * (1 if KILLS > 1 else 0.5)
        while True:
            child = job.start()
            time.sleep(moments.uniform(0, latest_s))
            child.send_signal(stop)
            errors = child.communicate(timeout=30)[1]
            if child.returncode == -stop:
                break
            # It finished first, so start afresh.
            assert child.returncode in (0, 1), errors
            assert job.files() == whole
            shutil.rmtree(job.out)
            kept, latest_s = {}, 0.8 * latest_s
        assert_part_of(kept, kept := job.files())
        assert_part_of(kept, whole)
    assert job.finish() == whole


def test_an_empty_file_of_openmp_does_no_harm_and_none_is_left(tmp_path):
    """A killed process leaves one under its id, which a later process gets again."""
    (tmp_path / "road.json").write_text("[[20, 20], [45, 20]]")
    script = 'left=/dev/shm/__KMP_REGISTERED_LIB_$$_$(id -u); : >$left; echo $left; exec "$@"'
    command = ["sh", "-c", script, "sh", BUILD / "skidpad", "drive", "road.json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0
    assert not Path(done.stdout.splitlines()[0]).exists()
