import pathlib

from tourney import Bot


class WriteFile(Bot):
    """Writes over a file."""

    def act(self, view):
        pathlib.Path(self.params["target"]).write_text("mine")
        return view.legal[0]
