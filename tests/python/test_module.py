"""`import skidpad` with drivers, generators and simulators that are Python objects."""

import json
import math
import os
import signal
import threading
import time
import traceback
from pathlib import Path

import numpy as np
import pytest
from conftest import BEND, HAIRPIN, journal, program_lines, python
from own_driver import driver as pursuit
from own_generator import climber
from program import ROOT

import skidpad

STRAIGHT_ON = skidpad.Driver(lambda task: lambda seen: 0.0, name="straight")


class Bicycle:
    """Rolls without slip, and breaks down on the drives that it is told to."""

    version = "1"

    def __init__(self, breaks=()):
        self.breaks, self.drives = breaks, 0

    def reset(self, scene, start):
        self.scene, self.car = scene, start
        self.drives += 1

    def step(self, steer_rad, pedal, dt_s):
        if self.drives in self.breaks:
            raise skidpad.SimulatorError("the gearbox fell out")
        x, y, heading, speed = self.car[:4]
        x, y = x + speed * dt_s * math.cos(heading), y + speed * dt_s * math.sin(heading)
        heading += speed * dt_s * math.tan(steer_rad) / self.scene.wheelbase_m
        self.car = skidpad.State(x, y, heading, speed + 4 * pedal * dt_s, steer_rad=steer_rad)

    def state(self):
        return self.car

    def frame(self, camera):
        return np.full((camera.height, camera.width, 3), 7, np.uint8)


def test_a_function_gives_what_its_command_does():
    found = skidpad.test("planner", risk=1.5, budget=60, seed=3, out="module")
    flags = ("--risk", 1.5, "--budget", 60, "--seed", 3, "--out", "program")
    (line,) = program_lines("test", "planner", *flags, expect=1)
    assert journal("module") == journal("program")
    assert (found["passed"], found["failures"]) == (False, line["failures"])
    run = skidpad.Run("module")
    assert run.manifest["seed"] == 3
    assert list(map(str, run.failures)) == found["cases"]
    entries = [json.loads(text) for text in journal("module").splitlines()]
    assert [entry["outcome"] for entry in run] == [entry["outcome"] for entry in entries]
    assert skidpad.replay(run.failures[0])["matches"]
    assert skidpad.trace(next(iter(run))).outcome == entries[0]["outcome"]


def test_roads_in_memory_are_driven_and_ranked_as_a_files_are():
    path = ROOT / "examples" / "roads.jsonl"
    records = [json.loads(line) for line in path.read_text().splitlines()]
    assert skidpad.drive(records, "planner") == program_lines("drive", path, "--driver", "planner")
    assert skidpad.prioritize(records) == program_lines("prioritize", path)
    assert [x["id"] for x in skidpad.drive([np.array(BEND), HAIRPIN], "planner")] == [0, 1]


def test_a_trace_has_a_frame_for_each_sample_and_obeys_kinematics():
    trace = skidpad.trace(BEND, "dave2", frames=True)
    samples = trace.samples
    assert trace.frames.shape == (len(samples), 135, 240, 3)
    assert trace.outcome["measures"]["min_margin_m"] == samples["margin_m"].min()
    moved_m = np.hypot(np.diff(samples["x_m"]), np.diff(samples["y_m"]))
    mean_mps = (samples["speed_mps"][1:] + samples["speed_mps"][:-1]) / 2
    assert moved_m == pytest.approx(mean_mps * np.diff(samples["time_s"]), abs=0.01)


def test_a_drivers_frames_are_not_copies_unless_it_keeps_them():
    def filmed(keep):
        def start(task):
            steer = pursuit.start(task)
            return lambda seen: (keep(seen.frame), steer(seen))[1]

        return skidpad.Driver(start, camera=skidpad.Camera(64, 32))

    places, kept = [], []
    film = skidpad.trace(BEND, filmed(lambda frame: None), frames=True).frames
    skidpad.drive([BEND], filmed(lambda frame: places.append(frame.ctypes.data)))
    skidpad.drive([BEND], filmed(kept.append))
    assert len(places) == len(film) - 1 > 100
    assert len(set(places)) == 1
    assert not kept[0].flags.writeable
    assert np.array_equal(kept, film[:-1])


def test_python_objects_give_the_same_run_on_any_threads_and_resume_by_version():
    starts = []

    def start(task):
        starts.append(task)
        return pursuit.start(task)

    def search(out, threads, version="1"):
        driver = skidpad.Driver(start, version=version)
        skidpad.search_roads(climber, driver, budget=20, out=out, threads=threads)
        return journal(out)

    assert search("one", 1) == search("two", 2)
    drives = len(starts)
    search("one", 1)
    assert len(starts) - drives < 20  # Only those that the report shows.
    with pytest.raises(skidpad.InputError, match="holds another run"):
        search("one", 1, version="2")


def test_a_generator_is_sent_the_outcomes_of_its_roads_in_order():
    told = []

    def three_roads(task):
        assert (task.simulations, task.domain["map_size"]) == (9, 200)
        told.extend((yield [HAIRPIN, [(5, 5), (6, 6)], [(20, 20), (90, 20)]]))

    assert skidpad.search_roads(three_roads, STRAIGHT_ON, budget=9)["simulations"] == 2
    assert [outcome["verdict"] for outcome in told] == ["FAIL", "INVALID", "PASS"]


def test_a_failure_of_a_python_driver_replays_only_with_that_driver():
    (case, *_) = skidpad.search_roads("random", STRAIGHT_ON, budget=3)["cases"]
    assert skidpad.replay(case, STRAIGHT_ON)["matches"]
    with pytest.raises(skidpad.InputError, match="was a Python object"):
        skidpad.replay(case)


