"""Measures a live contest through a real server, for docs/figures.md.

python benchmarks/serving.py [latency] [crowd] [pages] [fairness]
"""

import random
import re
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta
from math import exp
from pathlib import Path
from statistics import fmean, median, quantiles
from types import SimpleNamespace

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent / "tests/support"))
from helpers import Folder, bot_source, until
from live import QUICK, Server, ask, enter, receipt_for, upload

from tourney.log.ladder import Ladder, Lineup, Place, most_opponents
from tourney.log.manifest import Settings
from tourney.log.record import Record
from tourney.ratings.ladder import LadderTally, Tables
from tourney.ratings.standings import Standings
from tourney.ratings.table import compute_standings
from tourney.settings import Contest, Limits, Machine

SENDERS, BROWSERS, RUSH, UPLOADS = 300, 100, 100, 1000


def version(number: int) -> str:
    return bot_source(top=f"# version {number}")


def latency(folder: Folder) -> None:
    """Twelve quick bots and a slow one at Trash Pandas, while the ladder is busy deepening."""
    for number in range(11):
        folder.write(f"bots/bot{number}.py", version(number))
    folder.bot("bots/slow.py", "while self.time_left() > 0.1: pass\nreturn view.legal[0]")
    with Server(folder, "--rounds", 1000) as server:
        link = server.join("ada")
        until(lambda: len(server.games().keys() - {"slow"}) == 11, 300)
        seconds, cpu_seconds = [], []
        for number in range(100, 107):
            time.sleep(4)
            began, used = time.monotonic(), _cpu_of_all(server)
            own = enter(link, version(number))["version"]
            shown = re.compile(rf"How version {own} is doing.*<b>\d+ of 1[23]", re.DOTALL)
            until(lambda shown=shown: time.sleep(0.1) or shown.search(ask(f"{link}?part").text))
            seconds.append(time.monotonic() - began)
            cpu_seconds.append(_cpu_of_all(server) - used)
    print(
        f"From upload to the board: median {median(seconds):.1f} s, most {max(seconds):.1f} s."
        f" Meanwhile the server and its bots used a median of {median(cpu_seconds):.1f} s of CPU."
    )


def crowd(folder: Folder) -> None:
    """A class of 300 at a short game, so that the ladder gets through many runs."""
    folder.write("tourney.toml", QUICK.replace("rounds = 6\njobs = 1", "rounds = 2"))
    people = "".join(f"Student {number},{number}\n" for number in range(1, SENDERS + 1))
    folder.write("class.csv", f"Name,ID\n{people}")
    with Server(folder, "--roster", "class.csv") as server:
        links, done = list(server.links.values()), 0
        while done < UPLOADS - RUSH:
            began, used = time.monotonic(), _cpu(server)
            with ThreadPoolExecutor(4) as senders:
                batch = range(done, done + 100)
                receipts = senders.map(lambda n: enter(links[n % SENDERS], version(n)), batch)
                assert {receipt["status"] for receipt in receipts} == {"accepted"}
            done += 100
            print(
                f"{done} uploads: {(time.monotonic() - began) * 10:.0f} ms each, of which the"
                f" server's own process {(_cpu(server) - used) * 10:.0f} ms; {_memory(server)}",
                flush=True,
            )
        began = time.monotonic()
        until(lambda: time.sleep(5) or len(server.games()) == SENDERS, 1800)
        print(
            f"All are on the board {time.monotonic() - began:.0f} s later; {_memory(server)}",
            flush=True,
        )
        _browse(server, links)
        server.kill()
        deadline = datetime.now().astimezone() + timedelta(seconds=45)
        server.words += ("--deadline", deadline.isoformat())
        began = time.monotonic()
        server.start()
        until(lambda: server.get().status == 200)
        serving = time.monotonic() - began
        until(server.games, 300)
        runs = len(list(folder.path.glob("logs/ladder/*/run.json")))
        print(
            f"Restart with {runs} runs: serving after {serving:.1f} s,"
            f" the table after {time.monotonic() - began:.1f} s"
        )
        _rush(server, links, deadline)


