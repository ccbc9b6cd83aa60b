"""What `bots` prints."""

from collections.abc import Sequence
from typing import Any

from tourney.games import GAMES, PLAYERS
from tourney.ui.terminal.console import Column, console, print_result, styled, table_of
from tourney.workflows.field import Candidate


def bot_document(candidate: Candidate) -> dict[str, Any]:
    greeting = candidate.greeting
    return {
        "bot": candidate.find.name,
        "origin": candidate.find.origin,
        "hash": candidate.entrant and candidate.entrant.hash,
        "games": list(greeting.games or GAMES) if greeting else [],
        "players": list(greeting.players or PLAYERS) if greeting else [],
        "description": greeting.description if greeting else "",
        "slow": candidate.find.is_slow,
        "problem": candidate.problem or None,
    }


def show_bots(candidates: Sequence[Candidate]) -> None:
    rows = []
    for candidate in candidates:
        find, greeting = candidate.find, candidate.greeting
        plays = styled("does not load", "red")
        if greeting:
            seats = f" ({'/'.join(map(str, greeting.players))} players)" if greeting.players else ""
            plays = styled((", ".join(greeting.games) or "all games") + seats)
        about = greeting.description if greeting else ""
        if find.is_slow:
            about += " Plays only when named."
        rows.append(
            [styled(find.name, "bold"), styled(find.origin), plays, styled(about.strip(), "dim")]
        )
    console().print(
        table_of([Column("bot"), Column("from"), Column("plays"), Column("about")], rows)
    )
    for candidate in candidates:
        if candidate.problem:
            print_result(f"{candidate.find.name}: {candidate.problem}", "red")