@pytest.mark.parametrize("threads", [1, 2])
def test_an_exception_comes_back_whole(threads):
    error = KeyError("mine")

    def steer(seen):
        raise error

    with pytest.raises(KeyError) as caught:
        skidpad.test(skidpad.Driver(lambda task: steer), budget=5, threads=threads)
    assert caught.value is error
    assert traceback.extract_tb(error.__traceback__)[-1].name == "steer"


def test_other_threads_run_during_a_call_and_ctrl_c_leaves_a_run_that_can_be_read():
    def interrupt():
        while not (Path("run/journal.jsonl").exists() and journal("run")):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        skidpad.search_roads("random", "planner", budget="2m", out="run")
    assert time.monotonic() - start < 30
    count = len(list(skidpad.Run("run")))
    time.sleep(0.2)
    assert len(list(skidpad.Run("run"))) == count > 0


def test_a_python_simulator_drives_the_car_and_feeds_the_camera():
    colours = set()

    def start(task):
        steer = pursuit.start(task)
        return lambda seen: (colours.add(seen.frame.mean()), steer(seen))[1]

    bicycle = Bicycle()
    trace = skidpad.trace(BEND, skidpad.Driver(start, camera=skidpad.Camera()), simulator=bicycle)
    assert (trace.outcome["verdict"], colours) == ("PASS", {7})
    assert trace.samples[["x_m", "y_m"]][-1].tolist() == bicycle.car[:2]


def test_one_breakdown_is_an_error_and_not_a_failure_but_the_gate_stays_shut():
    options = {"budget": 40, "speed_limit": 20, "min_radius": 40, "map_size": 80}
    assert skidpad.test("planner", simulator=Bicycle(), out="sound", **options)["passed"]
    found = skidpad.test("planner", simulator=Bicycle(breaks=[10]), out="broken", **options)
    assert (found["passed"], found["errors"], found["failures"]) == (False, 1, 0)
    assert found["verdict"] == "inconclusive"
    assert "the gearbox fell out" in journal("broken")
    assert "cannot pass" in Path(found["report"]).read_text()


def returns_roads(task):
    return [BEND]


def yields_one_road(task):
    yield BEND


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: skidpad.test(budgett=5), "budget"),
        (lambda: skidpad.command("road check"), "roads check"),
        (lambda: skidpad.test(lambda seen: 0), "skidpad.Model or skidpad.Driver"),
        (lambda: skidpad.drive([BEND], skidpad.Driver(lambda seen: 0.0)), "function that steers"),
        (lambda: skidpad.drive([BEND], skidpad.Driver(lambda _: lambda _: None)), "answered None"),
        (lambda: skidpad.drive([BEND], skidpad.Driver(lambda _: lambda _: math.nan)), "NaN"),
        (lambda: skidpad.drive([[1, 2, 3]], "planner"), r"roads\[0\]"),
        (lambda: skidpad.drive([BEND], "planner", simulator=object()), "skidpad.Simulator"),
        (lambda: skidpad.drive([BEND], "planner", simulator=Bicycle(), threads=2), "must be 1"),
        (lambda: skidpad.search_roads(returns_roads, "planner"), "must yield"),
        (lambda: skidpad.search_roads(yields_one_road, "planner"), "a road in the list"),
        (lambda: skidpad.compete(["random"], "planner", shard="1/2"), "command line"),
        (lambda: skidpad.test(skidpad.Model(np.mean)), "needs a card"),
        (lambda: skidpad.Run("nowhere"), "nowhere"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises(skidpad.InputError, match=message):
        call()


def test_a_torch_from_a_wheel_is_explained():
    Path("torch/lib").mkdir(parents=True)
    Path("torch/__init__.py").touch()
    Path("torch/lib/libtorch_cpu.so").touch()
    assert "do not import torch" in python("-c", "import skidpad").stderr
    error = python("-c", "import torch, skidpad", expect=1).stderr
    assert "ImportError" in error
    assert "pip uninstall torch" in error


def test_the_names_of_the_sbft_pipeline_and_optional_packages_are_not_imported():
    script = """import sys, importlib.util, skidpad
print([name for name in ("torch", "beamngpy", "highway_env", "shapely") if name in sys.modules])
print(importlib.util.find_spec("code_pipeline"), importlib.util.find_spec("self_driving"))"""
    done = python("-c", script)
    assert (done.stdout, done.stderr) == ("[]\nNone None\n", "")


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("own_driver", "The first leaves its lane after"),
        ("own_generator", "python:climber: "),
        ("torch_model", "The board moves the car by"),
        ("parking_in_highway_env", "of 6 tests fail"),
    ],
)
def test_the_examples_run(example, expected):
    assert expected in python(ROOT / "examples" / "python" / f"{example}.py").stdout


def test_the_five_jobs_give_typed_results_that_are_still_mappings():
    found = skidpad.test("planner", risk=1.5, budget=60, out="run")
    assert (found.verdict, found.passed) == (found["verdict"], False)
    assert found.causes[0].case == found["causes"][0]["case"]
    assert json.loads(json.dumps(found))["failures"] == found.failures
    assert skidpad.doctor("planner").ok
    shrunk = skidpad.shrink(found.cases[0], out="small.json")
    assert shrunk.size_after < shrunk.size_before
    gate = skidpad.regress("run", budget=80)
    (line,) = program_lines("regress", "run", "--budget", 80, "--out", "gate", expect=0)
    assert (gate.reason, gate.newly_failing) == (line["reason"], 0)
    assert skidpad.drive([BEND], "planner")[0].outcome == "PASS"
    with pytest.raises(AttributeError):
        _ = found.no_such_key
