from collections import Counter

from tourney import Bot, TrashPandasView


class Grudge(Bot):
    """Remembers who robbed it, and robs them back."""

    games = ("trash-pandas",)

    def __init__(self) -> None:
        self.wrongs = Counter[int | None]()  # each game has a new instance, so this starts empty

    def act(self, view: TrashPandasView) -> str:
        for event in view.events:
            if event.kind.startswith("take") and event.other == view.seat:
                self.wrongs[event.seat] += 1
        raids = [action for action in view.legal if action.startswith(("steal", "shiny"))]
        if raids:
            return max(raids, key=lambda action: self.wrongs[int(action[-1])])
        if view.phase == "safe":
            return "roll" if len(view.tokens) < 2 else "stop"
        gains = [action for action in view.legal if action.startswith(("stash", "draw 2"))]
        return self.rng.choice(gains or view.legal)
