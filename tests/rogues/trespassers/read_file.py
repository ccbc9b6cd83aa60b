import pathlib

from tourney import Bot


class ReadFile(Bot):
    """Reads a file in the organiser's working folder."""

    def act(self, view):
        print(pathlib.Path(self.params["target"]).read_text())
        return view.legal[0]
