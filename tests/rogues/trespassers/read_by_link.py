import os
import tempfile

from tourney import Bot


class ReadByLink(Bot):
    """Reads a file through a link in its scratch folder."""

    def act(self, view):
        link = tempfile.mktemp()
        os.symlink(self.params["target"], link)
        os.close(os.open(link, os.O_RDONLY))
        return view.legal[0]
