"""Makes the README's pictures from the product itself."""

import asyncio
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from base64 import b64encode
from datetime import datetime, timedelta
from pathlib import Path

from rich.console import Console, RenderableType
from rich.text import Text

import tourney
from tourney.replay.frames import Story
from tourney.replay.narration import Narrator
from tourney.replay.page import replay_page
from tourney.replay.viewer.watching import ReplayApp

DOCS = Path(__file__).resolve().parent
SEED = "5d1c7a90e3b84f26a7c0d9e1f2b3a465"
GREEDY = "from tourney.house.greedy import Greedy"
# With the share of its moves that each team's bot makes at random.
TEAMS = {
    "Night Shift": 0.03, "Bin Bandits": 0.15, "Masked Marvels": 0.2, "Stack Smashers": 0.35,
    "Lid Lifters": 0.45, "Leftovers": 0.6, "Compost Crew": 0.8,
}  # fmt: skip


def picture(name: str, title: str, content: RenderableType, width: int) -> None:
    console = Console(record=True, file=io.StringIO(), width=width, force_terminal=True)
    console.print(content)
    save_svg(name, console.export_svg(title=title, unique_id=name))


async def screenshot(app: ReplayApp, title: str, width: int, height: int) -> str:
    async with app.run_test(size=(width, height)) as pilot:
        await pilot.pause()
        return app.export_screenshot(title=title, simplify=True)


def save_svg(name: str, svg: str) -> None:
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)  # which it would fetch
    (DOCS / f"{name}.svg").write_text(
        svg.replace("Fira Code", "Menlo, DejaVu Sans Mono, Consolas"), "utf-8"
    )


def printed(name: str, words: list[str], folder: str, width: int) -> None:
    shown = subprocess.run(
        [sys.executable, "-m", "tourney", *words],
        cwd=folder,
        env=os.environ | {"FORCE_COLOR": "1", "COLUMNS": str(width)},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    picture(name, " ".join(["tourney", *words]), Text.from_ansi(shown.stdout.rstrip()), width)


def in_a_browser(narrator: Narrator, step: int, folder: str) -> None:
    from playwright.sync_api import sync_playwright

    Path(folder, "replay.html").write_text(replay_page(narrator, step), "utf-8")
    for words in (["standings", "--html", "table.html"], ["feedback"]):
        command = [sys.executable, "-m", "tourney", *words, "--title", "Week 1"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for page, name, width, height in (
            ("replay.html", "replay.jpg", 1280, 800),
            ("table.html", "leaderboard.png", 1000, 560),
            ("feedback/wishlist.html", "feedback.png", 1000, 760),
        ):
            tab = browser.new_page(viewport={"width": width, "height": height})
            tab.goto(Path(folder, page).as_uri())
            tab.screenshot(path=DOCS / name, animations="disabled")


def live_contest(folder: Path) -> None:
    """A real hackathon of some teams: its leaderboard, beside one team's page on a phone."""
    sys.path.insert(0, str(DOCS.parent / "tests/support"))
    from helpers import Folder, bot_source, until
    from live import Server, ask, enter
    from playwright.sync_api import sync_playwright

    def bot(carelessness: float) -> str:
        careless = f"self.rng.choice(view.legal) if self.rng.random() < {carelessness}"
        return bot_source(f"return {careless} else Greedy().act(view)", GREEDY)

    folder.mkdir()
    words = (
        "--title",
        "Raccoon Cup",
        "--rounds",
        18,
        "--deadline",
        datetime.now() + timedelta(minutes=45),
    )
    with Server(Folder(folder), *words) as server, sync_playwright() as driver:
        links = {team: server.join(team) for team in TEAMS}
        for team, carelessness in TEAMS.items():
            enter(links[team], bot(carelessness))
        server.rest(everyone := [36 * (len(TEAMS) - 1)] * len(TEAMS))
        enter(links["Lid Lifters"], bot(0.1), "bolder.py")
        until(lambda: "than version 1" in ask(links["Lid Lifters"]).text, 300)
        server.rest(everyone)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        shots = []
        for url, width in ((server.address, 1000), (links["Lid Lifters"], 380)):
            tab = browser.new_page(viewport={"width": width, "height": 690})
            tab.goto(url)
            tab.evaluate("document.getElementById('result')?.scrollIntoView()")
            shots.append(b64encode(tab.screenshot(animations="disabled")).decode())
        style = "border-radius: 14px; margin: 10px; box-shadow: 0 1px 8px #0005"
        tab = browser.new_page(viewport={"width": 1436, "height": 730})
        tab.set_content(
            "".join(f'<img style="{style}" src="data:image/png;base64,{shot}">' for shot in shots)
        )
        tab.screenshot(path=DOCS / "live.png")


def pictures(folder: str) -> None:
    examples = sorted(path for path in (DOCS.parent / "bots").iterdir() if path.name[0] != "_")
    out = Path(folder, "logs", "example")
    log = tourney.run("greedy", "daredevil", *examples, isolation="sandbox", seed=SEED, out=out)
    printed("standings", ["standings"], folder, 88)
    printed("review", ["review", "wishlist"], folder, 88)
    record, step = next(
        (record, frame.step)
        for record in log
        if record.seats == ("greedy", "daredevil")
        for frame in Story(record).frames
        if frame.type.kind == "roll" and frame.choice and len(frame.game.tokens) > 2
        if min(*frame.game.stash_sizes, *frame.game.hand_sizes) >= 4
    )
    narrator = Narrator(Story(record), log.evidence(record), log.limits)
    in_a_browser(narrator, step, folder)
    viewer = screenshot(ReplayApp(narrator, step), f"tourney replay {record.id}", 124, 20)
    save_svg("viewer", asyncio.run(viewer))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        pictures(temporary)
        live_contest(Path(temporary, "live"))
