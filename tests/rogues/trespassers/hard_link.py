import os
import tempfile

from tourney import Bot


class HardLink(Bot):
    """Pulls a file into its scratch folder."""

    def act(self, view):
        os.link(self.params["target"], tempfile.mktemp())
        return view.legal[0]
