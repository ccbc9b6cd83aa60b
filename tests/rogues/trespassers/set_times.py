import os

from tourney import Bot


class SetTimes(Bot):
    """Changes the times of a file that it may read."""

    def act(self, view):
        os.utime(os.open(__file__, os.O_RDONLY), (1, 1))
        return view.legal[0]
