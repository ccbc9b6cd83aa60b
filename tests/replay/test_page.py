"""A replay's page, driven in a real Chromium with no network."""

import json
import re

import pytest
from chromium import (
    LAPTOP,
    MARKUP,
    PHONE,
    SMALL_PHONE,
    step_of,
    wait_until_drawn,
    width_of,
)
from helpers import GAMES, SEED, Folder

import tourney
from tourney.replay.frames import Story
from tourney.replay.narration import Narrator
from tourney.replay.page import replay_page


@pytest.fixture(scope="module")
def replay(tmp_path_factory, contest):
    """The page and the events of a game with a fault."""
    folder = Folder(tmp_path_factory.mktemp("replay"))
    id = next(record["id"] for record in contest.records if record["faults"])
    folder("replay", contest, id, "--html", "out/game.html", "--title", f"Final {MARKUP}")
    return folder / "out/game.html", folder.json("replay", contest, id)["events"]


def cards(page, pile, seat=None):
    """The names on a pile, with None for a card that is not known."""
    owner = ".middle" if seat is None else f".seat-{seat}"
    selector = f"#table {owner} [data-pile={pile}] .card"
    return page.eval_on_selector_all(selector, "all => all.map(card => card.dataset.name ?? null)")


def bottom_of(page, selector):
    box = page.locator(selector).last.bounding_box()
    return box["y"] + box["height"]


def assert_fits(page, size):
    assert bottom_of(page, ".seat") <= page.locator(".deck").bounding_box()["y"]
    assert bottom_of(page, ".deck") <= size["height"]
    assert width_of(page) <= size["width"]


@pytest.mark.slow
def test_every_seat_and_the_controls_fit_the_window_as_it_is_resized(visit, replay):
    page = visit(replay[0], "#step=60")
    for size in (LAPTOP, SMALL_PHONE, PHONE):
        page.set_viewport_size(size)
        wait_until_drawn(page)
        assert_fits(page, size)


def test_a_step_is_reached_by_its_number_or_the_graph_and_the_story_keeps_all(visit, replay):
    path, events = replay
    page = visit(path)
    page.get_by_label("Go to step").fill("100")
    page.keyboard.press("Enter")
    assert (step_of(page), page.locator("#story li").count()) == (100, 100)
    assert events[0]["text"] in page.locator("#story li").last.inner_text()
    page.get_by_label("Speed").focus()
    page.get_by_label("Speed").select_option("4")
    page.keyboard.press("ArrowLeft")
    assert (step_of(page), page.locator("#story li").count()) == (99, 99)
    assert page.get_by_label("Speed").input_value() == "4"
    assert page.locator("#graph path").count() == 3
    page.click("#graph")
    assert step_of(page) == pytest.approx(len(events) / 2, abs=2)
    page.keyboard.press("f")
    assert page.inner_text("#remark") == "A stand-in plays on for flaky, at random."


def test_a_file_copies_words_for_a_mail_and_not_its_path(visit, replay):
    path, events = replay
    page = visit(path, "#step=7")
    page.evaluate(
        "() => { navigator.clipboard.writeText = async (text) => (window.copied = text) }"
    )
    page.get_by_text("Link", exact=True).click()
    copied = page.evaluate("copied")
    assert f'step 7: "{events[6]["text"]}" To see it, open game.html and add #step=7' in copied
    assert path.parent.name + "/" not in copied


def test_a_served_replay_needs_only_its_nonce_and_keeps_its_address_secret(
    visit, tmp_path, contest
):
    story = Story(tourney.open_log(contest).find(1))
    policy = "default-src 'none'; style-src 'nonce-n0'; script-src 'nonce-n0'"
    html = replay_page(Narrator(story, None, None, 1), 9, nonce="n0")
    (tmp_path / "empty.html").touch()
    page = visit(tmp_path / "empty.html")
    headers = {"Content-Security-Policy": policy, "Content-Type": "text/html"}
    page.route(
        "http://localhost/secret", lambda route: route.fulfill(body=html, headers=headers), times=1
    )
    page.goto("http://localhost/secret")
    assert re.fullmatch(
        r'Trash Pandas, game 1, round 1, as \w+ saw it, step \d: ".*"', page.evaluate("pointer()")
    )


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


@pytest.mark.parametrize(("game", "players"), [(game, 4) for game in GAMES] + [(GAMES[0], 2)])
@pytest.mark.slow
def test_the_board_shows_the_game_and_fits_the_screen(visit, tmp_path, game, players):
    bots = ["greedy", "daredevil", "miser", "random"][:players]
    options = {} if game == "trash-pandas" else {"wins": 1}
    log = tourney.run(
        *bots, game=game, players=players, options=options, rounds=1, seed=SEED, jobs=1,
        isolation="none", out=tmp_path / "run",
    )  # fmt: skip
    story = Story(log.find(1))
    (tmp_path / "game.html").write_text(replay_page(Narrator(story, None, None)), "utf-8")
    for size in (LAPTOP, SMALL_PHONE):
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
        assert max(heights) - min(heights) <= 2
        assert_fits(page, size)
    page.get_by_label("The end").click()
    assert page.inner_text(".banner") == f"{story.record.winner()} wins."


def test_a_record_that_goes_wrong_says_where(visit, here, contest):
    record = contest.records[1]
    record["moves"][5][1] = "fly"
    here.write("bad.json", json.dumps(record))
    here("replay", "bad.json", "--html", "game.html", "--step", 4)
    page = visit(here / "game.html")
    assert step_of(page) == 4
    page.keyboard.press("End")
    assert "The record goes wrong here. Game 2, move 6" in page.inner_text(".banner")


def page_of(tmp_path, game, players, seat=None):
    """Write the page of a game between bots with long names."""
    bots = [f"{'Maximilian_Alexander_von_Hohenzollern'}{seat}=random" for seat in range(players)]
    log = tourney.run(
        *bots, game=game, players=players, rounds=1, seed=SEED, jobs=1, isolation="none",
        out=tmp_path / "run",
    )  # fmt: skip
    narrator = Narrator(Story(log.find(1)), None, None, seat)
    (tmp_path / "game.html").write_text(replay_page(narrator), "utf-8")
    return tmp_path / "game.html"


@pytest.mark.parametrize(("game", "players"), [("openspiel:hearts", 4), ("openspiel:hex", 2)])
def test_the_result_and_the_buttons_stay_clear_of_the_board_on_a_phone(
    visit, tmp_path, game, players
):
    pytest.importorskip("pyspiel")
    path = page_of(tmp_path, game, players)
    for size in (SMALL_PHONE, {"width": 667, "height": 320}):
        page = visit(path, "#step=9999", size)
        table, banner = (page.locator(part).bounding_box() for part in ("#table", ".banner"))
        is_below = banner["y"] >= table["y"] + table["height"] - 1
        assert is_below or banner["x"] >= table["x"] + table["width"]
        assert bottom_of(page, ".controls") <= size["height"]
        assert width_of(page) <= size["width"]


def test_a_seats_page_has_the_scores_as_they_go(visit, tmp_path):
    page = visit(page_of(tmp_path, "trash-pandas", 2, seat=0), "#step=150")
    assert page.inner_text("#graph span").startswith("Likely scores")
    assert sum(map(float, page.locator("#graph b").all_inner_texts())) > 0
