"""Telling a bot that sleeps from one that a busy machine keeps waiting."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress


class SleepWatch:
    """Asked again and again about one bot that has not answered."""

    def __init__(self) -> None:
        self._idle = float("inf")

    def is_held_up(self, pids: Sequence[int]) -> bool:
        """Whether the bot may be working, or waiting for a core or for the disk."""
        if sys.platform == "linux" and pids:
            return any(map(_wants_to_run, pids))
        import psutil

        # Other systems do not tell a thread's state. But while a core is idle, none waits for one.
        before, self._idle = self._idle, psutil.cpu_times().idle
        return self._idle <= before


def _wants_to_run(pid: int) -> bool:
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with open(f"/proc/{pid}/task/{thread}/stat", "rb", buffering=0) as file:
                if file.read(256).rpartition(b") ")[2][:1] not in (b"S", b"T", b"Z"):
                    return True
        return False
    return True  # what cannot be seen is not held against it
