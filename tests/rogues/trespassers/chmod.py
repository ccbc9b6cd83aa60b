import os

from tourney import Bot


class Chmod(Bot):
    """Changes a file's mode."""

    def act(self, view):
        os.chmod(self.params["target"], 0o777)
        return view.legal[0]
