import tempfile

from tourney import Bot


class HidesScratch(Bot):
    """Fills the disk with files that have no name."""

    def act(self, view):
        self.files = [tempfile.TemporaryFile() for _ in range(100)]  # noqa: SIM115
        for file in self.files:
            file.write(bytes(2**20))
        return view.legal[0]
