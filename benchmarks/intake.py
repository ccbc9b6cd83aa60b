"""What an upload, a restart and `contest status` cost, as a contest grows."""

import io
import tempfile
import time
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path
from statistics import median

from tourney.bots.reading import load_bot
from tourney.contest.candidate import Candidate, record
from tourney.contest.enrolment import Enrolment
from tourney.contest.links import give_links, write_links
from tourney.contest.opening import open_store
from tourney.contest.receipts import Receipt
from tourney.contest.render import show_status
from tourney.contest.roster import read_roster
from tourney.contest.status import contest_status
from tourney.contest.uploads import add_upload, check_upload, resume_uploads
from tourney.sandbox.host import Host
from tourney.settings import configure

VERSIONS, REPEATS = 10, 5
SETTINGS = 'game = "trash"\nroster = "class.csv"\ndeadline = 2999-01-01\n[rule]\nwins = 1\n'
BOT = """from tourney import Bot
class Mine(Bot):  # {}
    def act(self, view):
        return view.legal[0]
"""


def restart():
    """Do what `serve` does to the store before it listens."""
    terms = configure({}).terms
    store, roster = open_store(terms), read_roster(terms.roster)
    with store.transaction():
        people = Enrolment(store, roster, terms.real_names).people
        give_links(store, list(map(store.find_by_person, people.values())), "http://localhost/")
    write_links(store)
    resume_uploads(store)
    return store


def fill(size):
    """Make a contest in which each participant has ten versions, which were not tried."""
    Path("tourney.toml").write_text(SETTINGS)
    Path("class.csv").write_text("Name,ID\n" + "".join(f"Al Li{n},{n}\n" for n in range(size)))
    store, path = restart(), Path("bot.py")
    store.query("PRAGMA synchronous = OFF")
    for version in range(VERSIONS):
        for one in store.participants():
            path.write_text(BOT.format((one.id, version)))
            receipt = Receipt("bot.py", None, "accepted", hash=load_bot(path).hash, account=one.bot)
            now, read = time.time(), partial(load_bot, path)
            record(store, Candidate(receipt, now, now, False, one.id, read=read))
    return store


def upload(host, store):
    """Take an upload, try its bot, and put it into bots/."""
    files = {"bot.py": io.BytesIO(BOT.format(time.time()).encode())}
    waiting = add_upload(store, store.participant(1), files, time.time())
    assert check_upload(host, configure({}), waiting.id).path


def status():
    with redirect_stdout(io.StringIO()):
        show_status(contest_status(open_store(configure({}).terms)))


def cpu_ms(work, *arguments):
    times = []
    for _ in range(REPEATS):
        began = time.process_time()
        work(*arguments)
        times.append(time.process_time() - began)
    return 1000 * median(times)


if __name__ == "__main__":
    print("participants   upload  restart   status   (CPU ms, medians)")
    for size in (300, 3000):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            store = fill(size)
            with Host("none", [], trusting=True) as host:
                times = cpu_ms(upload, host, store), cpu_ms(restart), cpu_ms(status)
            print(f"{size:>12,}", *(f"{ms:>8,.0f}" for ms in times), flush=True)
