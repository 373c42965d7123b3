"""Whoever runs a study's jobs, it must give the tables of a run in one process."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from program import BUILD, ROOT

CONTEST = "roads compete --driver planner --risk 1.5 --generators elites,crag,random"
SMALL_CONTEST = f"{CONTEST} --repetitions 2 --budget 40".split()
BILLBOARDS = "billboard study --parts maneuvers --techniques deepmaneuver --iterations 2 --runs 2"
PARKING = (
    "parking study --strategies random,mlp --tests 3 --runs 1 --models 2 --epochs 1 "
    "--min-progress 0 --rounds 2 --log log.jsonl"
)


def figures(result):
    timeless = ("report", "cpu_seconds")
    return [{k: v for k, v in line.items() if k not in timeless} for line in result.lines]


def journals(study):
    found = {path.relative_to(study): path.read_bytes() for path in study.rglob("journal.jsonl")}
    assert any(found.values())
    return found


def tables(study):
    found = {path.name: path.read_text() for path in (study / "tables").iterdir()}
    assert found
    return found


def start(*arguments, cwd):
    command = [BUILD / "skidpad", *map(str, arguments)]
    return subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, text=True)


def run_together(study, count, cwd):
    shards = [
        start(*study, "--shard", f"{i}/{count}", "--json", cwd=cwd) for i in range(1, count + 1)
    ]
    lines = [json.loads(shard.communicate(timeout=300)[0]) for shard in shards]
    assert [shard.returncode for shard in shards] == [0] * count
    return lines


@pytest.fixture
def short_log(tmp_path):
    lines = (ROOT / "models" / "parking.log.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "log.jsonl").write_text("".join(lines[::10]))


def test_four_shards_at_once_merge_to_the_local_contest(skidpad, tmp_path):
    local = skidpad(*SMALL_CONTEST, "--out", "local", "--json")
    assert sum(line["failures"] for line in local.lines) > 5
    shards = run_together([*SMALL_CONTEST, "--out", "shared"], 4, tmp_path)
    assert [line["jobs"] for line in shards] == [2, 2, 1, 1]
    assert journals(tmp_path / "shared") == journals(tmp_path / "local")
    for _ in range(2):
        assert figures(skidpad("merge", "shared", "--json")) == figures(local)
    assert tables(tmp_path / "shared") == tables(tmp_path / "local")


def test_merge_names_each_shard_that_is_missing_mismatched_or_lost(skidpad, tmp_path):
    def shard(which, *changes):
        (tmp_path / "size.toml").write_text(
            "budget = 5\nrepetitions = 2\n[domain]\nmin-radius = 20"
        )
        skidpad(*CONTEST.split(), "--config", "size.toml", *changes, "--shard", which, "--out", "c")

    def refusal():
        return skidpad("merge", "c", expect=2).err

    assert "holds no shards" in refusal()
    shard("1/4")
    assert "Missing: shard 2-4 of 4" in refusal()
    shard("2/4")
    shard("3/4", "--repetitions", 3)
    shard("4/5")
    assert "Shard 3/4 does not match shard 1/4: options/repetitions is 3, not 2" in refusal()
    assert "Shard 4/5 does not match" in refusal()
    assert "Missing: shard 4 of 4" in refusal()
    (tmp_path / "c" / "shards" / "4-of-5.json").unlink()
    shard("3/4")
    shard("4/4")
    shutil.rmtree(tmp_path / "c" / "runs" / "planner" / "crag_2")
    assert "Shard 2/4 lacks runs/planner/crag_2" in refusal()
    assert not (tmp_path / "c" / "report.html").exists()
    shard("2/4")
    (tmp_path / "size.toml").unlink()
    assert [line["repetitions"] for line in skidpad("merge", "c", "--json").lines] == [2] * 3
    (tmp_path / "c" / "shards" / "1-of-4.json").write_text('{"format_version": 99}')
    assert "1-of-4.json" in refusal()


def test_a_killed_shard_is_named_and_a_running_one_keeps_a_local_run_out(skidpad, tmp_path):
    contest = [*CONTEST.split(), "--budget", "1h", "--out", "c"]
    with start(*contest, "--shard", "1/1", "--threads", 1, cwd=tmp_path) as shard:
        try:
            wait_for((tmp_path / "c" / "runs").exists, shard)
            shard.send_signal(signal.SIGSTOP)
            assert "another skidpad is writing" in skidpad(*contest, expect=2).err
        finally:
            shard.kill()
    assert "Unfinished: shard 1 of 1" in skidpad("merge", "c", expect=2).err


def test_billboard_shards_without_a_shared_disk_can_be_copied_together(
    skidpad, tmp_path, own_dave2
):
    study = [*BILLBOARDS.split(), "--driver", own_dave2.name]
    local = skidpad(*study, "--out", "local", "--json")
    for i in (1, 2):
        skidpad(*study, "--shard", f"{i}/2", "--out", f"node{i}")
        shutil.copytree(tmp_path / f"node{i}", tmp_path / "all" / "study", dirs_exist_ok=True)
    assert journals(tmp_path / "all" / "study") == journals(tmp_path / "local")
    with start("merge", "study", "--json", cwd=tmp_path / "all") as merge:
        merged = [json.loads(line) for line in merge.stdout]
    assert [line["adot_m"] for line in merged] == [line["adot_m"] for line in local.lines]
    card = own_dave2.with_suffix(".toml")
    card.write_text(card.read_text() + "\n[domain]\nspeed_limit = 20\n")
    assert "where subject/sha256 is" in skidpad("merge", "all/study", expect=2).err


@pytest.mark.usefixtures("short_log")
def test_parking_shards_advance_by_rounds_and_merge_does_the_rest(skidpad, tmp_path):
    local = skidpad(*PARKING.split(), "--out", "local", "--json")
    study = [*PARKING.split(), "--out", "shared"]
    assert min(line["rounds_done"] for line in run_together(study, 2, tmp_path)) >= 1
    shutil.copytree(tmp_path / "shared", tmp_path / "early")
    assert figures(skidpad("merge", "early", "--json")) == figures(local)
    for _ in range(3):
        shards = run_together(study, 2, tmp_path)
    assert [(line["rounds_done"], line["rounds"]) for line in shards] == [(4, 4)] * 2
    assert journals(tmp_path / "shared") == journals(tmp_path / "local")
    merged = skidpad("merge", "shared", "--json")
    assert (figures(merged), merged.err) == (figures(local), "")
    assert tables(tmp_path / "shared") == tables(tmp_path / "local")
    log = tmp_path / "log.jsonl"
    log.write_text(log.read_text().split("\n", 1)[1])
    assert "where log_sha256 is" in skidpad("merge", "shared", expect=2).err


def test_the_example_job_array_runs_as_slurm_would_start_it(tmp_path):
    variables = {
        "PATH": f"{BUILD}:/usr/bin:/bin",
        "SLURM_ARRAY_TASK_ID": "16",
        "SLURM_CPUS_PER_TASK": "1",
    }
    script = ["bash", ROOT / "examples" / "study.sbatch", "--budget", "2", "--generators", "crag"]
    done = subprocess.run(script, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert f"skidpad merge {tmp_path}/contest" in done.stdout, done.stderr
    assert [path.name for path in tmp_path.glob("contest/runs/planner/*")] == ["crag_16"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--shard 0/4", "from 1 to N"),
        ("--shard 5/4", "from 1 to N"),
        ("--shard 2", "must be I/N"),
        ("--shard 1/2 --engine ray", "cannot be combined"),
        ("--address auto", "needs --engine ray"),
        ("--engine ray --address nowhere", "must be HOST:PORT"),
    ],
)
def test_bad_ways_to_share_are_refused_before_anything_is_written(
    skidpad, tmp_path, options, message
):
    assert message in skidpad(*SMALL_CONTEST, *options.split(), expect=2).err
    assert not list(tmp_path.iterdir())


def test_without_ray_the_error_says_how_to_install_it(skidpad, tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    python = tmp_path / "bare" / "bin" / "python"
    monkeypatch.setenv("SKIDPAD_PYTHON", str(python))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    (tmp_path / "random.py").write_text("raise SystemExit('a generator, not the library')")
    error = skidpad(*SMALL_CONTEST, "--engine", "ray", expect=2).err
    assert f"{python} -m pip install ray" in error


def wait_for(condition, process):
    deadline = time.monotonic() + 200
    while not (found := condition()):
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def children_of(pid):
    children = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            children += map(int, listing.read_text().split())
    return children


def descendants_of(pid):
    for child in children_of(pid):
        yield pid, child
        yield from descendants_of(child)


def job_under(pid):
    """The worker, the process and the name of a job that runs below this process."""
    for parent, child in descendants_of(pid):
        with contextlib.suppress(OSError):
            words = Path(f"/proc/{child}/cmdline").read_text().split("\0")
            if words[1:2] == ["ray-job"]:
                return parent, child, json.loads(words[2])["job"]
    return None


@pytest.fixture
def ray_home(monkeypatch):
    # Not in tmp_path, which is too long for the name of a socket.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        monkeypatch.setenv("SKIDPAD_PYTHON", os.environ["SKIDPAD_TEST_PYTHON"])
        monkeypatch.setenv("RAY_TMPDIR", home)
        yield Path(home)


TWO_NODES = """import sys, ray.cluster_utils
cluster = ray.cluster_utils.Cluster()
nodes = [cluster.add_node(include_dashboard=False), cluster.add_node()]
print(cluster.address, *(node.all_processes["raylet"][0].process.pid for node in nodes), flush=True)
sys.stdin.read()
cluster.shutdown()"""


@pytest.fixture
def two_nodes(ray_home, monkeypatch):
    """A Ray cluster on loopback that contacts nothing else. Gives its address and raylets."""
    (ray_home / "ray_bootstrap_config.yaml").write_text("{}")  # Or Ray looks for a cloud.
    monkeypatch.setenv("HOME", str(ray_home))
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_USAGE_STATS_REPORT_URL", "")
    command = [os.environ["SKIDPAD_PYTHON"], "-c", TWO_NODES]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cluster:
        address, *raylets = cluster.stdout.readline().decode().split()
        assert address.startswith("127.0.0.1:")
        yield address, map(int, raylets)


def test_a_contest_on_two_ray_nodes_survives_a_killed_worker(skidpad, tmp_path, two_nodes):
    address, (head, second) = two_nodes
    contest = f"{CONTEST} --repetitions 2 --budget 400".split()
    local = skidpad(*contest, "--out", "local", "--json")
    on_ray = [*contest, "--engine", "ray", "--address", address, "--json"]

    def midway():
        if job := job_under(second):
            journal = tmp_path / "ray" / job[2] / "journal.jsonl"
            return job if journal.exists() and journal.stat().st_size > 0 else None
        return None

    with start(*on_ray, "--out", "ray", cwd=tmp_path) as study:
        try:
            wait_for(lambda: job_under(head), study)
            worker, _, name = wait_for(midway, study)
            os.kill(worker, signal.SIGKILL)
            assert not (tmp_path / "ray" / name / "finished.json").exists()
            lines = [json.loads(line) for line in study.communicate(timeout=300)[0].splitlines()]
        finally:
            study.kill()
    assert study.returncode == 0
    assert [line | {"report": ""} for line in lines] == [x | {"report": ""} for x in local.lines]
    assert len(list((tmp_path / "ray").rglob("finished.json"))) == 6
    assert journals(tmp_path / "ray") == journals(tmp_path / "local")
    assert tables(tmp_path / "ray") == tables(tmp_path / "local")

    # Each job makes its own run, so it is a node that finds the folder taken.
    boards = [*BILLBOARDS.split(), *on_ray[-5:], "--out", "boards"]
    assert len(skidpad(*boards).lines) == len(journals(tmp_path / "boards"))
    error = skidpad(*boards, "--injection", "superimposed", expect=2).err
    assert f"on {socket.gethostname()}" in error


@pytest.mark.usefixtures("short_log", "ray_home")
def test_a_local_ray_instance_takes_a_parking_study_through_its_rounds(skidpad, tmp_path):
    local = skidpad(*PARKING.split(), "--out", "local", "--json")
    on_ray = skidpad(*PARKING.split(), "--engine", "ray", "--threads", 2, "--out", "ray", "--json")
    assert figures(on_ray) == figures(local)
    assert tables(tmp_path / "ray") == tables(tmp_path / "local")
