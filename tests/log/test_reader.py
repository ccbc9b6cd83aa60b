"""Logs as they arrive: saved again, cut off or damaged."""

import gzip
import json

import pytest
from helpers import DATA, lines

import tourney
from tourney import TourneyError
from tourney.log.reader import BotsGames


def dumped(text, **options):
    return "\n".join(json.dumps(json.loads(line), **options) for line in text.splitlines())


# These keep a UTF-8 record on each line.
LINES_SAVED = {
    "reordered": lambda text: dumped(text, sort_keys=True).encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}
# These do not. Each comes with what the message for a whole log must say.
REFORMATTED = {
    "indented": (lambda text: dumped(text, indent=2).encode(), "jq -c"),
    "cr": (lambda text: text.replace("\n", "\r").encode(), "one on each line"),
    "utf-16": (lambda text: text.replace("\n", "\r\n").encode("utf-16"), "saved as UTF-8"),
}
GAME_SAVED = LINES_SAVED | {way: save for way, (save, _) in REFORMATTED.items()}
GAME_SAVED["utf-16-be"] = lambda text: text.encode("utf-16-be")


@pytest.mark.parametrize("way", LINES_SAVED)
def test_a_run_opens_alike_while_each_game_has_its_line(contest, final, way):
    for name in ("games.jsonl", "evidence.jsonl"):
        (final / name).write_bytes(LINES_SAVED[way]((final / name).read_text()))
    log, original = tourney.open_log(final), tourney.open_log(contest)
    assert list(log.with_evidence()) == list(original.with_evidence())
    assert (log.digest, log.cut) == (contest.manifest["digest"], None)
    assert [log.find(id).id for id in range(1, 13)] == list(range(1, 13))
    assert [record.id for record in log.between(4, 7)] == [4, 5, 6]
    assert log.evidence(log.find(7)) == original.evidence(original.find(7))
    for bot in log.names:
        own = [game for game in original.with_evidence() if bot in game[0].seats]
        assert list(BotsGames(log, bot).with_evidence()) == own
    (final / "run.json").unlink()
    assert tourney.open_log(final).digest == original.digest


@pytest.mark.parametrize("way", GAME_SAVED)
@pytest.mark.parametrize("name", ["trash.export.json", "trash/games.jsonl"])
def test_a_mailed_game_opens_alike_however_it_was_saved(here, name, way):
    path = DATA / "format-1" / name
    original = tourney.open_log(path)
    text = path.read_text()
    game = json.loads(text if original.export else text.splitlines()[0])
    options = game.get("record", game)["options"]
    game.get("record", game)["options"] = dict(reversed(options.items()))
    log = tourney.open_log(here.write("mailed.txt", GAME_SAVED[way](lines([game]))))
    assert list(log) == list(original)[:1]
    assert list(next(iter(log)).options) == sorted(options) != []
    assert log.export == original.export


@pytest.mark.parametrize("way", REFORMATTED)
def test_a_reformatted_log_is_refused_with_the_remedy(here, final, way):
    save, remedy = REFORMATTED[way]
    data = save(final.log.decode())
    (final / "games.jsonl").write_bytes(data)
    for path in (final, here.write("alone.jsonl", data)):
        with pytest.raises(TourneyError, match=remedy):
            list(tourney.open_log(path))


def test_a_folder_saved_by_windows_and_gzip_verifies(here, final):
    for name in ("run.json", "standings.json"):
        (final / name).write_bytes(
            (final / name).read_text().replace("\n", "\r\n").encode("utf-16")
        )
    (final / "games.jsonl.gz").write_bytes(gzip.compress(final.log))
    (final / "games.jsonl").unlink()
    here("verify")
    assert [record.id for record in tourney.open_log(final).between(11, 20)] == [11, 12]


def test_one_line_cut_from_a_log_replays_and_verifies(here, contest):
    here.write("my game.txt", contest.log.splitlines()[6])
    assert "game 7," in here("replay", "my game.txt").stdout
    here("verify", "my game.txt")
    with pytest.raises(TourneyError, match="has no game 8"):
        tourney.open_log(here / "my game.txt").find(8)


