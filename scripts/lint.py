"""Checks formatting, lint and types. Run it with `./dev lint [--fix]`."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
ENVIRONMENT = Path(os.environ["SKIDPAD_ENV"])
# Holds an empty file for each translation unit that clang-tidy has passed.
CACHE = Path(os.environ["SKIDPAD_HOME"]) / "lint"
TARGET = "--target=" + subprocess.check_output(["g++", "-dumpmachine"], text=True).strip()
CPP_FOLDERS = ("app", "bench", "python", "src", "tests")
COMMON_HEADERS = """algorithm chrono cmath deque filesystem fstream functional map memory mutex
numeric optional set span fmt/format.h fmt/ranges.h nlohmann/json.hpp"""


def cpp_files(*suffixes: str) -> list[Path]:
    files = (path for folder in CPP_FOLDERS for path in (ROOT / folder).rglob("*"))
    return sorted(path for path in files if path.suffix in suffixes)


@dataclass
class Unit:
    """Files that the build compiles together. Headers take most of the time, here as there."""

    main: Path
    sources: list[Path]
    flags: list[str]

    @staticmethod
    def of(entry: dict[str, str]) -> "Unit":
        main = (BUILD / entry["file"]).resolve()
        words = shlex.split(entry["command"])
        flags = words[words.index(f"{ENVIRONMENT}/bin/g++") + 1 : words.index("-MD")]
        if main.suffix == ".cpp":
            return Unit(main, [main], flags)
        names = re.findall(r'#include "(.+)"', main.read_text())
        return Unit(main, [(ROOT / name).resolve() for name in names], flags)

    def fingerprint(self) -> str:
        """Covers all that decides clang-tidy's verdict, but not where the checkout is."""
        command: list[str | Path] = ["g++", *self.flags, "-MM", self.main]
        rule = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=True)
        digest = hashlib.sha256(" ".join(self.flags).replace(str(ROOT), "").encode())
        for name in [str(ROOT / ".clang-tidy"), *shlex.split(rule.stdout.replace("\\\n", " "))[1:]]:
            digest.update((BUILD / name).read_bytes())
        return digest.hexdigest()

    def joined(self) -> tuple[str, list[str]]:
        """One text, because some checks skip included files; and the place of each line."""
        lines, places = [], []
        for source in self.sources:
            # A macro makes the check for repeated includes start afresh.
            own = ["#define SKIDPAD_NEXT_FILE", *source.read_text().split("\n")]
            lines += own
            places += [f"{source}:{number}" for number in range(len(own))]
        return "\n".join(lines), places


def precompile(header: Path) -> None:
    """Parsing these once saves a third of the time. The compiler still checks every include."""
    header.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS.split()))
    flags = "-std=c++20 -O3 -DNDEBUG -DFMT_SHARED -fPIC -fno-math-errno -fpch-instantiate-templates"
    compiler = ["clang-22", "--driver-mode=g++", TARGET]
    files = [f"-isystem{ENVIRONMENT}/include", "-xc++-header", str(header), "-o", f"{header}.pch"]
    subprocess.run([*compiler, *flags.split(), "-w", *files], check=True)


def tidy(unit: Unit, header: Path) -> bool:
    stamp = CACHE / unit.fingerprint()
    if stamp.exists():
        return True
    text, places = unit.joined()
    checked = unit.main if len(unit.sources) == 1 and unit.main.suffix == ".cpp" else None
    if checked is None:
        checked = header.with_name(f"{stamp.name}.cpp")
        checked.write_text(text)
    flags = [flag.replace("-fPIE", "-fPIC") for flag in unit.flags]  # As the precompiled header.
    flags += [f"-iquote{source.parent}" for source in unit.sources]
    flags += [f"-isystem{ENVIRONMENT}/include", "-O3", "-include-pch", f"{header}.pch"]
    command = ["clang-tidy", f"--config-file={ROOT}/.clang-tidy", "--quiet", str(checked), "--"]
    result = subprocess.run([*command, TARGET, *flags], cwd=BUILD, capture_output=True, text=True)
    if result.returncode != 0:
        joined_place = rf"{re.escape(str(header.parent))}/\w+\.cpp:(\d+)"
        message = result.stdout or result.stderr
        print(re.sub(joined_place, lambda found: places[int(found[1]) - 1], message), flush=True)
        return False
    stamp.touch()
    return True


def tidy_all() -> bool:
    entries = json.loads(subprocess.check_output(["ninja", "-t", "compdb"], cwd=BUILD))
    units = [Unit.of(entry) for entry in entries if entry["output"].endswith(".o")]
    sources = set(cpp_files(".cpp"))
    if unbuilt := sources.difference(*(unit.sources for unit in units)):
        print("No target builds", ", ".join(map(str, sorted(unbuilt))))
        return False
    units = [unit for unit in units if sources.issuperset(unit.sources)]
    CACHE.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        header = Path(folder) / "common.h"
        precompile(header)
        verdicts = list(pool.map(lambda unit: tidy(unit, header), units))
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
        "layers": succeeds(sys.executable, "scripts/check_layers.py", ROOT),
        "clang-tidy": tidy_all(),
    }
    for name, passed in results.items():
        print(f"{name}: {'ok' if passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
