"""Runs the built program for the tests of the command line and of the Python module."""

import atexit
import functools
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "release"


@functools.cache
def fork_server(program):
    variables = os.environ | {"LD_PRELOAD": "./libfork_server.so"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen([BUILD / program], cwd=BUILD / "tests", env=variables, **pipes)
    atexit.register(server.communicate)
    return server


def run_program(arguments, cwd=None, program="skidpad"):
    """As `subprocess.run` with captured text, but through fork_server.cpp."""
    command = [BUILD / program, *arguments]
    variables = [f"{name}={value}" for name, value in os.environ.items()]
    with tempfile.TemporaryDirectory() as folder:
        out, errors = Path(folder, "out"), Path(folder, "errors")
        fields = [
            cwd or Path.cwd(),
            out,
            errors,
            len(variables),
            *variables,
            len(command),
            *command,
        ]
        server = fork_server(program)
        server.stdin.write(b"".join(os.fsencode(str(field)) + b"\0" for field in fields))
        server.stdin.flush()
        code = os.waitstatus_to_exitcode(int(server.stdout.readline()))
        return subprocess.CompletedProcess(command, code, out.read_text(), errors.read_text())
