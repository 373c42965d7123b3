"""`executor.time_budget`."""

import time

# What the competition's three hours allow for each of its 300 drives.
SECONDS_A_SIMULATION = 36


class TimeBudget:
    """Wall time or, for a count of simulations, a clock that only they move."""

    def __init__(self, seconds: float | None, simulations: int | None) -> None:
        self.time_budget = seconds or SECONDS_A_SIMULATION * (simulations or 0)
        self.counts_simulations = seconds is None
        self.simulations = 0
        self._start = time.monotonic()

    def _elapsed(self) -> float:
        if self.counts_simulations:
            return SECONDS_A_SIMULATION * self.simulations
        return time.monotonic() - self._start

    def get_start_time(self) -> float:
        """On the clock of time.monotonic()."""
        return time.monotonic() - self._elapsed() if self.counts_simulations else self._start

    def get_remaining_real_time(self) -> float:
        return self.time_budget - self._elapsed()

    def get_remaining_time(self) -> dict[str, float]:
        return {"time-budget": self.get_remaining_real_time()}

    def is_over(self) -> bool:
        return self.get_remaining_real_time() <= 0

    def can_run_a_test(self) -> bool:
        return not self.is_over()
