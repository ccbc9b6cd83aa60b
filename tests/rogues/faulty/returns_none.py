from tourney import Bot


class ReturnsNone(Bot):
    """Forgets to return."""

    def act(self, view):
        return None
