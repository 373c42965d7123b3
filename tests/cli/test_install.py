"""What the packages must keep in step. `./dev check-installs` installs them."""

import os
import re
import shutil
import subprocess
import tomllib

import pytest
from program import BUILD, ROOT


def test_the_library_exports_only_its_header():
    library = BUILD / "src" / "skidpad" / "library" / "libskidpad.so"
    symbols = subprocess.check_output(["nm", "-DC", "--defined-only", "-j", library], text=True)
    names = sorted(re.split(r"[(\[]", symbol)[0] for symbol in symbols.splitlines())
    jobs = ["Doctor", "Drive", "Regress", "Shrink", "Test", "Test", "Version"]
    assert names == [f"skidpad::v1::{job}" for job in jobs]


def test_a_program_without_its_models_says_where_it_looked(tmp_path):
    alone = shutil.copy(BUILD / "skidpad", tmp_path)
    done = subprocess.run([alone, "doctor", "dave2"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert "SKIDPAD_MODELS" in done.stderr


def test_the_packages_have_the_programs_version_and_the_environments_pins(skidpad):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    recipe = (ROOT / "packaging" / "recipe.yaml").read_text()
    assert skidpad("--version").out == f"skidpad {version}\n"
    assert f"version: {version}\n" in recipe
    pinned = set(re.findall(r"- (\S+=\S+)", (ROOT / "environment.yml").read_text()))
    wanted = {
        pin.replace(" =", "=").replace(" ", "=") for pin in re.findall(r"- (\S+ =.+)", recipe)
    }
    assert len(wanted) > 20
    assert wanted <= pinned


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("me", ["merge"]),
        ("ra", []),
        ("roads c", ["check", "compete"]),
        ("roads compete --budget 5 --sh", ["--shard", "--shadows"]),
        ("test --no-b", ["--no-billboards"]),
        ("drive ro", []),
    ],
)
def test_bash_completes_commands_and_options(typed, offered):
    script = f"""source {ROOT}/packaging/completion.bash
COMP_WORDS=(skidpad {typed}) COMP_CWORD={len(typed.split())}
$(complete -p skidpad | grep -o '_skidpad')
echo "${{COMPREPLY[@]}}" """
    variables = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    assert (
        subprocess.check_output(["bash", "-c", script], env=variables).decode().split() == offered
    )
