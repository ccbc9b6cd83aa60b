"""Where everything lies in a contest's folder, which is the folder that tourney is started in."""

from pathlib import Path

SETTINGS = Path("tourney.toml")

BOTS = Path("bots")
LEDGER = BOTS / "submissions.jsonl"
PEOPLE = BOTS / ".people.json"  # the last roster's names and ids, for aliases to hide
REPLACED = BOTS / ".replaced"  # the versions that no longer play
INBOX = BOTS / ".inbox"  # the uploads that a server has taken, and not yet checked
TICKET = "ticket.json"  # in the folder of each of them that is whole
LINKS = Path("links.csv")

LOGS = Path("logs")
CHECKS = LOGS / "checks"  # the trial games in which a bot failed
BUILDS = LOGS / ".builds"  # what was built from source, to be used again
LADDER = LOGS / "ladder"
