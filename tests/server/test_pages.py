"""The live site in real browsers, and behind the proxy that the manual describes."""

import re
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from os.path import realpath

import pytest
from chromium import PHONE, PROJECTOR, width_of
from helpers import ROOT, bot_source, until
from live import QUICK, Server

pytest.importorskip("starlette")

DROP = """([name, text]) => {
    const event = new Event("drop", { bubbles: true });
    event.dataTransfer = new DataTransfer();
    event.dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(event);
}"""


def installed(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"{names[0]} is not installed")


@contextmanager
def browsing(**options):
    """Yield a browser's window, and then check that no script failed or was blocked."""
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        path = installed("chromium", "chromium-browser", "google-chrome")
        window, trouble = driver.chromium.launch(executable_path=path).new_context(**options), []
        window.set_default_timeout(120_000)
        window.on("weberror", lambda error: trouble.append(error.error))
        window.on("console", lambda said: "Policy" in said.text and trouble.append(said.text))
        yield window
        assert trouble == []


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def take_part(window, server, here):
    """Go from joining to a dispute of the final, on a phone. Return the team's link."""
    board, phone = window.new_page(), window.new_page()
    board.goto(server.address)
    phone.goto(f"{server.address}start")
    phone.get_by_label("name").fill("ada")
    phone.get_by_label("code").fill(server.code.upper())
    phone.get_by_role("button", name="Join").dblclick()
    link = phone.text_content("#link")
    assert (link, phone.url) == (server.links["ada"], f"{server.address}own/me")

    phone.evaluate(DROP, ["<img src=x>.py", "raise KeyError('<img src=x>')"])
    assert "KeyError: '<img src=x>'" in phone.inner_text(".is-refused pre")
    for number, source in enumerate((bot_source(), bot_source(top="# A comment.")), 1):
        file = {"name": "ada.py", "mimeType": "text/plain", "buffer": source.encode()}
        phone.set_input_files("#files", file)
        phone.wait_for_selector(f"text=How version {number} is doing")
    phone.wait_for_selector("text=Too close to call against version 1")
    assert width_of(phone) <= PHONE["width"]
    phone.get_by_role("button", name="Make version 1 count").click()
    phone.wait_for_selector("#version-1.current")
    phone.get_by_role("link", name="All its games").click()
    phone.click("td a")
    phone.get_by_role("link", name="Back to your games").click()
    phone.get_by_role("link", name="Your page").click()
    board.wait_for_selector('.line[data-bot="ada"]')

    here("run", "--house", "--rounds", 2, "--out", "logs/final")
    seal = here("contest", "publish", "logs/final").stdout.split()[-1]
    board.wait_for_selector(f"text={seal}")
    phone.wait_for_selector("text=In the final you played version 1")
    assert (phone.query_selector("#upload"), width_of(phone) <= PHONE["width"]) == (None, True)
    phone.get_by_role("link", name="Why it loses").click()
    phone.wait_for_selector("text=Feedback for ada")
    phone.get_by_role("link", name="Your page").click()
    phone.get_by_role("link", name="All its games").click()
    for page, name in ((phone, "game.json"), (board, "final.zip")):
        fetch = "async (link) => [...new Uint8Array(await (await fetch(link.href)).arrayBuffer())]"
        here.write(name, bytes(page.locator("a[download]").first.evaluate(fetch)))
        here("verify", name, "--seal", seal)

    board.get_by_role("link", name="Your page").click()
    board.get_by_role("button", name="Sign out").click()
    board.wait_for_selector("text=This is the final result")
    assert "Your page" not in board.inner_text("nav")
    board.go_back()
    board.wait_for_selector("text=open your link in this browser")
    board.goto(link)
    board.wait_for_selector("text=Your final result")
    return link


def test_a_team_goes_from_joining_to_a_dispute_of_the_final(here, sandbox):
    here.write("tourney.toml", QUICK)
    with Server(here) as server, browsing(viewport=PHONE) as window:
        take_part(window, server, here)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")  # the driver's own
def test_a_team_takes_part_in_firefox_which_remembers_it_after_a_restart(here, sandbox):
    marionette = pytest.importorskip("marionette_driver.marionette")
    here.write("tourney.toml", QUICK)
    program, log = realpath(installed("firefox-esr", "firefox")), str(here / "firefox.log")
    firefox = marionette.Marionette(bin=program, headless=True, port=free_port(), gecko_log=log)

    def find(text):
        return firefox.find_element("xpath", f"//main//*[contains(text(), '{text}')]")

    def follow(text):
        firefox.find_element("link text", text).click()

    with Server(here) as server, ExitStack() as stack:
        stack.callback(firefox.cleanup)
        firefox.start_session({"timeouts": {"implicit": 60_000}})
        firefox.navigate(f"{server.address}start")
        firefox.find_element("name", "name").send_keys("ada")
        firefox.find_element("name", "code").send_keys(server.code)
        firefox.find_element("css selector", ".join button").click()
        for number, top in enumerate(("", "# A comment."), 1):
            firefox.find_element("id", "files").send_keys(str(here.bot("ada.py", top=top)))
            find(f"How version {number} is doing")
        find("Too close to call")
        find("Copy your link").click()
        find("Copied")
        firefox.restart(in_app=True)
        firefox.timeout.implicit = 60
        firefox.navigate(f"{server.address}rules")
        follow("Your page")
        here("run", "--house", "--rounds", 2, "--out", "logs/final")
        here("contest", "publish", "logs/final")
        find("Your final result")
        follow("All its games")
        firefox.find_element("css selector", "td a").click()
        assert until(lambda: firefox.find_element("id", "count").text).startswith("Step")
        follow("Back to your games")
        follow("Your page")
        find("Sign out").click()
        firefox.find_element("id", "leaderboard")
        firefox.navigate(f"{server.address}own/me")
        assert "open your link" in firefox.find_element("css selector", ".refused").text


