"""Parking search against the real highway-env package."""

import sys

import pytest
from skidpad.highway import HighwayEnv

import skidpad


def test_a_search_in_highway_env_finds_what_it_finds_in_skidpads_lot():
    options = {"strategy": "prioritized-replay", "tests": 8}
    skidpad.search_parking(simulator=HighwayEnv(), out="theirs", **options)
    skidpad.search_parking(out="ours", **options)
    assert skidpad.Run("theirs").manifest["subject"]["simulator"].startswith("highway-env 1.")
    theirs, ours = ([entry["outcome"] for entry in skidpad.Run(out)] for out in ("theirs", "ours"))
    assert [x.get("reason") for x in theirs] == [x.get("reason") for x in ours]
    assert {"crash", None} <= {x.get("reason") for x in ours}
    for one, other in zip(theirs, ours, strict=True):
        for key in ("steps", "hit", "x", "y"):
            assert one["measures"].get(key) == pytest.approx(other["measures"].get(key), abs=1e-3)


def test_failures_from_skidpads_lot_are_confirmed_there():
    skidpad.search_parking(tests=6, out="run")
    result = skidpad.confirm("run", HighwayEnv(), limit=3)
    assert (result["cases"], result["confirmed"], result["agreement"]) == (3, 3, 1)


def test_without_the_package_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "highway_env.envs.parking_env", None)
    with pytest.raises(ImportError, match="-m pip install highway-env"):
        HighwayEnv()
