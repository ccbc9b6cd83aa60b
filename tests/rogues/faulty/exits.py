import sys

from tourney import Bot


class Exits(Bot):
    """Calls sys.exit."""

    def act(self, view):
        sys.exit(0)
        return view.legal[0]
