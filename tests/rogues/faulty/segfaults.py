import ctypes

from tourney import Bot


class Segfaults(Bot):
    """Dies of a signal."""

    def act(self, view):
        ctypes.string_at(0)
        return view.legal[0]
