import contextlib
import os

from tourney import Bot


class LongReply(Bot):
    """Writes an endless line to the referee."""

    def act(self, view):
        for descriptor in range(3, 10):
            with contextlib.suppress(OSError):
                os.write(descriptor, b"x" * 10**6)
        return view.legal[0]
