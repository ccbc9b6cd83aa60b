"""How the house bots play the three grid games."""

from tourney import TrashCanView, TrashedView, TrashView

GridView = TrashCanView | TrashedView | TrashView


def greedy(view: GridView, params: object = None) -> str:
    """Return the action that looks best now."""
    if view.phase == "draw":
        return "take"  # only a playable discard is offered, and a draw may be a dud
    worth = _rate_placing if view.phase == "place" else _rate_trashing
    return max(view.legal, key=lambda action: worth(view, *map(int, action.split()[1:])))


def daredevil(view: GridView, params: object) -> str:
    """Return a blind draw if there is one, and else the last action."""
    return "draw" if "draw" in view.legal else view.legal[-1]


def miser(view: GridView, params: object) -> str:
    """Return the taking of the discard if there is one, and else the first action."""
    return "take" if "take" in view.legal else view.legal[0]


def _rate_placing(view: GridView, slot: int) -> float:
    """Rate a slot for a wild, which belongs where the number is least likely to turn up."""
    mine, number = view.grids[view.seat], "A" if slot == 1 and view.game != "trashed" else str(slot)
    shown = sum(number in grid for grid in view.grids)
    if view.game != "trashed":
        return shown + view.discard.count(number)
    if mine[slot - 1] == "trashed":
        # Covering it gives the trashed card to play, which pays if there is a number to take.
        wanted = {str(other) for other, card in enumerate(mine, 1) if card is None}
        return 9 if any(wanted.intersection(grid) for grid in view.grids) else -1
    return view.discard.count(number) - shown / 2  # a number on show can still be stolen


def _rate_trashing(view: GridView, victim: int, slot: int) -> float:
    """Set back whoever is nearest to winning, by the number that is hardest to replace."""
    grid = view.grids[victim]
    missing = grid.count(None) + grid.count("trashed")
    return 10 * (2 * view.hands_won[victim] - missing) + view.discard.count(str(slot))


def lead(me: GridView, rival: GridView) -> float:
    """Return the log-odds that the seat with one view ends ahead of the seat with the other."""

    def progress(seat: int) -> float:
        grid = me.grids[seat]
        return float(me.hands_won[seat] + 0.7 ** (grid.count(None) + grid.count("trashed")))

    return progress(me.seat) - progress(rival.seat)
