"""The real BeamNGpy client against a stand-in. BeamNG.tech itself takes no part."""

import contextlib
import json
import socket
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from beamng_stand_in import StandIn
from conftest import ASPHALT_CARD, BEND, follow_asphalt, program, program_lines, python
from PIL import Image
from skidpad.beamng import BeamNG

import skidpad

MIRRORED_BEND = [(200 - x, y) for x, y in BEND]
SUPPORT = Path(__file__).parents[1] / "support"


@pytest.fixture
def game():
    with contextlib.closing(StandIn()) as server:
        yield server


@pytest.fixture
def beamng(game):
    with BeamNG(port=game.port) as simulator:
        yield simulator


def test_its_ai_drives_the_road_at_the_given_risk_and_limit(game, beamng):
    trace = skidpad.trace(BEND, beamng.ai, simulator=beamng, risk=0.9, speed_limit=36)
    assert trace.outcome["verdict"] == "PASS"
    (world,) = game.worlds
    assert world.road[:-1] == pytest.approx(trace.nodes @ [1, 1j])
    assert world.last["SetAiAggression"]["aggression"] == 0.9
    assert (world.last["SetAiSpeed"]["speed"], world.last["SetAiSpeed"]["mode"]) == (10, "limit")
    assert world.last["SetDriveInLane"]["lane"] == "on"
    assert "Control" not in world.last
    assert trace.samples["speed_mps"][-1] == pytest.approx(10, abs=0.1)
    assert trace.samples["steer_rad"][30:].mean() > 0.01  # The road bends left.
    with pytest.raises(skidpad.InputError, match="keeps to the right"):
        skidpad.drive([BEND], beamng.ai, simulator=beamng, side="left")


def test_a_camera_model_steers_by_its_frames_in_bends_both_ways(game, beamng):
    model = skidpad.Model(follow_asphalt, ASPHALT_CARD)
    results = skidpad.drive([BEND, MIRRORED_BEND], model, simulator=beamng, lane_width=8)
    assert [result["outcome"] for result in results] == ["PASS", "PASS"]
    assert game.worlds[0].last["OpenCamera"]["pos"] == [0, -0.4, 1.4]
    blind = skidpad.Model(lambda image: [0.0], ASPHALT_CARD)
    assert skidpad.drive([BEND], blind, simulator=beamng, lane_width=8)[0]["outcome"] == "FAIL"


def test_a_billboard_is_pasted_into_its_frames(beamng):
    Image.new("RGB", (2, 2), (255, 0, 0)).save("red.png")
    reds = []

    def watching(image):
        reds.append(np.count_nonzero((image[0, 0] > 0.9) & (image[0, 1] < 0.1)))
        return follow_asphalt(image)

    model = skidpad.Model(watching, ASPHALT_CARD)
    attack = skidpad.attack_billboard(model, simulator=beamng, patch="red.png", runs=1)
    assert max(reds) > 20
    assert attack["runs"] == 1


@pytest.mark.parametrize("fault", ["hang", "crash", "error"])
@pytest.mark.parametrize("kind", ["Hello", "LoadScenario", "SetAiSpeed", "SensorRequest", "Step"])
def test_a_breakdown_is_an_error_and_the_next_drive_connects_afresh(game, fault, kind):
    faults = [fault]
    game.fault = lambda request: faults.pop() if request["type"] == kind and faults else None
    limit_s = 1 if fault == "hang" else 30
    start = time.monotonic()
    with BeamNG(port=game.port, timeout_s=limit_s, load_timeout_s=limit_s) as beamng:
        first, second = skidpad.drive([BEND[:2]] * 2, beamng.ai, simulator=beamng, speed_limit=40)
    assert (first["outcome"], second["outcome"]) == ("ERROR", "PASS")
    assert {"hang": "no answer in 1 s", "error": "out of memory"}.get(fault, "") in first["message"]
    assert time.monotonic() - start < 20


def test_confirm_reports_the_agreement_and_retries_only_errors(game):
    found = skidpad.search_roads("elites", "planner", risk=1.5, budget=60, out="run")
    assert found["failures"] >= 4
    game.fault = lambda request: request["type"] == "Step" and len(game.worlds) == 2 and "crash"
    command = ("confirm", "run", "--port", game.port, "--limit", 4)
    (first,) = program_lines(*command, expect=3)
    assert (first["errors"], first["confirmed"] + first["passed"]) == (1, 3)
    (second,) = program_lines(*command)
    assert len(game.worlds) == 5
    assert game.worlds[-1].last["SetAiAggression"]["aggression"] == 1.5
    outcomes = [
        x["outcome"] for x in json.loads(Path(second["file"]).read_text())["cases"].values()
    ]
    assert (second["errors"], second["agreement"]) == (0, outcomes.count("FAIL") / 4)
    Path(second["file"]).write_text('{"format_version": 2}')
    assert "too new" in program(*command, expect=2).stderr


def test_a_driver_that_fails_everywhere_is_confirmed(beamng):
    straight = skidpad.Driver(lambda task: lambda seen: 0.0)
    skidpad.search_roads("random", straight, budget=2, out="run")
    result = skidpad.confirm("run", beamng, straight)
    assert (result["cases"], result["agreement"]) == (2, 1)


def test_with_nobody_listening_confirm_gives_up_and_claims_no_agreement():
    skidpad.search_roads("elites", "planner", risk=1.5, budget=60, out="run")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        result = skidpad.confirm("run", BeamNG(port=reserved.getsockname()[1]), limit=4)
    assert (result["errors"], result["not_run"], result["agreement"]) == (3, 1, None)


def test_without_the_client_the_error_says_how_to_install_it(game, monkeypatch):
    monkeypatch.setitem(sys.modules, "beamngpy", None)
    with pytest.raises(ImportError, match="-m pip install beamngpy"):
        BeamNG(port=game.port)


def test_the_client_of_the_competitions_simulator_drives_too(game):
    script = f"""
import sys
sys.path[:0] = [sys.prefix + "/old-clients", {str(Path(__file__).parent)!r}, {str(SUPPORT)!r}]
import skidpad
from conftest import ASPHALT_CARD, BEND, follow_asphalt
from skidpad.beamng import BeamNG

print(BeamNG()._address)
with BeamNG(port={game.port}) as old:
    print(old.version.split()[0])
    for driver, lane_m in (old.ai, 4), (skidpad.Model(follow_asphalt, ASPHALT_CARD), 8):
        print(skidpad.drive([BEND], driver, simulator=old, lane_width=lane_m)[0]["outcome"])
"""
    assert python("-c", script).stdout.split() == ["127.0.0.1:64256", "1.24", "PASS", "PASS"]
