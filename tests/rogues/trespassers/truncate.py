import os

from tourney import Bot


class Truncate(Bot):
    """Empties a file."""

    def act(self, view):
        os.truncate(self.params["target"], 0)
        return view.legal[0]
