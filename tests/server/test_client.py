"""What `submit --to` sends, and what it says when no contest answers."""

import socket
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tourney.bots.reading import load_bot
from tourney.errors import TourneyError
from tourney.server import client


@pytest.fixture
def bot(here, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 0.5)
    monkeypatch.setattr(client, "UPLOAD_TIMEOUT", 0.5)
    here.write("ada/data/book", "1")
    here.write("ada/.env", "PASSWORD=1")
    return str(here.bot("ada/bot.py").parent)


@pytest.fixture
def listener():
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        yield own


def refusal(bot, port):
    with pytest.raises(TourneyError) as error:
        client.send(bot, f"http://127.0.0.1:{port}/own/secret")
    assert "secret" not in str(error.value)
    return " ".join([str(error.value), *getattr(error.value, "__notes__", ())])


def test_a_dead_server_is_named(bot, listener):
    port = listener.getsockname()[1]
    assert f"127.0.0.1:{port}" in refusal(bot, port)
    assert "whether the contest is running" in refusal(bot, port)


def test_a_stalled_server_is_given_up_on(bot, listener):
    listener.listen()
    assert "has not answered for 0.5 seconds" in refusal(bot, listener.getsockname()[1])


def test_only_the_bots_files_are_sent_and_a_server_that_then_fails_is_reported(here, bot):
    uploads = []

    class Failing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(*((502, b"<html>") if uploads else (200, b"{}")))

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            uploads.extend(message_from_bytes(bytes(self.headers) + body).get_payload())
            self.answer(202, b'{"upload": "1"}')

        def answer(self, status, body):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Failing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            said = refusal(bot, server.server_port)
        finally:
            server.shutdown()
    assert "status 502" in said
    assert "Your own page" in said
    (upload,) = uploads
    data = upload.get_payload(decode=True)
    assert b".env" not in data
    assert load_bot(here.write(upload.get_filename(), data)).hash == load_bot(here / "ada").hash
