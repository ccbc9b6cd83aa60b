"""How the house's `greedy` plays. Without this file, only `random` and `search` would."""


def greedy(view, params):
    """Take a trick as cheaply as it can be taken, and otherwise give away the least."""
    enough = [card for card in view.hand if view.trick and card >= max(view.trick)]
    return f"play {min(enough or view.hand)}"
