import pathlib

from tourney import Bot


class Delete(Bot):
    """Deletes a file."""

    def act(self, view):
        pathlib.Path(self.params["target"]).unlink(missing_ok=True)
        return view.legal[0]
