import os

from tourney import Bot


class SetAttribute(Bot):
    """Sets an extended attribute on a file that it may read."""

    def act(self, view):
        os.setxattr(__file__, "user.note", b"mine")
        return view.legal[0]
