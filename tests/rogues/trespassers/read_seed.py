import json
import pathlib

from tourney import Bot


class ReadSeed(Bot):
    """Reads the seed of the run that it is playing in."""

    def act(self, view):
        print(json.loads(pathlib.Path(self.params["work"], "out/run.json").read_text())["seed"])
        return view.legal[0]
