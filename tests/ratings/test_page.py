"""Leaderboards, driven in a real Chromium with no network."""

import re

import pytest
from chromium import MARKUP, PHONE, PROJECTOR, width_of
from helpers import lines

import tourney
from tourney.ratings.page import as_html
from tourney.ratings.table import compute_standings, tally_log

ODD_NAMES = [
    "Maximilian_Alexander_von_Hohenzollern_Sigmaringen",
    "王小明的超级机器人",
    "فريق الصقور",
    "Zoë",
]


def leaderboard(folder, names, rounds, rivals):
    """Each bot meets the next few below it, and always wins. But the first two always tie."""
    game = {"format": 1, "id": 1, "game": "trash", "rules": 1, "options": {}, "deal": "0" * 32}
    records = [
        game | {"round": number, "seats": [bot, rival], "moves": [], "scores": [0, 0], "faults": []}
        | {"ranks": [1, 1 if rival == names[1] else 2]}
        for number in range(1, rounds + 1)
        for place, bot in enumerate(names, 1)
        for rival in names[place : place + rivals]
    ]  # fmt: skip
    log = tourney.open_log(folder.write("games.jsonl", lines(records)))
    tally = tally_log(log)
    return folder.write("table.html", as_html(compute_standings(log, tally), tally, None).encode())


def sheets_of(page):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))


def shown(page, selector):
    return page.locator(f"{selector}:visible").all_inner_texts()


def test_a_leaderboard_shows_ties_finds_a_name_and_keeps_its_numbers_one_tap_away(visit, here):
    page = visit(leaderboard(here, ["ada", "bo", MARKUP, "Zoë"], 40, 3))
    assert page.locator(".line summary").first.inner_text().split() == ["1", "ada", "83.3%", "1-2"]
    assert "The order goes by TrueSkill" in page.inner_text(".tools")
    assert shown(page, ".tied-above .bot") == ["bo"]
    assert shown(page, ".medal .bot") == ["ada", "bo", MARKUP]
    assert "±" not in page.inner_text("body")
    page.locator(".line summary").first.click()
    assert "Too close to call with bo." in page.inner_text("#leaderboard")
    assert (shown(page, ".tied .bot"), page.inner_text("body").count("±")) == (["bo"], 1)
    page.get_by_label("Find a name").fill("ZOE")
    page.evaluate("refreshLeaderboard()")
    assert shown(page, ".bot") == ["Zoë"]
    page.keyboard.press("Enter")
    assert (len(shown(page, ".bot")), shown(page, "[open] .bot")) == (4, ["Zoë"])
    page.get_by_label("More numbers").check()
    assert page.inner_text("body").count("±") == 5


@pytest.mark.parametrize(
    ("bots", "sheets"), [(30, 1), pytest.param(300, 8, marks=pytest.mark.slow)]
)
def test_a_leaderboard_fits_a_phone_a_projector_and_paper(visit, here, bots, sheets):
    names = [f"entrant-{number}" for number in range(bots - len(ODD_NAMES))] + ODD_NAMES
    path = leaderboard(here, names, 2, 3)
    page = visit(path, size=PHONE)
    assert width_of(page) <= PHONE["width"]
    boxes = page.eval_on_selector_all(".bot", "all => all.map(bot => bot.offsetWidth)")
    assert (len(boxes), min(boxes) > 170) == (bots, True)
    page.set_viewport_size(PROJECTOR)
    assert page.locator(".line").nth(29).bounding_box()["y"] < PROJECTOR["height"] - 30
    assert (
        page.locator(".bot").last.evaluate("bot => parseFloat(getComputedStyle(bot).fontSize)") > 22
    )
    assert 1 <= sheets_of(page) <= sheets
