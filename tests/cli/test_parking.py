"""The parking commands from outside, with policies that PyTorch itself saved."""

import io
import json
import math
import os
import zipfile

import numpy as np
import pytest
import torch
from conftest import select, text_of
from program import ROOT
from safetensors.torch import save_file

LOT = "10#4#0.45#[7, 18]#(-7.94, 2.85)"
LOG = ROOT / "models" / "parking.log.jsonl"


def actor(inputs, outputs=2, activation=torch.nn.ReLU):
    torch.manual_seed(inputs)
    linear = torch.nn.Linear
    hidden = [linear(inputs, 16), activation(), linear(16, 16), activation()]
    return torch.nn.Sequential(*hidden, linear(16, outputs), torch.nn.Tanh())


def baselines_weights(network, names=("actor.latent_pi.0", "actor.latent_pi.2", "actor.mu")):
    layers = [layer for layer in network if isinstance(layer, torch.nn.Linear)]
    return {
        f"{name}.{part}": tensor
        for name, layer in zip(names, layers, strict=True)
        for part, tensor in layer.state_dict().items()
    }


def save_baselines(path, weights, settings=None, **options):
    policy = io.BytesIO()
    torch.save(weights, policy, **options)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data", json.dumps(settings or {}))
        archive.writestr("policy.pth", policy.getvalue())
    return path


def expected_end(policy):
    """Where a hundred steps in an empty lot end, by the bicycle model written out again."""
    x, y, heading, speed = 1.0, 2.0, 0.2 * math.tau, 0.0
    goal = torch.tensor([[-0.06, 0.14, 0, 0, 0, 1]])
    for _ in range(100):
        cos, sin = math.cos(heading), math.sin(heading)
        car = torch.tensor([[x / 100, y / 100, speed * cos / 5, speed * sin / 5, cos, sin]])
        throttle, steering = policy(car, goal).clamp(-1, 1)[0].tolist()
        slip = math.atan(math.tan(steering * math.pi / 4) / 2)
        for _ in range(3):
            x += speed * math.cos(heading + slip) / 15
            y += speed * math.sin(heading + slip) / 15
            heading += speed * math.sin(slip) / 2.5 / 15
            speed += 5 * throttle / 15
    return pytest.approx([x, y, speed], abs=0.01)


def end_of(skidpad, agent):
    line = skidpad("parking", "replay", "10#4#0.2#[]#(1, 2)", "--agent", agent, "--json").line
    return [line["x"], line["y"], line["speed"]]


@pytest.mark.parametrize("inputs", [12, 18])
def test_every_format_drives_as_pytorch_does(skidpad, tmp_path, inputs):
    network = actor(inputs)
    expected = expected_end(lambda car, goal: network(torch.cat([car, goal, car], 1)[:, :inputs]))
    weights = baselines_weights(network)
    save_file(weights, tmp_path / "a.safetensors")
    torch.onnx.export(network, (torch.zeros(1, inputs),), tmp_path / "a.onnx", dynamo=False)
    # A transposed view is stored with its strides.
    weights["actor.mu.weight"] = weights["actor.mu.weight"].T.contiguous().T
    save_baselines(tmp_path / "a.zip", weights)
    save_baselines(tmp_path / "old.zip", weights, _use_new_zipfile_serialization=False)
    torch.save(weights, tmp_path / "policy.pth", pickle_protocol=4)
    for name in ("a.safetensors", "a.onnx", "a.zip", "old.zip", "policy.pth"):
        assert end_of(skidpad, name) == expected, name


def test_an_archives_members_are_never_looked_for_or_put_outside_it(skidpad, tmp_path):
    weights = baselines_weights(actor(18), ("actor.mu.0", "actor.mu.2", "actor.mu.4"))
    torch.save(weights, tmp_path / "policy.pth")
    (tmp_path / "inner").mkdir()
    link = zipfile.ZipInfo("policy.pth")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(tmp_path / "inner" / "link.zip", "w") as archive:
        archive.writestr(link, "../policy.pth")
        archive.writestr("../escaped", "x")
    before = sorted(tmp_path.rglob("*"))
    skidpad("parking", "replay", LOT, "--agent", "policy.pth")
    skidpad("parking", "replay", LOT, "--agent", "inner/link.zip", expect=2)
    assert sorted(tmp_path.rglob("*")) == before