@contextmanager
def nginx(folder, port, inner_port):
    """Run the manual's block on the loopback, with a certificate of its own."""
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/a-live-contest.md").read_text(), re.S)[1]
    temporary = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folder.mkdir()
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid pid; error_log error.log info; events {{}}
        http {{
            access_log access.log; {"".join(f"{kind}_temp_path {kind};" for kind in temporary)}
            server {{
                listen 127.0.0.1:{port} ssl; ssl_certificate cert; ssl_certificate_key key;
                {block.replace(":8000", f":{inner_port}")}
            }}
        }}""")
    signing = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key -out cert"
    subprocess.run([installed("openssl"), *signing.split()], cwd=folder, check=True)
    program = installed("nginx", "/usr/sbin/nginx")
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as proxy:
        try:
            until((folder / "pid").exists)
            yield
        finally:
            proxy.terminate()


@pytest.mark.slow
def test_it_works_behind_https_under_a_path_and_no_log_holds_a_link(here, sandbox):
    here.write("tourney.toml", QUICK)
    port, inner_port, logs = free_port(), free_port(), here / "proxy"
    with (
        nginx(logs, port, inner_port),
        browsing(viewport=PHONE, ignore_https_errors=True) as window,
    ):
        with Server(here, "--url", f"https://127.0.0.1:{port}/contest", port=inner_port) as server:
            link = take_part(window, server, here)
        ((path, is_secure),) = ((cookie["path"], cookie["secure"]) for cookie in window.cookies())
        assert (path, is_secure) == ("/contest/", True)
        assert window.new_page().goto(link).status == 502  # which nginx would log
    assert not any(link[-32:] in log.read_text() for log in logs.glob("*.log"))


@pytest.mark.slow
def test_open_pages_follow_the_deadline_in_the_readers_zone_and_notice_a_hang(here, sandbox):
    here.write("tourney.toml", QUICK)
    with browsing(timezone_id="Asia/Tokyo", locale="en-GB") as window:
        due = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=40)
        with Server(here, "--deadline", due.isoformat()) as server:
            board, own = window.new_page(), window.new_page()
            own.goto(link := server.join("ada"))
            board.goto(server.address)
            own.evaluate(DROP, ["ada.py", bot_source()])
            in_tokyo = f"{(due.hour + 9) % 24}:{due.minute:02} GMT+9"
            assert all(in_tokyo in page.inner_text(".clock") for page in (board, own))
            assert "To enter" in board.inner_text("header")
            window.grant_permissions(["clipboard-read"])
            own.click("#copy")
            assert own.evaluate("navigator.clipboard.readText()") == link
            own.wait_for_selector("text=You have entered version 1")
            board.wait_for_selector("text=The deadline has passed")
            assert (own.query_selector("#upload"), "To enter" in board.content()) == (None, False)
            server.process.send_signal(signal.SIGSTOP)
            try:
                board.wait_for_selector("text=The server does not answer")
            finally:
                server.process.send_signal(signal.SIGCONT)
            board.wait_for_selector("#lost", state="hidden")


@pytest.mark.slow
def test_thirty_bots_fit_a_projector_and_a_refresh_keeps_the_readers_place(here, sandbox):
    here.write("tourney.toml", QUICK.replace("rounds = 6", "rounds = 1"))
    for name in ("Zoë-O_Brien", "Søren", *(f"courageous-otter{n}" for n in range(27))):
        here.bot(f"bots/{name}.py", "return self.rng.choice(view.legal)")
    words = "--deadline", "2099-01-01", "--title", "The Raccoon Cup of the Autumn Term"
    with Server(here, *words) as server, browsing(viewport=PROJECTOR) as window:
        server.rest([56] * 29)
        page = window.new_page()
        page.goto(server.join("last"))
        page.goto(server.address)
        for typed, found in (("zoe o'brien", "Zoë-O_Brien"), ("SOREN", "Søren")):
            page.fill("#find", typed)
            assert page.locator(".line:visible .bot").all_inner_texts() == [found]
        page.fill("#find", "")
        page.focus('[data-bot="Søren"] summary')
        page.locator(":focus bdi").evaluate("(name) => getSelection().selectAllChildren(name)")
        here.bot("bots/thirtieth.py")
        page.wait_for_selector('[data-bot="thirtieth"]')
        assert "Søren" in page.evaluate("document.activeElement.textContent")[:40]
        assert page.evaluate("getSelection().toString()") == "Søren"
        lines = page.locator(".line").all()
        ends = [box["y"] + box["height"] for box in (one.bounding_box() for one in lines)]
        assert (len(ends), max(ends) <= PROJECTOR["height"]) == (30, True)
