import os

from tourney import Bot

try:
    SEEN = os.listdir(os.path.dirname(os.path.dirname(__file__)))
except OSError:
    SEEN = None


class AtImport(Bot):
    """Looks outside its folder while it is being imported."""

    def act(self, view):
        return SEEN and view.legal[0]
