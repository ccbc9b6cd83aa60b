"""The house's sensible player."""

from typing import Any

from tourney import Bot, TrashPandasView

from . import grids, pandas


class Greedy(Bot):
    """Takes what looks best now, by rules of thumb."""

    params = pandas.WEIGHTS

    def act(self, view: Any) -> str:
        if isinstance(view, TrashPandasView):
            return pandas.choose(view, self.params)
        return grids.choose(view)
