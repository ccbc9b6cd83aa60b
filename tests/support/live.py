"""A real `tourney serve`, and the requests that a browser would make of it."""

import csv
import json
import re
import signal
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode, urljoin, urlsplit

from helpers import until

QUICK = 'game = "trash-can"\nrounds = 6\njobs = 1\n[rule]\nslots = 3\nwins = 1\n'
JSON = {"Accept": "application/json"}


class Reply(NamedTuple):
    status: int
    text: str
    headers: dict

    def json(self):
        return json.loads(self.text)


def ask(url, body=None, headers=None):
    parts = urlsplit(url)
    connection = HTTPConnection(parts.hostname, parts.port, timeout=120)
    try:
        path = f"{parts.path}?{parts.query}".rstrip("?")
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        reply = connection.getresponse()
        headers = {name.lower(): value for name, value in reply.getheaders()}
        return Reply(reply.status, reply.read().decode(errors="replace"), headers)
    finally:
        connection.close()


def form(files):
    """The body and the headers of an upload."""
    parts = (
        b'--edge\r\nContent-Disposition: form-data; name="entry"; filename="%s"\r\n\r\n%s\r\n'
        % (name.encode(), data if isinstance(data, bytes) else data.encode())
        for name, data in files.items()
    )
    kind = {"Content-Type": "multipart/form-data; boundary=edge"}
    return b"".join(parts) + b"--edge--\r\n", JSON | kind


def upload(link, source, name="bot.py"):
    return ask(link, *form({name: source}))


def begin_upload(link, source):
    """Send the start of an upload. Return a function that sends the rest and gives the status."""
    parts, (body, headers) = urlsplit(link), form({"bot.py": source})
    connection = HTTPConnection(parts.hostname, parts.port, timeout=120)
    connection.request("POST", parts.path, body[:9], headers | {"Content-Length": len(body)})

    def finish():
        with closing(connection):
            connection.send(body[9:])
            return connection.getresponse().status

    return finish


def receipt_for(link, reply):
    assert reply.status == 202, reply.text
    url = f"{link}/uploads/{reply.json()['upload']}"
    return until(lambda: ask(url, headers=JSON).json().get("receipt"), 180)


def enter(link, source, name="bot.py"):
    return receipt_for(link, upload(link, source, name))


class Server:
    def __init__(self, folder, *words, port=0, **options):
        self.folder, self.words, self.port, self._options = folder, words, port, options
        self.start()

    def start(self):
        """Again on the same port, if it has run before."""
        self._log = self.folder.path.with_name(f"{self.folder.path.name}.log")
        with self._log.open("w") as log:
            words = ("serve", *self.words, "--port", self.port)
            self.process = self.folder.start(*words, stdout=log, stderr=log, **self._options)
        until(lambda: "Ctrl-C" in self.printed or self.process.poll() is not None, 120)
        assert self.process.poll() is None, self.printed
        self.address = re.search(r"is at (\S+)", self.printed)[1]
        self.port = self.port or urlsplit(self.address).port

    @property
    def printed(self):
        return self._log.read_text("utf-8")

    @property
    def links(self):
        with (self.folder / "links.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["name"]: row["link"] for row in csv.DictReader(file)}

    def get(self, path=""):
        return ask(self.address + path)

    @property
    def code(self):
        return re.search(r"the code (\S+)", self.printed)[1]

    def ask_to_join(self, name, code=None, key=""):
        fields = {"name": name, "code": code or self.code, "key": key}
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return ask(f"{self.address}join", urlencode(fields).encode(), kind)

    def join(self, name):
        return urljoin(self.address, self.ask_to_join(name).headers["location"])

    def games(self):
        """Each bot's number of games on the board."""
        reply = self.get("standings.json")
        rows = reply.json()["standings"] if reply.status == 200 else []
        return {row["bot"]: row["games"] for row in rows}

    def rest(self, games):
        """Wait until the bots have these numbers of games, and no more are being played."""
        until(lambda: sorted(self.games().values()) == sorted(games) and self.is_resting(), 180)
        return self.get("standings.json").json()

    def is_resting(self):
        return "No games are being played" in self.get("now").text

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
            self.process.wait(60)
        if failure:
            print(self.printed)
        assert "Traceback" not in self.printed, self.printed
