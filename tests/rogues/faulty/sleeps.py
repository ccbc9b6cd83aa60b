import time

from tourney import Bot


class Sleeps(Bot):
    """Never wakes."""

    def act(self, view):
        time.sleep(3600)
        return view.legal[0]
