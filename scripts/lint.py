"""Checks formatting, lint and types. Run it with `./dev lint [--fix]`."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
ENVIRONMENT = Path(os.environ["SKIDPAD_ENV"])
# Holds an empty file for each translation unit that clang-tidy has passed.
CACHE = Path(os.environ["SKIDPAD_HOME"]) / "lint"
CPP_FOLDERS = ("app", "bench", "src", "tests")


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


def tidy(source: Path, command: str) -> bool:
    stamp = CACHE / fingerprint(command)
    if stamp.exists():
        return True
    arguments = ["-p", str(BUILD), "--quiet", f"--extra-arg=-isystem{ENVIRONMENT}/include"]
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
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(lambda source: tidy(source, commands[source]), sources))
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
