import os

from tourney import Bot


class Dies(Bot):
    """Ends its process."""

    def act(self, view):
        os._exit(3)
        return view.legal[0]
