from tourney import Bot


class Interrupts(Bot):
    """Raises what Ctrl-C would."""

    def act(self, view):
        raise KeyboardInterrupt
