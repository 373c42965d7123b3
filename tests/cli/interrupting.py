"""Runs a command whole, and again through kills, Ctrl-C and a full disk.

SKIDPAD_KILLS=20 is the long form.
"""

import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time

from program import BUILD, run_program

KILLS = int(os.environ.get("SKIDPAD_KILLS", 1))
# Of the times that a run measures, and the pages that show them.
TIMED = re.compile(r'("\w*seconds":) *(\[.*?\]|[-+.e\d]+)')
SHOWING_TIMES = re.compile(r"report\.html|tables/|costs\.json")


class Job:
    def __init__(self, folder, arguments):
        self.folder = folder
        self.out = folder / "run"
        self.arguments = [*map(str, arguments), "--out", "run"]
        self.spread = ["--threads", "2"]

    def start(self, file_bytes=None):
        def prepare():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            if file_bytes is not None:  # Writes then fail as they do on a full disk.
                signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
                resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))

        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        command = [BUILD / "skidpad", *self.arguments, *self.spread]
        return subprocess.Popen(command, cwd=self.folder, preexec_fn=prepare, **pipes)

    def finish(self, *spread):
        done = run_program([*self.arguments, *(spread or self.spread)], self.folder)
        assert done.returncode in (0, 1, 4), done.stderr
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


def assert_same_however_it_is_run(folder, arguments, *spread):
    job = Job(folder, arguments)
    job.spread += spread
    start = time.monotonic()
    whole = job.finish("--threads", "1")
    seconds = time.monotonic() - start
    largest_journal = max(map(len, (whole[name] for name in whole if name.endswith(".jsonl"))))
    shutil.rmtree(job.out)
    moments = random.Random(arguments[0])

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
            assert child.returncode in (0, 1, 4), errors
            assert job.files() == whole
            shutil.rmtree(job.out)
            kept, latest_s = {}, 0.8 * latest_s
        assert_part_of(kept, kept := job.files())
        assert_part_of(kept, whole)
    assert job.finish() == whole
