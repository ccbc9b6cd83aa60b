from tourney import Bot, TrashPandasView


class Cautious(Bot):
    """Stops as soon as it may."""

    games = ("trash-pandas",)

    def act(self, view: TrashPandasView) -> str:
        if "stop" in view.legal:
            return "stop"
        return self.rng.choice(view.legal)
