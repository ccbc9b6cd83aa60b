from tourney import Bot


class WriteOwnFiles(Bot):
    """Keeps notes among its own files."""

    def act(self, view):
        (self.directory / "notes.txt").write_text("mine")
        return view.legal[0]
