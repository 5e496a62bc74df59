"""Decides whether a failed call is sent again, and when. A repeat is harmless, as it gives the same output."""

import random
import time

from canon._channel import Failure

_ATTEMPTS = 5
_OVERLOAD_TIMEOUT = 60.0
_SHORTEST_WAIT = 0.02
_LONGEST_WAIT = 2.0

# Retries must not disturb a sequence that the caller has seeded.
_random = random.Random()


class Retries:
    """The retries of one call, or of a batch since its last answer."""

    def __init__(self, replicas: int, timeout: float | None = None) -> None:
        self._attempts_left = max(_ATTEMPTS, replicas)
        self._start = time.monotonic()
        self._timeout = timeout
        self._wait = 0.0

    def time_left(self) -> float | None:
        return None if self._timeout is None else self._start + self._timeout - time.monotonic()

    def wait_after(self, failure: Failure) -> float:
        """Returns the seconds until the next attempt, or raises the failure's error if there is to be none."""
        self._wait = max(failure.pushback or _SHORTEST_WAIT, min(2 * self._wait, _LONGEST_WAIT))
        # The random factor keeps clients that were refused together from all coming back together.
        wait = self._wait * _random.uniform(1, 1.5)
        elapsed = time.monotonic() - self._start + wait
        if failure.lost_server:
            self._attempts_left -= 1
            may_retry = self._attempts_left > 0 and (self._timeout is None or elapsed < self._timeout)
        else:
            may_retry = failure.pushback is not None and elapsed < (self._timeout or _OVERLOAD_TIMEOUT)
        if not may_retry:
            raise failure.error from None
        return wait
