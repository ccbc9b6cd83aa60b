from tourney import TrashPandasView
from tourney.house import grids, pandas
from tourney.house.greedy import Greedy
from tourney.house.judge import chances, is_nearly_over
from tourney.house.search import bound
from tourney.house.styles import Miser, first_of


class Heir(Greedy):
    """Built on the house's own modules."""

    def act(self, view):
        if is_nearly_over(view):
            return Miser().act(view)
        if bound([chances(view.sample(self.rng), view.seat)], 0) < 0.4:
            return first_of(view.legal, "roll", "draw")
        if self.rng.random() < 0.5:
            return super().act(view)
        return pandas.choose(view) if isinstance(view, TrashPandasView) else grids.choose(view)