def test_a_ppo_archive_names_its_activation(skidpad, tmp_path):
    network = actor(18, activation=torch.nn.ELU)[:-1]
    names = ("mlp_extractor.policy_net.0", "mlp_extractor.policy_net.2", "action_net")
    settings = {"policy_kwargs": {"activation_fn": str(torch.nn.ELU)}}
    agent = save_baselines(tmp_path / "ppo.zip", baselines_weights(network, names), settings)
    expected = expected_end(lambda car, goal: network(torch.cat([car, goal, car], 1)))
    assert end_of(skidpad, agent) == expected


def test_onnx_inputs_are_matched_by_name(skidpad, tmp_path):
    class Policy(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.network = actor(12)

        def forward(self, goal, car):
            return self.network(torch.cat([car, goal], 1))

    policy, path, names = Policy(), tmp_path / "a.onnx", ["desired_goal", "observation"]
    examples = (torch.zeros(1, 6), torch.ones(1, 6))
    torch.onnx.export(policy, examples, path, input_names=names, dynamo=False)
    assert end_of(skidpad, path) == expected_end(lambda car, goal: policy(goal, car))


def test_pickled_code_is_refused_and_not_run(skidpad, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    agent = save_baselines(tmp_path / "a.zip", {**baselines_weights(actor(12)), "x": MakesFolder()})
    error = skidpad("parking", "replay", LOT, "--agent", agent, expect=2).err
    assert "mkdir" in error
    assert "no pickled code" in error
    assert not (tmp_path / "made").exists()


def test_a_wrong_or_broken_policy_is_named(skidpad, tmp_path):
    good = baselines_weights(actor(12))
    for weights, cause in [
        (baselines_weights(actor(13)), "has shape Nx13, but a parking policy takes 12 values"),
        (baselines_weights(actor(12, outputs=3)), "1x3, but a parking policy gives 2 values"),
        (good | {"actor.mu.weight": torch.zeros(2, 9)}, "2x9, but must be outputs x 16"),
        (good | {"actor.mu.bias": torch.full((2,), math.nan)}, "NaN"),
        ({"fc.weight": torch.zeros(2, 12)}, "no Stable-Baselines3 policy"),
    ]:
        save_file(weights, tmp_path / "a.safetensors")
        error = skidpad("parking", "replay", LOT, "--agent", "a.safetensors", expect=2).err
        assert "a.safetensors" in error
        assert cause in error
    archive = save_baselines(tmp_path / "a.zip", good)
    archive.write_bytes(archive.read_bytes()[:-200])
    assert "cut short" in skidpad("parking", "replay", LOT, "--agent", archive, expect=2).err


def test_one_bad_episode_does_not_stop_the_others(skidpad, tmp_path):
    bad = LOT.replace("7, 18", "4")
    episodes = [{"config": bad}, {"id": "a", "config": LOT, "actions": [[1, 0]]}, {"config": LOT}]
    (tmp_path / "lots.jsonl").write_text("\n".join(map(json.dumps, episodes)))
    invalid, played, driven = skidpad("parking", "replay", "lots.jsonl", "--json").lines
    assert invalid["outcome"] == "invalid"
    assert "line 1" in invalid["message"]
    assert (played["id"], played["outcome"], played["steps"]) == ("a", "unfinished", 1)
    assert played["speed"] == pytest.approx(1)
    assert (driven["id"], driven["outcome"]) == (2, "success")
    assert "spot 4 is the goal" in skidpad("parking", "replay", bad, expect=2).err


def test_a_log_that_cannot_teach_is_refused_before_a_folder_is_made(skidpad, tmp_path):
    lines = LOG.read_text().splitlines(keepends=True)
    (tmp_path / "clean.jsonl").write_text("".join(x for x in lines if '"is_success":1' in x))
    (tmp_path / "early.jsonl").write_text("".join(lines[:300]))
    for strategy, log, cause in [
        ("adaptive", "clean.jsonl", "clean.jsonl: the log has no failures"),
        ("cnn", "clean.jsonl", "the log has no failures"),
        ("nn", "early.jsonl", "Lower --min-progress"),
        ("cnn", "none", "needs the agent's training log"),
        ("cnm", "none", "Did you mean 'cnn'?"),
    ]:
        command = ("parking", "search", "--strategy", strategy, "--log", log, "--out", "run")
        assert cause in skidpad(*command, expect=2).err
    assert not (tmp_path / "run").exists()


def journal(folder):
    return [json.loads(line) for line in (folder / "journal.jsonl").read_text().splitlines()]


def count_new(entries, log):
    def alike(a, b):
        turns = abs(a["heading_ego"] - b["heading_ego"])
        near = round(math.dist(a["position_ego"], b["position_ego"]), 8) < 2
        aligned = round(min(turns, 1 - turns), 8) < 0.1
        return a["goal_lane_idx"] == b["goal_lane_idx"] and near and aligned

    episodes = map(json.loads, log.read_text().splitlines())
    known = [episode["env_config"] for episode in episodes if not episode["is_success"]]
    logged = len(known)
    for entry in entries:
        lot = entry["case"]["spec"]["env_config"]
        if entry["outcome"]["verdict"] == "FAIL" and not any(alike(lot, old) for old in known):
            known.append(lot)
    return len(known) - logged


def test_the_default_finds_new_failures_of_the_real_agent(skidpad, tmp_path, data):
    agent = data / "parking" / "parking-actor.safetensors"
    log = data / "parking" / "parking-training-log.jsonl"
    found = []
    for seed in (1, 2, 3):
        options = ("--agent", agent, "--log", log, "--seed", seed, "--out", seed, "--json")
        line = skidpad("parking", "search", "--tests", 50, *options).line
        assert line["tests"] == line["simulations"] == 50
        assert line["new_failures"] == count_new(journal(tmp_path / str(seed)), log)
        found.append(line["new_failures"])
    assert np.mean(found) >= 35


def test_replayed_failures_are_not_new_and_the_budget_binds(skidpad):
    options = ("--strategy", "prioritized_replay", "--tests", 500, "--budget", 150, "--json")
    line = skidpad("parking", "search", *options).line
    assert line["tests"] == line["simulations"] == 150
    assert line["failures"] > 0
    assert line["new_failures"] == 0


@pytest.mark.parametrize("strategy", [("adaptive",), ("cnn", "--epochs", 1, "--rounds", 3)])
def test_a_run_is_the_same_on_any_threads_and_after_a_resume(skidpad, tmp_path, strategy):
    command = ("parking", "search", "--tests", 12, "--strategy", *strategy)
    skidpad(*command, "--threads", 1, "--out", "run")
    path = tmp_path / "run" / "journal.jsonl"
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    assert "Resumed" in skidpad(*command, "--threads", 3, "--out", "run").err
    assert path.read_bytes() == whole
    assert "holds another run" in skidpad(*command, "--seed", 2, "--out", "run", expect=2).err


def test_a_failure_replays_and_its_report_moves(skidpad, tmp_path, open_page):
    save_file(baselines_weights(actor(12)), tmp_path / "a.safetensors")
    options = ("--strategy", "cnn", "--epochs", 2, "--rounds", 2, "--log", LOG, "--out", "run")
    line = skidpad(
        "parking", "search", "--tests", 3, "--agent", "a.safetensors", *options, "--json"
    ).line
    case = line["cases"][0]
    replay = skidpad("replay", case, "--json").line
    assert (replay["outcome"], replay["matches"]) == ("FAIL", True)
    assert skidpad("replay", case, "--driver", "parking", "--json").line["subject_changed"]
    assert "nothing to a parking case" in skidpad("replay", case, "--risk", 1, expect=2).err
    report = tmp_path / line["report"]
    written = report.read_bytes()
    report.unlink()
    assert skidpad("report", "run", "--json").line["failures"] == 3
    assert report.read_bytes() == written

    page = open_page(report)
    lots = select(page, "svg.lot")
    assert len(lots) == 3
    words = text_of(select(page, "body")[0])
    assert (words.count("Saliency of"), words.count("Learning curves")) == (4, 1)
    place = """const [lot, seconds] = arguments;
        lot.pauseAnimations();
        lot.setCurrentTime(seconds);
        const matrix = lot.querySelector('.moving').transform.animVal.getItem(0).matrix;
        return [matrix.e, matrix.f];"""
    for lot in lots:
        number = int(text_of(lot.find_element("xpath", "../figcaption")).split()[1].strip(".,"))
        shown = json.loads((tmp_path / "run" / "cases" / f"{number:06}.json").read_text())
        path = shown["outcome"]["measures"]["path"]
        step = min(10, len(path) - 1)
        assert page.execute_script(place, lot, step / 5) == pytest.approx(path[step][:2], abs=0.02)


def test_the_study_makes_its_tables_and_a_surrogate_to_search_with(skidpad, tmp_path):
    lines = LOG.read_text().splitlines(keepends=True)
    (tmp_path / "log.jsonl").write_text("".join(lines[::10]))
    small = (
        "--tests",
        3,
        "--runs",
        2,
        "--models",
        2,
        "--epochs",
        1,
        "--min-progress",
        0,
        "--rounds",
        2,
    )
    command = ("parking", "study", *small, "--log", "log.jsonl", "--out", "study", "--json")
    results = skidpad(*command).lines
    strategies, models = results[:5], results[5:]
    assert [line["strategy"] for line in strategies] == [
        "random",
        "prioritized-replay",
        "mlp",
        "cnn",
        "adaptive",
    ]
    for line in strategies:
        runs = (tmp_path / "study" / "runs").glob(f"{line['strategy']}-seed*")
        failures = [sum(e["outcome"]["verdict"] == "FAIL" for e in journal(run)) for run in runs]
        assert line["failures"] == np.mean(failures)
    assert len(models) == 6
    for pair in (models[:2], models[2:4], models[4:]):
        assert min(pair, key=lambda model: model["gap"])["won_stage"]
    assert {model["shortlisted_by"] for model in models[:2]} == {"precision", "gap"}
    assert skidpad(*command, "--threads", 1).lines == results
    assert "Mean failure rate" in (tmp_path / "study" / "tables" / "selection.csv").read_text()
    again = ("--config", "study/surrogate.toml", "--log", "log.jsonl", "--rounds", 1, "--tests", 1)
    assert skidpad("parking", "search", *again, "--json").line["strategy"] == "cnn"


def test_ppo_learns_both_rows_and_logs_its_training(skidpad, tmp_path):
    command = ("train", "parking", "--steps", 400_000, "--log-episodes", 400, "--out", "a.onnx")
    line = skidpad(*command, "--json").line
    episodes = [json.loads(text) for text in (tmp_path / line["log"]).read_text().splitlines()]
    assert len(episodes) == 400 < line["episodes"]
    for goal in (4, 14):
        (tmp_path / "lots").write_text(
            "".join(f"10#{goal}#{i / 50}#[]#(1, 0)\n" for i in range(50))
        )
        played = skidpad("parking", "replay", "lots", "--agent", "a.onnx", "--json").lines
        assert sum(episode["outcome"] == "success" for episode in played) >= 10
    assert "already exists" in skidpad(*command, expect=2).err


def test_tqc_training_is_decided_by_its_seed(skidpad, tmp_path):
    for name in ("a.onnx", "b.onnx"):
        skidpad("train", "parking", "--algorithm", "small-tqc", "--steps", 130, "--out", name)
    assert (tmp_path / "a.onnx").read_bytes() == (tmp_path / "b.onnx").read_bytes()
    assert (tmp_path / "a.log.jsonl").read_text().count("is_success") >= 1


def test_collisions_are_exact_unless_the_user_or_the_case_says_otherwise(skidpad, tmp_path):
    lot = "10#12#0.17#[10, 14, 17, 18]#(8.71, -4.69)"
    agent = ("--agent", "parking", "--json")
    assert skidpad("parking", "replay", lot, *agent).line["outcome"] == "crash"
    asked = skidpad("parking", "replay", lot, *agent, "--collisions", "highway-env")
    assert asked.line["outcome"] == "success"
    case = {"case": {"spec": {"env_config": lot, "collisions": "highway-env"}}}
    (tmp_path / "case.json").write_text(json.dumps(case))
    assert skidpad("parking", "replay", "case.json", *agent).line == asked.line


def test_walls_stop_the_car_and_other_settings_are_not_ignored(skidpad, tmp_path):
    entry = {"config": "10#2#0.0#[]#(0, 0)", "actions": 30 * [[1, 0]]}
    entries = [entry, entry | {"add_walls": True}, entry | {"policy_frequency": 2}]
    (tmp_path / "lots.jsonl").write_text("\n".join(map(json.dumps, entries)))
    free, walled, other = skidpad("parking", "replay", "lots.jsonl", "--json").lines
    assert (free["outcome"], walled["outcome"]) == ("unfinished", "crash")
    assert walled["x"] == pytest.approx(35 - 0.5 - 2.5, abs=0.1)
    assert "policy_frequency" in other["message"]


@pytest.mark.parametrize(("name", "successes"), [("vecnormalize", 49), ("squash", 29)])
def test_outside_archives_park_as_their_exports_do(skidpad, data, name, successes):
    folder = data / "faults" / "parking" / name
    for agent in ("agent.zip", "right.onnx"):
        flags = ("--agent", folder / agent, "--collisions", "highway-env", "--json")
        lines = skidpad("parking", "replay", folder / "lots.jsonl", *flags).lines
        assert sum(line["outcome"] == "success" for line in lines) == successes
