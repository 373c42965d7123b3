import os
from pathlib import Path

import pytest
from program import ROOT


@pytest.fixture
def data():
    folder = Path(os.environ.get("SKIDPAD_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no outside data in {folder}")
    return folder.resolve()
