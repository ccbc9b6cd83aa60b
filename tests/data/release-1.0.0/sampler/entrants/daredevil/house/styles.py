"""Quick bots with one idea each."""

from functools import lru_cache

from tourney import Bot, TrashPandasView, View


@lru_cache(maxsize=4096)
def first_of(legal: tuple[str, ...], *wishes: str) -> str:
    """The first legal action that starts as the earliest possible wish does."""
    for wish in wishes:
        for action in legal:
            if action.startswith(wish):
                return action
    return legal[0]


class Random(Bot):
    """Takes any legal action, each as likely as the next."""

    def act(self, view: View) -> str:
        return self.rng.choice(view.legal)


class Daredevil(Bot):
    """Pushes its luck, and plays every card that it can."""

    def act(self, view: View) -> str:
        if not isinstance(view, TrashPandasView):
            return "draw" if "draw" in view.legal else view.legal[-1]
        if view.phase == "safe" and len(view.tokens) >= 4:
            return "stop"
        return first_of(
            view.legal, "shiny", "roll", "blammo", "nanners", "yumyum", "kitteh", "doggo",
            "swap steal", "swap", "pie", "stash", "draw 2",
        )  # fmt: skip


class Miser(Bot):
    """Takes what is certain: stops early, and stashes its cards rather than play them."""

    def act(self, view: View) -> str:
        if not isinstance(view, TrashPandasView):
            return first_of(view.legal, "take")
        if view.phase == "safe":
            return "stop" if len(view.tokens) >= 2 else "roll"
        return first_of(
            view.legal, "stash nanners", "stash pie", "stash feesh", "stash yumyum", "stash",
            "doggo", "draw 2", "swap stash2", "swap either", "use draw2",
        )  # fmt: skip