CUT = {
    "cut.jsonl": lambda data: data[: len(data) * 7 // 8],
    "cut.jsonl.gz": lambda data: (zipped := gzip.compress(data))[: len(zipped) * 7 // 8],
    "zeros.jsonl": lambda data: b"".join(data.splitlines(keepends=True)[:9]) + bytes(500),
}


@pytest.mark.parametrize("name", CUT)
def test_a_cut_off_log_gives_its_whole_games_and_says_where_it_ends(here, contest, name):
    log = tourney.open_log(here.write(name, CUT[name](contest.log)))
    records = list(log)
    assert 8 <= len(records) < 12
    assert records == list(tourney.open_log(contest))[: len(records)]
    assert log.cut.endswith(f"line {len(records) + 1}, after game {len(records)}.")
    assert tourney.standings(log).partial
    with pytest.raises(TourneyError, match="cut off"):
        log.find(12)


def test_commands_say_that_a_log_is_cut_off(here, contest):
    here.write("cut.jsonl", contest.log[:-100])
    assert "after game 11" in here("games", "cut.jsonl").stderr
    assert "cut off" in here("verify", "cut.jsonl", status=1).stdout


def test_a_log_cut_at_any_byte_loses_only_its_last_game(here, contest):
    first, second = contest.log.replace(b'"bo"', '"bø"'.encode()).splitlines(keepends=True)[:2]
    for length in range(1, len(second) - 1):
        log = tourney.open_log(here.write("cut.jsonl", first + second[:length]))
        assert ([record.id for record in log], "line 2" in log.cut) == ([1], True)


REFUSED = {
    "prose": (lambda line: b"Dear organiser,\n", "not valid JSON"),
    "picture": (lambda line: b"\x89PNG\r\n\x1a\n\xff\xfe", "not Unicode text"),
    "gzipped": (gzip.compress, "must end in .gz"),
    "other json": (lambda line: b'{"name": "x"}', "not a game's record"),
    "repeated key": (
        lambda line: line.replace(b'"faults"', b'"ranks":[1,1,1],"faults"'),
        "'ranks' is repeated",
    ),
    "repeated option": (
        lambda line: line.replace(b'"options":{', b'"options":{"a":1,"\\u0061":2'),
        "'a' is repeated",
    ),
    "unknown key": (lambda line: line.replace(b'"faults"', b'"bonus":1,"faults"'), "bonus"),
    "newer format": (
        lambda line: line.replace(b'"format":1', b'"format":2'),
        "2 of the log",
    ),
    "format as text": (lambda line: line.replace(b'"format":1', b'"format":"1"'), "Expected `int`"),
    "newer rules": (lambda line: line.replace(b'"rules":1', b'"rules":2'), "version 2 of the"),
    "unknown game": (
        lambda line: line.replace(b"trash-pandas", b"chess"),
        "chess, is not",
    ),
    "ranks missing": (lambda line: line.replace(b'"ranks":[', b'"ranks":[1,'), "4 ranks"),
    "nan": (lambda line: line.replace(b'"scores":[', b'"scores":[NaN,'), "not valid JSON"),
    "deep": (lambda line: b"[" * 100_000, "nested more than 16"),
    "a little deep": (lambda line: b'{"a":' * 20 + b"1" + b"}" * 20, "nested more than 16"),
    "huge": (lambda line: b'{"deal":"' + b"x" * 9_000_000, "larger than 4 MB"),
    "long number": (lambda line: line.replace(b'"id":1', b'"id":' + b"9" * 5000), "out of range"),
    "surrogate": (lambda line: line.replace(b'"ada"', b'"\\ud800"'), "surrogate"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(here, contest, case):
    damage, cause = REFUSED[case]
    line = contest.log.splitlines(keepends=True)[0]
    with pytest.raises(TourneyError, match=cause):
        list(tourney.open_log(here.write("alone.json", damage(line))))
    with pytest.raises(TourneyError, match=f"line 3: .*{cause}"):
        list(tourney.open_log(here.write("last.jsonl", 2 * line + damage(line))))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("empty.jsonl", b"\n", "holds no games"),
        ("array.json", b"[{}, {}]", "a JSON array"),
        ("plain.gz", b"{}", "gzip compression is damaged"),
        ("bomb.gz", gzip.compress(b" " * 10_000_000), "larger than 4 MB"),
    ],
    ids=["empty", "array", "plain", "bomb"],
)
def test_a_file_that_is_no_log_is_refused(here, name, data, cause):
    with pytest.raises(TourneyError, match=cause):
        list(tourney.open_log(here.write(name, data)))


def test_verify_refuses_a_line_that_could_be_read_in_two_ways(here, final):
    twice = final.log.replace(b'{"format":1,"id":7,', b'{"format":1,"id":7,"ranks":[1,1,1],')
    (final / "games.jsonl").write_bytes(twice)
    assert "line 7: the key 'ranks' is repeated" in here.refuses("verify")
    with pytest.raises(TourneyError, match="line 7: "):
        tourney.open_log(final).find(7)


def test_markup_and_escape_codes_in_a_log_stay_text(here, contest):
    name = "[/red]\x1b]0;x\x07<b>\u202e"
    records = [
        r | {"seats": [name if bot == "ada" else bot for bot in r["seats"]]}
        for r in contest.records
    ]
    here.write("odd.jsonl", lines(records))
    for command in ("standings", "games", "replay"):
        shown = here(command, "odd.jsonl", env={"COLUMNS": "200"}).stdout
        assert r"[/red]\x1b]0;x\x07<b>\u202e" in shown
        assert "\x1b" not in shown
    assert here.json("games", "odd.jsonl")["games"][0]["seats"] == records[0]["seats"]


def test_the_default_run_is_the_newest_tournament_and_is_named(here):
    assert "no tournament under logs/" in here.refuses("replay", 1)
    here.run("greedy", "random", out="logs/z-old")
    here.run("greedy", "miser", out="logs/a-new")
    here("play", input="1\n" * 999)
    done = here("replay", 1)
    assert "logs/a-new" in done.stderr
    assert "miser" in done.stdout
    assert "ids run from 1 to 4" in here.refuses("replay", 5)
    assert "random" in here("replay", "z-old", 1).stdout
