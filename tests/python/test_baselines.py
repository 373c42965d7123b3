"""An archive gives Stable-Baselines3's own actions, or is refused with the reason."""

import json
from pathlib import Path

import numpy as np
import pytest
from baselines_archives import GOAL, RECIPES, STEPS, car_at, save

import skidpad


class RecordingLot:
    name = "recording"

    def __init__(self, car):
        self._car = car

    def reset(self, lot):
        self.actions = []
        return self._state()

    def step(self, throttle, steering):
        self.actions.append(np.clip([throttle, steering], -1, 1))
        return self._state()

    def _state(self):
        step = len(self.actions)
        return skidpad.LotState(0, 0, 0, 0, self._car(step), GOAL, success=step == STEPS)


def actions_of(agent, car=car_at):
    lot = RecordingLot(car)
    skidpad.search_parking(agent=agent, simulator=lot, strategy="random", tests=1, log="none")
    return np.array(lot.actions)


@pytest.mark.parametrize("name", RECIPES)
def test_an_archive_acts_as_predict_does_or_is_refused(name):
    want = save(RECIPES[name], Path(name))
    if refusal := RECIPES[name].refusal:
        with pytest.raises(skidpad.InputError, match=refusal):
            actions_of(f"{name}/agent.zip")
    else:
        assert np.ptp(want, axis=0).max() > 0.01
        assert actions_of(f"{name}/agent.zip") == pytest.approx(np.array(want), abs=1e-5)


@pytest.mark.parametrize("name", ["normalised", "normalised-sac", "normalised-key"])
def test_a_normalised_agent_is_refused_without_its_statistics(name):
    want = save(RECIPES[name], Path("logs"))
    statistics = Path("logs/vecnormalize.pkl").rename("elsewhere.pkl")
    with pytest.raises(skidpad.InputError, match="VecNormalize"):
        actions_of("logs/agent.zip")
    Path("logs/agent").mkdir()  # As the RL Zoo keeps them.
    statistics.rename("logs/agent/vecnormalize.pkl")
    assert actions_of("logs/agent.zip") == pytest.approx(np.array(want), abs=1e-5)


@pytest.mark.parametrize("name", ["crossq", "ppo_squash", "sac_flat12", "sac_sde_clip"])
def test_outside_archives_give_their_recorded_action(data, name):
    folder = data / "faults" / "parking" / "archives"
    first = actions_of(folder / f"{name}.zip", lambda step: [0.03, 0.01, 0, 0, 1, 0])[0]
    assert first == pytest.approx(json.loads((folder / "want.json").read_text())[name], abs=1e-5)
