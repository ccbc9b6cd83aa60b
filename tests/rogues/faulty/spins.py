import itertools

from tourney import Bot


class Spins(Bot):
    """Never stops computing."""

    def act(self, view):
        return max(itertools.count())
