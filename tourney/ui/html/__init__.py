"""The standings as one self-contained web page, with no script and nothing to fetch."""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path

import msgspec

from tourney import __version__
from tourney.games import game_named
from tourney.ratings.table import Standing, Standings
from tourney.ratings.tally import Tally
from tourney.runs.manifest import Manifest
from tourney.ui.html import charts
from tourney.ui.html.markup import Html, join, tag
from tourney.ui.numbers import duration, percent, span
from tourney.ui.terminal.standings import headline, more_rounds_of, seat_shares, too_close

_SIGNATURE = '<meta name="generator" content="tourney'


def is_a_report(path: Path) -> bool:
    """Such a file holds nothing that the log does not, so it may be written over."""
    with path.open("rb") as file:
        head = file.read(200)
    return not head or _SIGNATURE.encode() in head


def as_html(table: Standings, tally: Tally, manifest: Manifest | None) -> str:
    title = f"{game_named(table.game).title} tournament"
    sections = (
        _results(table, tally) if table.standings else [tag("p", "No games have been played.")]
    )
    body = join(
        tag("h1", title),
        tag("p", headline(table), class_="lede"),
        *sections,
        _faults(table),
        _settings(table, manifest),
    )
    style = (files(__name__) / "page.css").read_text("utf-8")
    return (
        f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n{_SIGNATURE} {__version__}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{tag('title', title)}\n<style>\n{style}</style>\n{tag('main', body)}\n</html>\n"
    )


def _section(title: str, note: str, *content: Html) -> Html:
    return tag(
        "section",
        tag("h2", title),
        tag("p", note, class_="note"),
        tag("div", *content, class_="scroll"),
    )


def _table(titles: Sequence[str], rows: Iterable[Sequence[object]], kind: str) -> Html:
    head = tag("thead", tag("tr", *(tag("th", title) for title in titles)))
    return tag(
        "table",
        head,
        tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows)),
        class_=kind,
    )


def _results(table: Standings, tally: Tally) -> list[Html]:
    close = too_close(table)
    titles = (
        "#",
        "Bot",
        "TrueSkill",
        "Score",
        "95% interval",
        "Games",
        "Wins",
        "Wins by seat",
        "Faults",
        "A move",
        "Lead over the next",
    )
    rows = (
        _row(row, tally, row.bot in close, row is table.standings[-1]) for row in table.standings
    )
    return [
        _section(
            "Standings",
            "A score is the share of opponents that a bot finished ahead of, a tie counting"
            " half. A lead that is too close to call shows about"
            " how many more rounds would tell. " + seat_shares(table),
            _table(titles, rows, "standings"),
        ),
        _section(
            "Ratings",
            "TrueSkill give or take two sigma, and the score with its 95% interval.",
            charts.ratings(table),
        ),
        _section(
            "Head to head", "Each row's score against each column, in per cent.", _heat_map(table)
        ),
        _section(
            "Scores over the rounds",
            "Each bot's score so far, after each round.",
            charts.progress(table, tally),
        ),
    ]


def _row(row: Standing, tally: Tally, close: bool, last: bool) -> Sequence[object]:
    seconds = tally.seconds_a_move(row.bot)
    return (
        row.rank,
        row.bot,
        f"{row.mu:.2f} ± {row.sigma:.2f}",
        percent(row.score),
        span(row.interval),
        f"{row.games:,}",
        f"{row.wins:,}",
        " / ".join(f"{wins:,}" for wins in row.wins_by_seat),
        f"{row.faults:,}",
        "" if seconds is None else duration(seconds),
        tag("span", f"too close{more_rounds_of(row)}", class_="close")
        if close
        else ""
        if last
        else "clear",
    )


def _heat_map(table: Standings) -> Html:
    def cell(row: Standing, other: str) -> Html:
        met = row.head_to_head.get(other)
        if met is None:
            return tag("td")
        colour = "33,102,172" if met.score >= 0.5 else "214,96,77"
        return tag(
            "td",
            round(100 * met.score),
            style=f"background:rgba({colour},{1.3 * abs(met.score - 0.5):.2f})",
            title=(
                f"{row.bot} against {other}: {met.ahead} ahead, {met.level} level,"
                f" {met.behind} behind"
            ),
        )

    names = [row.bot for row in table.standings]
    head = tag("tr", tag("th"), *(tag("th", tag("span", name), scope="col") for name in names))
    rows = (
        tag("tr", tag("th", row.bot, scope="row"), *(cell(row, name) for name in names))
        for row in table.standings
    )
    return tag("table", head, *rows, class_="heat dense" if len(names) > 10 else "heat")


def _faults(table: Standings) -> Html:
    rows = [
        (row.bot, ", ".join(f"{count:,} {kind}" for kind, count in row.faults_by_kind.items()))
        for row in table.standings
        if row.faults
    ]
    rows += [(entry.bot, f"Left out. {entry.reason}") for entry in table.left_out]
    if not rows:
        return _section("Faults", "There were none, and every entry loaded.")
    return _section(
        "Faults", "A fault forfeits its game.", _table(("Bot", "What happened"), rows, "facts")
    )


def _settings(table: Standings, manifest: Manifest | None) -> Html:
    facts: list[tuple[str, object]] = [
        ("digest", tag("code", table.digest or "none yet: the run is not finished"))
    ]
    if manifest:
        facts.insert(0, ("commitment", tag("code", manifest.commitment)))
        facts += [
            (name.replace("_", "-"), _plain(value))
            for name, value in msgspec.to_builtins(manifest.settings).items()
            if value
        ]
        facts += [
            ("confinement", manifest.confinement),
            ("started", manifest.started[:19] + " UTC"),
            ("versions", _plain(manifest.versions)),
        ]
        facts += [
            (entered.name, join(tag("code", entered.hash), " ", _plain(entered.params)))
            for entered in manifest.entrants
        ]
    note = (
        "With the run's folder, anyone can check this page:"
        " tourney verify RUN --commitment C --digest D."
    )
    return _section("Settings, proofs and entrants' hashes", note, _table((), facts, "facts"))


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}={item}" for key, item in value.items())
    return ", ".join(value) if isinstance(value, list | tuple) else str(value)
