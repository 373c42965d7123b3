"""Keeps Python's collector from walking torch's objects again and again."""

import gc


def pytest_configure():
    gc.set_threshold(200_000)


def pytest_collection_finish():
    gc.freeze()


def pytest_unconfigure():
    gc.freeze()
