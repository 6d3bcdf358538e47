"""When rewritten code is watched, and when it runs in its original form."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from operator import length_hint
from typing import Any

from radcheck.trace.record.influences import now

_TURNS_TO_SETTLE, _TURNS_TO_RECHECK = 100, 2


class Shut:
    def __getitem__(self, gate: int) -> bool:
        return False


class Gates(threading.local):
    open: Any = Shut()
    settled: int | None = None
    """The loop for which all gates are shut, if any."""


@dataclass
class Loop:
    """Counts the iterations that showed nothing new. A loop over batches is entered many times."""

    size: int = -1
    moment: int = 0
    quiet: int = 0

    def begin(self, over: Any) -> None:
        size = length_hint(over)
        is_the_same = size == self.size
        self.quiet = min(self.quiet, _TURNS_TO_SETTLE - _TURNS_TO_RECHECK) * is_the_same
        self.size, self.moment = size, now()

    def has_settled(self) -> bool:
        before, self.moment = self.moment, now()
        self.quiet = self.quiet + 1 if self.moment == before + 1 else 0
        return self.quiet >= _TURNS_TO_SETTLE
