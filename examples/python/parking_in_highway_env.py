"""Searches for parking failures in the highway-env package, and not in skidpad's own lot."""

import skidpad
from skidpad.highway import HighwayEnv

found = skidpad.search_parking(simulator=HighwayEnv(), tests=6)
print(f"{found['failures']} of {found['tests']} tests fail: {found['report']}")
