"""Where everything lies in a contest's folder, which is the folder that tourney is started in."""

from pathlib import Path

SETTINGS = Path("tourney.toml")

BOTS = Path("bots")
REPLACED = BOTS / ".replaced"  # bots that were put there or edited by hand, and then replaced
STORE = BOTS / ".contest"
DATABASE = STORE / "contest.db"
SUBMITTED = STORE / "submitted"  # for each bot that somebody handed in, its hash and public name
WAITING = STORE / "waiting"  # the uploads that a server has taken, and not yet checked
PLACING = STORE / "placing"  # it is there only while a version is being copied into bots/
OLD_LEDGER, OLD_INBOX = BOTS / "submissions.jsonl", BOTS / ".inbox"  # of releases 1.0 to 1.2
LINKS = Path("links.csv")

LOGS = Path("logs")
CHECKS = LOGS / "checks"  # the trial games in which a bot failed
BUILDS = LOGS / ".builds"  # what was built from source, to be used again
LADDER = LOGS / "ladder"
