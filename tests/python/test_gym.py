"""The Gymnasium environment is the loop that the commands drive."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import skidpad.gym
from conftest import BEND, program_lines
from gymnasium.utils.env_checker import check_env

import skidpad


@pytest.mark.parametrize("chooses_speed", [False, True])
@pytest.mark.filterwarnings("error")
def test_it_passes_gymnasiums_own_check(chooses_speed):
    camera = skidpad.Camera(width=64, height=48)
    env = gymnasium.make("skidpad/Road-v1", camera=camera, chooses_speed=chooses_speed)
    check_env(env.unwrapped)


def test_a_drive_through_it_equals_that_of_the_drive_command():
    Path("bend.json").write_text(json.dumps(BEND))
    (line,) = program_lines("drive", "bend.json", "--driver", "dave2", "--seed", 4)
    driven = skidpad.trace(BEND, "dave2", frames=True, seed=4)
    env = skidpad.gym.RoadEnv("dave2", roads=[BEND])
    frame, info = env.reset(seed=4)
    margins, rewards = [info["margin_m"]], []
    for sample, seen in zip(driven.samples[:-1], driven.frames, strict=False):
        assert not info["end"]
        assert np.array_equal(frame, seen)
        frame, reward, _, _, info = env.step([sample["asked_steer_rad"] / env.max_steer_rad])
        margins.append(info["margin_m"])
        rewards.append(reward)
    assert (info["end"], line["outcome"]) == ("finished", "PASS")
    assert info["time_s"] == line["sim_seconds"]
    assert min(margins) == pytest.approx(line["min_margin_m"], abs=1e-9)
    assert sum(rewards) == pytest.approx(info["along_m"] - driven.samples["along_m"][0], rel=0.01)


def test_leaving_the_lane_ends_an_episode_and_a_further_step_is_refused():
    env = skidpad.gym.RoadEnv(camera=skidpad.Camera(width=8, height=8))
    env.reset(seed=1)
    while not (step := env.step([1]))[2]:
        assert not step[3]
    assert step[4]["end"] == "left-lane"
    with pytest.raises(skidpad.InputError, match="reset"):
        env.step([0])
