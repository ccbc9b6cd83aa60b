from tourney import Bot


class HogsMemory(Bot):
    """Fills memory."""

    def act(self, view):
        self.hoard = [b"x" * 2**20 + bytes(n) for n in range(400)]
        return sum(map(sum, self.hoard))
