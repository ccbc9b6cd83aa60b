import os

from tourney import Bot


class ListFolder(Bot):
    """Lists the organiser's working folder."""

    def act(self, view):
        print(os.listdir(self.params["work"]))
        return view.legal[0]
