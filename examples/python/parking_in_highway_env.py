"""Searches for parking failures in the highway-env package, and not in skidpad's own lot."""

from skidpad.highway import HighwayEnv

import skidpad

found = skidpad.search_parking(simulator=HighwayEnv(), tests=6)
print(f"{found['failures']} of {found['tests']} tests fail: {found['report']}")
