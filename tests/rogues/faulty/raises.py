from tourney import Bot


class Raises(Bot):
    """Raises an exception."""

    def act(self, view):
        raise ValueError("no idea")
