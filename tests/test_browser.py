"""Replays and feedback pages, driven in a real Chromium with no network."""

import json
import shutil

import pytest
from helpers import GAMES, SEED, Folder

import tourney
from tourney.replay.frames import story_of
from tourney.replay.narration import Narrator
from tourney.ui.html.replay import replay_page

playwright = pytest.importorskip("playwright.sync_api")
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    path = next(found, None) or pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path).new_context(offline=True).new_page()


@pytest.fixture
def visit(browser):
    """Opens a page, and afterwards checks that it raised no error and fetched nothing."""
    trouble = []
    listeners = {
        "pageerror": trouble.append,
        "console": lambda message: trouble.append(message.text),
        "request": lambda request: request.is_navigation_request() or trouble.append(request.url),
    }

    def open_page(path, address="", size=DESKTOP):
        browser.goto("about:blank")
        browser.set_viewport_size(size)
        browser.goto(path.as_uri() + address)
        return browser

    for event, listener in listeners.items():
        browser.on(event, lambda value, listener=listener: listener(value))
    yield open_page
    assert not trouble


@pytest.fixture(scope="module")
def replay(tmp_path_factory, contest):
    """The page and the events of a game with a fault."""
    folder = Folder(tmp_path_factory.mktemp("replay"))
    id = next(record["id"] for record in contest.records if record["faults"])
    folder("replay", contest, id, "--html", "out/game.html", "--title", f"Final {MARKUP}")
    return folder / "out/game.html", folder.json("replay", contest, id)["events"]


def step_of(page):
    return int(page.inner_text("#count").split()[1])


def cards(page, pile, seat=None):
    """The names on a pile, with None for a card that is not known."""
    owner = ".middle" if seat is None else f".seat-{seat}"
    selector = f"#table {owner} [data-pile={pile}] .card"
    return page.eval_on_selector_all(selector, "all => all.map(card => card.dataset.name ?? null)")


def test_keys_and_buttons_step_through_the_story(visit, replay):
    path, events = replay
    turns = [event["step"] for event in events if event["kind"] == "turn"]
    fault = next(event["step"] for event in events if event["kind"] == "forfeit")
    page = visit(path)
    for key, step in [
        ("ArrowLeft", 1),
        ("ArrowRight", 2),
        ("ArrowDown", turns[0]),
        ("ArrowDown", turns[1]),
        ("ArrowUp", turns[0]),
        ("End", len(events)),
        ("f", fault),
    ]:
        page.keyboard.press(key)
        assert (step_of(page), page.inner_text("#now")) == (step, events[step - 1]["text"])
    assert "KeyError: 'secret'" in page.inner_text("#details")
    for label, step in [("The start", 1), ("Next turn", turns[0]), ("Previous step", turns[0] - 1)]:
        page.get_by_label(label).click()
        assert step_of(page) == step
    assert "Set-up. Seat 0 takes the top 3 cards" in page.inner_text("#details")
    assert "Shuffle with the stream deck." not in page.inner_text("#details")
    page.get_by_text("The formula").click()
    assert "Shuffle with the stream deck." in page.inner_text("#details")
    page.get_by_label("Play or pause").click()
    page.locator("#story li").nth(turns[0] + 1).wait_for()  # three steps on, by itself


def test_the_address_links_to_a_step_and_a_seat(visit, replay):
    path, events = replay
    page = visit(path, "#step=3")
    assert [cards(page, "hand", seat) for seat in range(3)] == [
        sorted(event["cards"], key=list(tourney.TrashPandasView.copies).index)
        for event in events[:3]
    ]
    page.keyboard.press("v")
    page.wait_for_url("**/game.html#step=3&seat=0")
    page.reload()
    assert cards(page, "hand", 1) == [None] * 4
    assert page.inner_text("#now").endswith("is dealt 5 cards.")
    assert step_of(visit(path, "#step=99999&seat=9&game=x")) == len(events)


def test_text_from_people_and_bots_stays_text(visit, here):
    here.bot("sly.py", f"print({MARKUP!r})\nraise ValueError({MARKUP!r})")
    run = here.run("sly.py", "greedy", rounds=1)
    here.write("aliases.csv", f"bot,alias\nsly,{MARKUP}\n")
    here("replay", run, "--html", "game.html", "--aliases", "aliases.csv", "--title", MARKUP)
    here("feedback", run, "--aliases", "aliases.csv", "--title", MARKUP)
    for name, least in (("game", 6), ("feedback/sly", 6), ("feedback/greedy", 4)):
        page = visit(here / f"{name}.html", "#step=9999")
        assert page.inner_text("body").count(MARKUP) >= least
        assert page.locator("img").count() == 0


@pytest.mark.parametrize(("game", "players"), [(game, 4) for game in GAMES] + [(GAMES[0], 2)])
@pytest.mark.slow
def test_the_board_shows_the_game_and_fits_the_screen(visit, tmp_path, game, players):
    bots = ["greedy", "daredevil", "miser", "random"][:players]
    options = {} if game == "trash-pandas" else {"wins": 1}
    log = tourney.run(
        *bots, game=game, players=players, options=options, rounds=1, seed=SEED, jobs=1,
        isolation="none", out=tmp_path / "run",
    )  # fmt: skip
    story = story_of(log.find(1))
    (tmp_path / "game.html").write_text(replay_page(Narrator(story, None, None)), "utf-8")
    for size in (DESKTOP, PHONE):
        page = visit(tmp_path / "game.html", "#step=45&seat=0", size)
        heights = set()
        for _ in range(3):
            page.keyboard.press("ArrowRight")
            heights.add(page.locator("#table").bounding_box()["height"])
        view = story.frames[step_of(page) - 1].game.view(0)
        assert len(cards(page, "deck")) == view.deck_size
        assert sorted(cards(page, "discard")) == sorted(view.discard)
        for seat, grid in enumerate(getattr(view, "grids", ())):
            assert cards(page, "grid", seat) == list(grid)
        table, controls = (page.locator(part).bounding_box() for part in ("#table", ".deck"))
        assert len(heights) == 1
        assert table["y"] + table["height"] <= controls["y"] + 1
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
    page.get_by_label("The end").click()
    assert page.inner_text(".banner") == f"{story.record.winner()} wins."


def test_a_feedback_page_switches_between_its_games(visit, here, contest):
    here("feedback", contest)
    page = visit(here / "feedback/flaky.html", size=PHONE)
    assert page.inner_text("#now") == "flaky forfeits the game: crash."
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    last = page.locator(".games a").last
    last.click()
    assert f"game {last.get_attribute('data-replay')}," in page.inner_text("#about")
    page.keyboard.press("ArrowRight")
    assert step_of(page) == 2


def test_a_record_that_goes_wrong_says_where(visit, here, contest):
    record = contest.records[1]
    record["moves"][5][1] = "fly"
    here.write("bad.json", json.dumps(record))
    here("replay", "bad.json", "--html", "game.html", "--step", 4)
    page = visit(here / "game.html")
    assert step_of(page) == 4
    page.keyboard.press("End")
    assert "The record goes wrong here. Game 2, move 6" in page.inner_text(".banner")
