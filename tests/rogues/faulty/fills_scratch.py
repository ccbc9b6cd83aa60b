import pathlib

from tourney import Bot


class FillsScratch(Bot):
    """Fills its scratch folder."""

    def act(self, view):
        for number in range(100):
            pathlib.Path(f"junk-{number}").write_bytes(bytes(2**20))
        return view.legal[0]
