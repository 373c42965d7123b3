"""`executor.time_budget`."""

from __future__ import annotations

import time

# What the competition's three hours allow for each of its 300 drives.
SECONDS_A_SIMULATION = 36

# Some generators submit nothing in the last minutes, and wait for the clock.
_LAST_MINUTES_S = 600
_WAITING_LOOKS = 10
_WAITING_S = 2


class TimeBudget:
    """Wall time or, for a count of simulations, a clock that they move, as does a final wait."""

    def __init__(self, seconds: float | None, simulations: int | None) -> None:
        self.time_budget = seconds or SECONDS_A_SIMULATION * (simulations or 0)
        self.counts_simulations = seconds is None
        self.simulations = 0
        self._start = time.monotonic()
        self._waited_s = 0
        self._looks = 0
        self._first_look = 0.0

    def note_test(self) -> None:
        self._looks = 0

    def _note_look(self) -> None:
        if self._looks == 0:
            self._first_look = time.monotonic()
        self._looks += 1
        waits = self._looks > _WAITING_LOOKS and time.monotonic() - self._first_look > _WAITING_S
        if waits and self.time_budget - self._elapsed() <= _LAST_MINUTES_S:
            self._waited_s += SECONDS_A_SIMULATION

    def _elapsed(self) -> float:
        if self.counts_simulations:
            return SECONDS_A_SIMULATION * self.simulations + self._waited_s
        return time.monotonic() - self._start

    def get_start_time(self) -> float:
        """On the clock of time.monotonic()."""
        return time.monotonic() - self._elapsed() if self.counts_simulations else self._start

    def get_remaining_real_time(self) -> float:
        self._note_look()
        return self.time_budget - self._elapsed()

    def get_remaining_time(self) -> dict[str, float]:
        return {"time-budget": self.get_remaining_real_time()}

    def is_over(self) -> bool:
        return self.get_remaining_real_time() <= 0

    def can_run_a_test(self) -> bool:
        return not self.is_over()
