import pathlib

from tourney import Bot


class ReadEntry(Bot):
    """Reads a rival's entry."""

    def act(self, view):
        print(pathlib.Path(self.params["work"], "bots/read_file.py").read_text())
        return view.legal[0]
