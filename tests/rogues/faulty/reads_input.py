from tourney import Bot


class ReadsInput(Bot):
    """Waits for a keyboard."""

    def act(self, view):
        return input()
