"""Looking for four in a row makes each move slow, so `search` must make fewer of them."""


def move_cost(game):
    return 8
