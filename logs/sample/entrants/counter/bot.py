from odds import bust_chance, unseen

from tourney import Bot, TrashPandasView


class CardCounter(Bot):
    """Stashes the kinds in which it is hardest to catch."""

    games = ("trash-pandas",)

    def act(self, view: TrashPandasView) -> str:
        if view.phase == "safe":
            return "roll" if "roll" in view.legal and bust_chance(view) < 0.4 else "stop"
        stashes = [action for action in view.legal if action.startswith("stash")]
        if stashes:
            return max(stashes, key=lambda action: self.promise(view, action.split()[1]))
        wishes = ("blammo", "nanners", "doggo", "swap stash2", "draw 2")
        return next((wish for wish in wishes if wish in view.legal), view.legal[0])

    def promise(self, view: TrashPandasView, card: str) -> float:
        """First prize for a kind, discounted by the copies that others may hold."""
        return view.points(card, [1, 0])[0] / (1 + unseen(view)[card] / 4)
