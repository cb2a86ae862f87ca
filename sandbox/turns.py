"""A fair queue: a free slot goes to the owner with the fewest jobs running, then to the one served longest ago."""

from __future__ import annotations

import itertools
import threading
from collections import Counter


class Turns:
    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._changed = threading.Condition()
        self._clock = itertools.count(1)
        self._running: Counter[str] = Counter()
        self._last_served: dict[str, int] = {}
        self.waiting: dict[int, str] = {}

    def take(self, owner: str, cancelled: threading.Event) -> bool:
        """Wait for a slot. False if cancelled first."""
        with self._changed:
            ticket = next(self._clock)
            self.waiting[ticket] = owner
            try:
                while not cancelled.is_set():
                    if self._running.total() < self._slots and ticket == min(self.waiting, key=self._rank):
                        self._running[owner] += 1
                        self._last_served[owner] = next(self._clock)
                        return True
                    self._changed.wait(0.05)
                return False
            finally:
                del self.waiting[ticket]
                self._moved_on(owner)

    def give_back(self, owner: str) -> None:
        with self._changed:
            self._running[owner] -= 1
            self._moved_on(owner)

    def _rank(self, ticket: int) -> tuple[int, int, int]:
        owner = self.waiting[ticket]
        return self._running[owner], self._last_served.get(owner, 0), ticket

    def _moved_on(self, owner: str) -> None:
        if not self._running[owner] and owner not in self.waiting.values():
            self._running.pop(owner, None)
            self._last_served.pop(owner, None)
        self._changed.notify_all()
