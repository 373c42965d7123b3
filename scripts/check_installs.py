"""Installs skidpad in each way into a clean prefix, and runs it. Use `./dev check-installs`.

pip and conda build the last commit; cmake installs the present build.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
# What was installed must need neither the checkout nor an activated environment.
BARE = {"PATH": "/usr/bin:/bin"}
VERDICTS = (0, 1, 4)


class CheckError(Exception):
    """An install does not work."""


def build(*command: str | Path, **variables: str) -> None:
    if subprocess.run(command, env=os.environ | variables, stdout=sys.stderr).returncode != 0:
        raise CheckError(f"{Path(command[0]).name} failed")


def output_of(*command: str | Path, cwd: Path, codes: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, cwd=cwd, env=BARE, capture_output=True, text=True)
    if done.returncode not in codes:
        raise CheckError(f"{command[0]} ended with {done.returncode}: {done.stderr}")
    return done.stdout


def expect(holds: bool, what: str) -> None:
    if not holds:
        raise CheckError(f"expected {what}")


def check_program(prefix: Path, work: Path) -> None:
    program = prefix / "bin" / "skidpad"
    expect(output_of(program, "--version", cwd=work).startswith("skidpad "), "a version")
    for name in ("skidpad/models/dave2.onnx", "bash-completion/completions/skidpad"):
        expect((prefix / "share" / name).is_file(), f"share/{name}")
    main_job = ("test", "dave2", "--budget", "6", "--no-billboards", "--json")
    summary = json.loads(output_of(program, *main_job, cwd=work, codes=VERDICTS))
    expect(summary["simulations"] == 6, "six drives of the bundled network")
    expect((work / summary["report"]).is_file(), "a report")


def check_outside_model(prefix: Path, work: Path) -> None:
    """From its Keras file to a report. The converter fetches its own tools."""
    program = prefix / "bin" / "skidpad"
    model = Path(os.environ["SKIDPAD_DATA"], "models", "keras", "shastri-lake.h5")
    build(program, "convert", shutil.copy(model, work), "--out", work / "lake.onnx")
    shutil.copy(ROOT / "examples" / "cards" / "shastri-lake.toml", work / "lake.toml")
    test = ("test", "lake.onnx", "--budget", "6", "--no-billboards", "--no-shrink", "--json")
    summary = json.loads(output_of(program, *test, cwd=work, codes=VERDICTS))
    expect(summary["simulations"] == 6, "six drives of the converted network")


def check_module(prefix: Path, work: Path) -> None:
    script = """import skidpad
print(skidpad.__file__)
print(skidpad.test("dave2", budget=4, no_billboards=True)["simulations"])"""
    place, drives = output_of(prefix / "bin" / "python", "-c", script, cwd=work).splitlines()
    expect(Path(place).is_relative_to(prefix), "the module to be in the prefix")
    expect(drives == "4", "four drives of the bundled network from Python")
    shutil.copy(ROOT / "examples" / "sbft" / "arcs.py", work)
    generator = ("--module-name", "arcs", "--class-name", "Arcs", "--simulations", "3", "--json")
    tests = json.loads(output_of(prefix / "bin" / "skidpad", "sbft", *generator, cwd=work))
    expect(tests["test_valid"] == 3, "the program to find the module, for an SBFT generator")


def check_cmake(work: Path) -> None:
    prefix, example = work / "prefix", work / "example"
    build("cmake", "--install", ROOT / "build" / "release", "--prefix", work / "moved")
    (work / "moved").rename(prefix)
    check_program(prefix, work)
    source = ROOT / "examples" / "cpp"
    build(
        "cmake", "-GNinja", "-S", source, "-B", example, f"-DCMAKE_PREFIX_PATH={prefix}", CXX="g++"
    )
    build("cmake", "--build", example)
    lines = output_of(example / "pure_pursuit", cwd=work).splitlines()
    near, far, network = (line.split() for line in lines[1::2])
    expect([near[2], far[2], network[2]] == ["200", "200", "2"], "each budget to be spent")
    expect(int(near[0]) == 0 < int(far[0]), "only the far-sighted driver to fail")


def check_pip(work: Path) -> None:
    prefix = work / "prefix"
    build(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", prefix)
    build(
        *(prefix / "bin" / "python", "-m", "pip", "install", f"git+{ROOT.as_uri()}"),
        # With these, the clone compiles as the checkout does, and shares its compiler cache.
        *("-Cbuild-dir=build/release", "-Ccmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON"),
        CXX="g++",
        CXXFLAGS="",
        CMAKE_CXX_COMPILER_LAUNCHER="ccache",
        CCACHE_BASEDIR=str(work),
        TMPDIR=str(work),
    )
    check_program(prefix, work)
    check_module(prefix, work)
    check_outside_model(prefix, work)


def check_conda(work: Path) -> None:
    prefix, channel, clone = work / "prefix", work / "channel", work / "clone"
    build("git", "clone", "--quiet", ROOT, clone)
    # It has a compiler and flags of its own, so only a second check finds anything in the cache.
    cache = (f"cache_dir={os.environ['CCACHE_DIR']}", f"base_dir={work}", "compiler_check=content")
    build(
        *(os.environ["SKIDPAD_RATTLER_BUILD"], "build", "--channel", "conda-forge"),
        *("--recipe", clone / "packaging" / "recipe.yaml", "--output-dir", channel),
        *("--no-build-id", "--package-format", "conda:1"),
        CMAKE_CXX_COMPILER_LAUNCHER=";".join([shutil.which("ccache") or "ccache", *cache]),
    )
    build(
        *(os.environ["SKIDPAD_CONDA"], "create", "--yes", "--quiet", "--prefix", prefix),
        *("--override-channels", "-c", channel.as_uri(), "-c", "conda-forge", "skidpad"),
    )
    check_program(prefix, work)
    check_module(prefix, work)
    check_outside_model(prefix, work)


CHECKS: dict[str, Callable[[Path], None]] = {
    "cmake": check_cmake,
    "pip": check_pip,
    "conda": check_conda,
}


def passes(way: str) -> bool:
    start = time.monotonic()
    with TemporaryDirectory(prefix="skidpad-") as work:
        try:
            CHECKS[way](Path(work).resolve())
        except (CheckError, OSError) as error:
            print(f"{way}: FAILED: {error}", flush=True)
            return False
    print(f"{way}: ok in {time.monotonic() - start:.0f} s", flush=True)
    return True


def main() -> int:
    ways = sys.argv[1:] or list(CHECKS)
    if not set(ways) <= CHECKS.keys():
        print(f"The ways are {', '.join(CHECKS)}.", file=sys.stderr)
        return 2
    verdicts = [passes(way) for way in ways]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
