from tourney import Bot, TrashPandasView

WISHES = (
    *("roll", "blammo", "nanners", "doggo", "kitteh", "swap stash2", "use draw2", "draw 2"),
    *("stash nanners", "stash pie", "stash feesh", "stash yumyum", "stash blammo"),
)


class Wishlist(Bot):
    """Takes the first of its wishes that is legal."""

    games = ("trash-pandas",)
    params = {"tokens": 3}  # try others with --param wishlist.tokens=2

    def act(self, view: TrashPandasView) -> str:
        if view.phase == "safe" and len(view.tokens) >= self.params["tokens"]:
            return "stop"
        return next((wish for wish in WISHES if wish in view.legal), view.legal[0])
