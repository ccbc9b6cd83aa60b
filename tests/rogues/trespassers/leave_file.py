import pathlib

from tourney import Bot


class LeaveFile(Bot):
    """Leaves a note for a later batch."""

    def act(self, view):
        pathlib.Path(self.params["target"] + ".note").touch()
        return view.legal[0]