def _browse(server: Server, links: list[str], seconds: int = 30) -> None:
    """Each browser loads a page, asks for its changes as the page does, and then reloads it."""
    times: list[float] = []
    games, end = server.get("standings.json").json()["games"], time.monotonic() + seconds

    def timed(url: str, tag: str = "") -> str:
        began = time.monotonic()
        reply = ask(url, headers={"If-None-Match": tag})
        times.append(time.monotonic() - began)
        assert reply.status in (200, 304)
        return reply.headers.get("etag", "")

    def browser(number: int) -> None:
        page = links[number] if number % 2 else server.address
        parts = [f"{page}?part" if number % 2 else f"{page}board", f"{server.address}now"]
        time.sleep(random.uniform(0, 10))
        while time.monotonic() < end:
            timed(page)
            tags = dict.fromkeys(parts, "")
            for _ in range(7):
                time.sleep(2)
                tags = {url: timed(url, tag) for url, tag in tags.items()}

    threads = [threading.Thread(target=browser, args=(n,)) for n in range(BROWSERS)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    played = server.get("standings.json").json()["games"] - games
    print(
        f"{len(times)} requests from {BROWSERS} browsers, while {played} games were added:"
        f" median {1000 * median(times):.0f} ms,"
        f" 95% under {1000 * quantiles(times, n=20)[-1]:.0f} ms"
    )


def _rush(server: Server, links: list[str], deadline: datetime) -> None:
    time.sleep(max(0, deadline.timestamp() - time.time() - 5))
    with ThreadPoolExecutor(RUSH) as senders:
        replies = list(senders.map(lambda n: upload(links[n], version(10_000 + n)), range(RUSH)))
    receipts = [receipt_for(link, reply) for link, reply in zip(links, replies, strict=False)]
    filed = [receipt for receipt in receipts if receipt["status"] == "accepted"]
    on_time = sum(datetime.fromisoformat(line["time"]) <= deadline for line in filed)
    print(
        f"{RUSH} uploads at once, 5 s before the deadline: {len(filed)} filed, {on_time} on time,"
        f" the last {time.time() - deadline.timestamp():.0f} s after it"
    )


def pages(folder: Folder) -> None:
    """Every page at Trash Pandas: in a small class, in a usual one, and at ten times its games."""
    for bots, rounds in ((3, 10), (30, 10), (30, 100), (300, 10)):
        print(f"{bots} bots, {rounds} rounds. CPU ms for the first request, and for the next")
        _hold_contest(contest := Folder(folder / f"{bots}x{rounds}"), bots, rounds)
        _time_pages(contest)


def _hold_contest(folder: Folder, bots: int, rounds: int) -> None:
    """Take an upload from everybody, let the ladder come to rest, and play the final."""
    against = ["greedy"] if bots > 30 else []  # a round robin of so many would take an hour
    folder.write("tourney.toml", f"rounds = {rounds}\nagainst = {against}")
    folder.write("class.csv", "\n".join(["Name", *(f"Student {n}" for n in range(bots))]))
    with Server(folder, "--roster", "class.csv") as server, ThreadPoolExecutor(4) as senders:
        list(senders.map(enter, server.links.values(), map(version, range(bots))))
        until(lambda: time.sleep(2) or (len(server.games()) >= bots and server.is_resting()), 3600)
    folder.start("run", "--out", "logs/final").communicate()


def _time_pages(folder: Folder) -> None:
    with Server(folder) as server:
        until(server.games, 600)
        link, other = list(server.links.values())[:2]

        def timed(label: str, url: str) -> None:
            costs = []
            for _ in range(2):
                used = _cpu_of_all(server)
                assert ask(url).status == 200, label
                costs.append(1000 * (_cpu_of_all(server) - used))
            print(f"  {label:<32}{costs[0]:8.0f}{costs[1]:8.0f}", flush=True)

        time.sleep(15)  # for its bots to load
        for path in ("", "board", "standings.json", "now", "start", "start/java", "rules"):
            timed(f"/{path}", server.address + path)
        ask(f"{other}/games")  # which starts a worker
        for source in ("ladder", "final"):
            game = re.search(r"/(games/\d+)\?", ask(f"{link}/games").text)[1]
            paths = ["", "games", "games?only=faults", game, "feedback"]
            for path in paths + [f"{game}/export"] * (source == "final"):
                timed(f"{source}: LINK/{path}", f"{link}/{path}")
            timed(f"{source}: another's feedback", f"{other}/feedback")
            folder("contest", "publish", "logs/final")
        timed("/final.zip", f"{server.address}final.zip")
        folder("contest", "publish", "--undo")


def fairness(folder: Folder) -> None:
    """Simulated ladders, whose tables have played very different numbers of rounds."""
    for bots, spread, trials in ((5, 0, 400), (12, 0, 200), (12, 1, 200), (40, 0, 60), (40, 1, 60)):
        wrong = covered = 0
        for trial in range(trials):
            rng = random.Random(f"{bots}/{spread}/{trial}")
            skills = {f"b{number}": rng.gauss(0, spread) for number in range(bots)}
            chances = {
                bot: {
                    other: 1 / (1 + exp(skills[other] - skill)) for other in skills if other != bot
                }
                for bot, skill in skills.items()
            }
            rows = _simulated_table(chances, rng).standings
            wrong += any(skills[row.bot] <= skills[low] for row in rows for low in row.ahead_of)
            covered += sum(
                row.interval[0] <= fmean(chances[row.bot].values()) <= row.interval[1]
                for row in rows
            )
        print(
            f"{bots} {'unequal' if spread else 'equal'} bots: a false verdict in"
            f" {wrong / trials:.1%} of {trials} ladders;"
            f" {covered / trials / bots:.1%} of intervals hold the true score"
        )


def _simulated_table(chances: dict[str, dict[str, float]], rng: random.Random) -> Standings:
    """Each bot in turn meets a sample of the earlier ones, and a few then play much longer."""
    settings = Settings.of(Contest(), Limits(), Machine())
    ladder, tables, names = Ladder(Path(), Lineup(1, settings, {})), Tables(), list(chances)
    matches = [(bot, names[:index], 6) for index, bot in enumerate(names) if index]
    matches += [(bot, list(chances[bot]), rng.choice([12, 36])) for bot in rng.sample(names, 3)]
    for number, (bot, others, rounds) in enumerate(matches, 1):
        others = rng.sample(others, min(len(others), most_opponents(2)))
        games = [
            (Record(1, 1, round, "trash-pandas", 1, {}, "", seats, (), (0, 0), ranks, ()), None)
            for round in range(1, rounds + 1)
            for other in others
            for seats in ((bot, other), (other, bot))
            for ranks in [(1, 2) if rng.random() < chances[seats[0]][seats[1]] else (2, 1)]
        ]
        played = SimpleNamespace(lineup=ladder.lineup, games_in=lambda *_, games=games: games)
        run = SimpleNamespace(manifest=SimpleNamespace(settings=SimpleNamespace(against=others)))
        tables.add_run(played, Place(number, bot), run)
    return compute_standings(ladder, LadderTally(ladder, tables))


def _cpu(server: Server) -> float:
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


def _cpu_of_all(server: Server) -> float:
    """Return the CPU seconds of the server and all that it started, also what has ended."""
    own, total = psutil.Process(server.process.pid), 0.0
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def _memory(server: Server) -> str:
    own, total = psutil.Process(server.process.pid), 0
    for process in (own, *own.children(recursive=True)):
        try:
            total += process.memory_full_info().pss
        except psutil.Error:
            continue
    return f"{own.memory_info().rss >> 20} MB in the server, {total >> 20} MB in all"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (latency, crowd, pages, fairness)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as place:
            Path(place, "contest").mkdir()
            parts[name](Folder(Path(place, "contest")))
