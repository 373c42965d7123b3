"""Saves an agent of each algorithm and policy option with Stable-Baselines3 and sb3-contrib.

`python baselines_archives.py FOLDER` writes them all, each with its actions in want.json.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import gymnasium as gym
import numpy as np
import sb3_contrib as contrib
import stable_baselines3 as sb3
import torch
from sb3_contrib.common.wrappers import TimeFeatureWrapper
from stable_baselines3.common.policies import MultiInputActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

STEPS = 8
GOAL = np.array([-0.06, 0.14, 0, 0, 0, 1])


def car_at(step):
    heading = 0.9 * step - 2
    forward = np.array([np.cos(heading), np.sin(heading)])
    return np.array([0.03 * step - 0.1, 0.01 * step, *(0.2 * step * forward), *forward])


class Script(gym.Env):
    """Shows the same observations whatever the agent does."""

    def __init__(self, keys=("achieved_goal", "desired_goal", "observation"), actions=None):
        box = gym.spaces.Box(-np.inf, np.inf, (6,), np.float64)
        self.observation_space = gym.spaces.Dict([(key, box) for key in keys])
        self.action_space = actions or gym.spaces.Box(-1, 1, (2,))

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self._seen(), {}

    def step(self, action):
        self.steps += 1
        return self._seen(), 1.0, False, self.steps == 20, {}

    def _seen(self):
        return {
            key: GOAL if key == "desired_goal" else car_at(self.steps)
            for key in self.observation_space.spaces
        }


class OwnPolicy(MultiInputActorCriticPolicy):
    def _predict(self, observation, deterministic=False):
        return -super()._predict(observation, deterministic)


class Doubling(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 18)

    def forward(self, observation):
        return 2 * observation


def flat(**options):
    return gym.wrappers.FlattenObservation(Script(**options))


def timed(env):
    return TimeFeatureWrapper(env, max_steps=100)


class Recipe(NamedTuple):
    algorithm: type
    options: dict | None = None  # Its policy_kwargs.
    env: object = Script
    settings: dict | None = None
    normalise: dict | None = None
    policy: object = None
    refusal: str = ""  # What skidpad's error must name.


SDE = {"use_sde": True}
TWO_KEYS = ("desired_goal", "observation")
RECIPES = {
    **{one.__name__: Recipe(one) for one in (sb3.SAC, sb3.TD3, sb3.DDPG, sb3.PPO, sb3.A2C)},
    **{one.__name__: Recipe(one) for one in (contrib.TQC, contrib.TRPO)},
    **{
        name: Recipe(sb3.SAC, {"activation_fn": getattr(torch.nn, name)})
        for name in ("Tanh", "ELU", "LeakyReLU", "Sigmoid")
    },
    "crossq": Recipe(contrib.CrossQ, env=flat),
    "crossq-eps": Recipe(contrib.CrossQ, {"batch_norm_eps": 0.1}, flat),
    "crossq-plain": Recipe(contrib.CrossQ, {"batch_norm": False}, flat),
    "ars": Recipe(contrib.ARS, env=flat),
    "ars-unsquashed": Recipe(contrib.ARS, {"squash_output": False, "with_bias": False}, flat),
    "ars-linear": Recipe(contrib.ARS, {"with_bias": True}, flat, policy="LinearPolicy"),
    "sde": Recipe(sb3.SAC, settings=SDE),
    "clip": Recipe(sb3.SAC, {"clip_mean": 0.2}, settings=SDE),
    "no-clip": Recipe(contrib.TQC, {"clip_mean": 0}, settings=SDE),
    "ppo-sde": Recipe(sb3.PPO, settings=SDE),
    "squash": Recipe(sb3.PPO, {"squash_output": True}, settings=SDE),
    "no-layers": Recipe(sb3.PPO, {"net_arch": []}),
    "flat-12": Recipe(sb3.SAC, env=lambda: flat(keys=TWO_KEYS)),
    "two-keys": Recipe(sb3.SAC, env=lambda: Script(TWO_KEYS)),
    "unsorted": Recipe(sb3.PPO, env=lambda: Script(("observation", "desired_goal"))),
    "time": Recipe(contrib.TQC, env=lambda: timed(Script())),
    "time-flat": Recipe(sb3.PPO, env=lambda: timed(flat(keys=TWO_KEYS))),
    "time-unlimited": Recipe(contrib.TQC, env=lambda: TimeFeatureWrapper(Script())),
    "normalised": Recipe(sb3.PPO, normalise={}),
    "normalised-sac": Recipe(sb3.SAC, env=flat, normalise={"clip_obs": 1.0, "epsilon": 0.01}),
    "normalised-ars": Recipe(contrib.ARS, env=flat, normalise={}),
    "normalised-key": Recipe(sb3.A2C, normalise={"norm_obs_keys": ["observation"]}),
    "normalised-reward": Recipe(sb3.PPO, normalise={"norm_obs": False}),
    "gelu": Recipe(sb3.PPO, {"activation_fn": torch.nn.GELU}, refusal="activation_fn"),
    "own-policy": Recipe(sb3.PPO, policy=OwnPolicy, refusal="policy_class"),
    "extractor": Recipe(
        sb3.SAC, {"features_extractor_class": Doubling}, flat, refusal="features_extractor_class"
    ),
    "recurrent": Recipe(contrib.RecurrentPPO, policy="MultiInputLstmPolicy", refusal="lstm"),
    "wide-actions": Recipe(
        sb3.SAC, env=lambda: Script(actions=gym.spaces.Box(-2, 2, (2,))), refusal="action_space"
    ),
    "discrete": Recipe(
        sb3.DQN, env=lambda: Script(actions=gym.spaces.Discrete(2)), refusal="action_space"
    ),
}


def save(recipe, folder):
    """Writes agent.zip, and returns what `predict` does in the script's first steps."""
    env = DummyVecEnv([recipe.env])
    if recipe.normalise is not None:
        env = VecNormalize(env, **recipe.normalise)
    is_flat = isinstance(env.observation_space, gym.spaces.Box)
    policy = recipe.policy or ("MlpPolicy" if is_flat else "MultiInputPolicy")
    options = ({} if policy == "LinearPolicy" else {"net_arch": [8, 8]}) | (recipe.options or {})
    settings = dict(recipe.settings or {})
    if recipe.algorithm is contrib.ARS:
        settings |= {"n_delta": 2}
    elif issubclass(recipe.algorithm, sb3.common.off_policy_algorithm.OffPolicyAlgorithm):
        settings |= {"buffer_size": 100, "learning_starts": 12, "batch_size": 4}
    else:
        settings |= {"n_steps": 16} | ({} if recipe.algorithm is sb3.A2C else {"batch_size": 16})
    model = recipe.algorithm(policy, env, policy_kwargs=options, seed=1, **settings).learn(16)
    with torch.no_grad():  # So that no action is near 0, where options make no difference.
        for tensor in model.policy.parameters():
            tensor += 0.25 * torch.randn_like(tensor)
    folder.mkdir(parents=True)
    model.save(folder / "agent.zip")
    if recipe.normalise is not None:
        env.save(folder / "vecnormalize.pkl")
        env.training = False
    seen, actions = env.reset(), []
    for _ in range(STEPS):
        action, _ = model.predict(seen, deterministic=True)
        actions.append(action[0].tolist())
        seen = env.step(action)[0]
    return actions


if __name__ == "__main__":
    for name, recipe in RECIPES.items():
        folder = Path(sys.argv[1], name)
        want = save(recipe, folder)
        (folder / "want.json").write_text(json.dumps(want))
