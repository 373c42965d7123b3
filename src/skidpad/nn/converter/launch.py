"""Runs the converter in an environment of its own, which it makes on first use.

launch.py OUT MODEL [STRUCTURE] needs only the standard library.
Standard input is a socket with one request, and takes the answer.
"""

import fcntl
import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# tf-keras asks for the whole of TensorFlow, whose GPU half would double the download.
INSTALLS = (
    "tensorflow-cpu==2.22.0 keras==3.16.0 tf2onnx==1.17.0 onnx==1.24.0 onnxruntime==1.32.0 "
    "ai-edge-litert==2.4.1 xdis==6.3.0 numpy==2.3.5 protobuf==7.37.1 h5py==3.14.0 ml_dtypes==0.7.0",
    "--no-deps tf-keras==2.22.0",
)


def last_words(output: str) -> str:
    return "\n  ".join(output.strip().splitlines()[-3:])


def ensure_tools(home: Path) -> Path:
    """The environment's Python."""
    pins = f"{INSTALLS} {sys.version_info[:2]}"
    folder = home / f"converter-{hashlib.sha256(pins.encode()).hexdigest()[:10]}"
    python = folder / "bin" / "python"
    if (folder / ".complete").exists() and python.exists():
        return python
    home.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (folder / ".complete").exists() and python.exists():
            return python
        print(f"Fetching the converter's tools into {folder}. This happens once.", file=sys.stderr)
        pip = [str(python), "-I", "-m", "pip", "install", "--no-compile", "--only-binary=:all:"]
        create = [sys.executable, "-I", "-m", "venv", "--clear", str(folder)]
        for command in (create, *(pip + packages.split() for packages in INSTALLS)):
            subprocess.run(command, capture_output=True, text=True, check=True)
        (folder / ".complete").touch()
    return python


def serve(request: dict[str, Any], out: Path, files: list[str]) -> dict[str, Any]:
    try:
        python = ensure_tools(Path(request["home"]))
    except subprocess.CalledProcessError as error:
        reason = last_words(error.stderr or error.stdout)
        return {"broken": f"cannot fetch the converter's tools with {sys.executable}:\n  {reason}"}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in request["sources"].items():
            Path(folder, name).write_text(text)
        # The user's own settings for Python, Keras and TensorFlow are meant for other versions.
        variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("PYTHON", "KERAS_", "TF_"))
        }
        variables |= {"KERAS_HOME": folder, "KERAS_BACKEND": "tensorflow"}
        command = [str(python), "main.py", *files]
        done = subprocess.run(
            command, cwd=folder, env=variables, capture_output=True, text=True, errors="replace"
        )
        if (refusal := Path(folder, "refusal")).exists():
            return {"refusal": refusal.read_text(errors="replace")}
        if done.returncode != 0:
            return {"broken": f"the converter broke ({done.returncode}): {last_words(done.stderr)}"}
        out.parent.mkdir(exist_ok=True)
        unfinished = out.with_suffix(f".{os.getpid()}")
        shutil.move(Path(folder, "model.onnx"), unfinished)
        unfinished.replace(out)
    return {}


if __name__ == "__main__":
    with socket.socket(fileno=0).makefile("rw", encoding="utf-8") as line:
        try:
            answer = serve(json.loads(line.readline()), Path(sys.argv[1]), sys.argv[2:])
        except OSError as error:
            answer = {"broken": f"cannot convert: {error}"}
        print(json.dumps(answer), file=line, flush=True)
