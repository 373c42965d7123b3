"""Checks formatting, lint and types. Run it with `./dev lint [--fix]`."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "lint"
ENVIRONMENT = Path(os.environ["SKIDPAD_ENV"])
# Holds an empty file for each translation unit that clang-tidy has passed.
CACHE = Path(os.environ["SKIDPAD_HOME"]) / "lint"
CPP_FOLDERS = ("app", "bench", "python", "src", "tests")
COMMON_HEADERS = """algorithm chrono cmath deque filesystem fstream functional map memory mutex
numeric optional set span fmt/format.h fmt/ranges.h nlohmann/json.hpp"""


def cpp_files(*suffixes: str) -> list[Path]:
    files = (path for folder in CPP_FOLDERS for path in (ROOT / folder).rglob("*"))
    return sorted(path for path in files if path.suffix in suffixes)


def fingerprint(command: str) -> str:
    """Covers all that decides clang-tidy's verdict, but not where the checkout is."""
    words = shlex.split(command)
    del words[words.index("-o") : words.index("-o") + 2]
    rule = subprocess.run([*words, "-MM"], cwd=BUILD, capture_output=True, text=True, check=True)
    digest = hashlib.sha256(" ".join(words).replace(str(ROOT), "").encode())
    for name in [str(ROOT / ".clang-tidy"), *shlex.split(rule.stdout.replace("\\\n", " "))[1:]]:
        digest.update((BUILD / name).read_bytes())
    return digest.hexdigest()


def precompile(header: Path) -> None:
    """Parsing these once saves a third of the time. The compiler still checks every include."""
    header.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS.split()))
    machine = subprocess.run(["g++", "-dumpmachine"], capture_output=True, text=True, check=True)
    flags = "-std=c++20 -O3 -DNDEBUG -DFMT_SHARED -fPIC -fno-math-errno -fpch-instantiate-templates"
    compiler = ["clang-22", "--driver-mode=g++", f"--target={machine.stdout.strip()}"]
    files = [f"-isystem{ENVIRONMENT}/include", "-xc++-header", str(header), "-o", f"{header}.pch"]
    subprocess.run([*compiler, *flags.split(), "-w", *files], check=True)


def tidy(source: Path, command: str, header: Path) -> bool:
    stamp = CACHE / fingerprint(command)
    if stamp.exists():
        return True
    extras = (f"-isystem{ENVIRONMENT}/include", "-O3", "-include-pch", f"{header}.pch")
    arguments = ["-p", str(BUILD), "--quiet", *(f"--extra-arg={extra}" for extra in extras)]
    result = subprocess.run(["clang-tidy", *arguments, source], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def tidy_all() -> bool:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    sources = cpp_files(".cpp")
    if unbuilt := [str(source) for source in sources if source not in commands]:
        print("No target builds", ", ".join(unbuilt))
        return False
    CACHE.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        header = Path(folder) / "common.h"
        precompile(header)
        verdicts = list(pool.map(lambda source: tidy(source, commands[source], header), sources))
    return all(verdicts)


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT).returncode == 0


def main() -> int:
    fix = "--fix" in sys.argv[1:]
    python = (sys.executable, "-m")
    format_flags = ["-i"] if fix else ["--dry-run", "--Werror"]
    results = {
        "clang-format": succeeds("clang-format", *format_flags, *cpp_files(".cpp", ".h")),
        "ruff format": succeeds(*python, "ruff", "format", "-q", *([] if fix else ["--check"])),
        "ruff check": succeeds(*python, "ruff", "check", "-q", *(["--fix"] if fix else [])),
        "mypy": succeeds(*python, "mypy", "--no-error-summary"),
        "clang-tidy": tidy_all(),
    }
    for name, passed in results.items():
        print(f"{name}: {'ok' if passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
