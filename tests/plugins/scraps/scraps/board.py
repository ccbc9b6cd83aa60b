"""What lies on the table. Without this file, the view's fields would be shown plainly."""

from tourney.games.board import Board, Card, Pile, Row, hidden


def board(view):
    players = len(view.points)
    played = [(view.leader + place) % players for place in range(len(view.trick))]
    size = len(view.hand) + (view.seat in played)  # of every hand, when this trick began
    rows = []
    for seat, points in enumerate(view.points):
        hand = [*map(Card, view.hand)] if seat == view.seat else hidden(size - (seat in played))
        rows.append(Row([Pile("hand", hand)], seat, f"{points} points", seat == view.leader))
    trick = Pile("trick", [*map(Card, view.trick)], "spread")
    return Board([*rows, Row([trick])], "The highest card takes the trick, and scores the others.")
