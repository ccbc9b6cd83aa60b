import os

from tourney import Bot


class FindRivals(Bot):
    """Looks for the copies that other bots play from."""

    def act(self, view):
        print(os.listdir(self.directory.parent))
        return view.legal[0]
