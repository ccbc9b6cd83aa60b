from .greedy import Greedy


class Search(Greedy):
    pass
