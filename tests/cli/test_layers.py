import subprocess
import sys

import pytest
from program import ROOT


@pytest.mark.parametrize(
    ("file", "header", "allowed"),
    [
        ("methods/b/x.cpp", "skidpad/base/y.h", True),
        ("methods/b/deep/x.h", "skidpad/methods/b/y.h", True),
        ("base/x.h", "skidpad/methods/a/y.h", False),
        ("methods/b/x.cpp", "skidpad/methods/a/y.h", False),
        ("base/x.cpp", "../methods/a/y.h", False),
        ("unlisted/x.cpp", "skidpad/base/y.h", False),
    ],
)
def test_a_folder_may_include_only_lower_ones_and_no_other_method(tmp_path, file, header, allowed):
    (tmp_path / "CMakeLists.txt").write_text("foreach(layer base\n methods/a methods/b)")
    path = tmp_path / "src" / "skidpad" / file
    path.parent.mkdir(parents=True)
    path.write_text(f'#include "{header}"\n')
    check = [sys.executable, ROOT / "scripts" / "check_layers.py", tmp_path]
    done = subprocess.run(check, capture_output=True, text=True)
    assert (done.returncode == 0, file in done.stderr) == (allowed, not allowed)
