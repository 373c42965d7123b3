"""Runs commands on Ray for `skidpad --engine ray`, which embeds this file.

Standard input is a socket with a JSON value a line. The first says where Ray is, and each later one
maps names to commands. The start and every command get one answer: `{}`, or an error.
"""

import sys

if not sys.path[0]:
    del sys.path[0]  # The user's own random.py must not replace Python's.

import contextlib
import json
import os
import select
import shlex
import site
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any

RETRIES = 5
BAD_INPUT_EXIT = 2


class BadInputError(Exception):
    """The user's to mend."""


def run_command(command: list[str]) -> tuple[int, str]:
    """Runs on a worker. Returns the exit code and what was said; a kill raises, for a retry."""
    node = socket.gethostname()
    # The command ends when this pipe does, so it cannot outlive a killed worker.
    lifeline, held = os.pipe()
    try:
        done = subprocess.run(
            command, stdin=lifeline, capture_output=True, text=True, errors="replace"
        )
    except OSError as error:
        advice = "Every node needs skidpad at this path"
        return BAD_INPUT_EXIT, f"on {node}: {command[0]}: {error.strerror}. {advice}"
    finally:
        os.close(lifeline)
        os.close(held)
    if done.returncode < 0:
        raise ChildProcessError(f"on {node}: killed by signal {-done.returncode}")
    return done.returncode, f"on {node}: {done.stderr.strip().removeprefix('skidpad: ')}"


def keep_to_this_machine(scratch: Path) -> None:
    """With statistics off, Ray still asks cloud providers' metadata servers where it runs, unless
    the home folder holds a cluster's configuration."""
    (scratch / "ray_bootstrap_config.yaml").write_text("{}")
    os.environ.update(
        PYTHONUSERBASE=site.getuserbase(),
        HOME=str(scratch),
        RAY_USAGE_STATS_ENABLED="0",
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # On Linux too, this means loopback only.
    )


def check_reachable(address: str) -> None:
    """Ray itself would keep trying for minutes."""
    if address == "auto":
        return
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise BadInputError(f"--address = {address}: must be HOST:PORT or auto")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except OSError as error:
        raise BadInputError(f"--address = {address}: no Ray cluster answers: {error}") from error


def start_ray(address: str, cpus: int) -> Any:
    if address:
        check_reachable(address)
    else:
        keep_to_this_machine(Path.cwd())
    try:
        import ray
    except ImportError as error:
        raise BadInputError(
            f"--engine ray needs Ray ({error}). Install it with:\n"
            f"  {shlex.quote(sys.executable)} -m pip install ray\n"
            "or set SKIDPAD_PYTHON to a Python that has it"
        ) from error
    quiet: dict[str, Any] = {"logging_level": "error", "log_to_driver": False}
    if not address:
        small = 80 * 2**20  # Results go to the disk, not through Ray.
        ray.init(
            "local", num_cpus=cpus, object_store_memory=small, include_dashboard=False, **quiet
        )
        return ray
    try:
        ray.init(address, **quiet)
    except Exception as error:
        raise BadInputError(f"--address = {address}: {error}") from error
    return ray


def answer(channel: socket.socket, **content: object) -> None:
    channel.sendall(json.dumps(content).encode() + b"\n")


def run_all(ray: Any, commands: dict[str, list[str]], channel: socket.socket) -> None:
    remote = ray.remote(num_cpus=1, max_retries=RETRIES, retry_exceptions=[ChildProcessError])
    task = remote(run_command)
    names = {task.options(name=name).remote(command): name for name, command in commands.items()}
    waiting = list(names)
    # skidpad says nothing during a round, so input means that it has gone.
    while waiting and not select.select([channel], [], [], 0)[0]:
        finished, waiting = ray.wait(waiting, timeout=0.5)
        for result in finished:
            try:
                code, said = ray.get(result)
            except ray.exceptions.RayError as error:
                cause = getattr(error, "cause", error)
                raise RuntimeError(f"{names[result]}: Ray gave up: {cause}") from error
            if code != 0:
                kind = BadInputError if code == BAD_INPUT_EXIT else RuntimeError
                raise kind(f"{names[result]}, {said}")
            answer(channel)


def serve(channel: socket.socket) -> None:
    messages = map(json.loads, channel.makefile("rb"))
    ray = start_ray(**next(messages))
    try:
        answer(channel)
        for commands in messages:
            run_all(ray, commands, channel)
    finally:
        ray.shutdown()


def main() -> None:
    # Moved off standard input, so that Ray's own processes do not hold it open.
    channel = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with tempfile.TemporaryDirectory(prefix="skidpad-ray-") as scratch:
        os.chdir(scratch)  # Ray puts this folder on its workers' import path.
        try:
            serve(channel)
        except Exception as error:
            answer(channel, error=str(error), bad_input=isinstance(error, BadInputError))


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt, ConnectionError):
        main()
