"""Feedback pages, driven in a real Chromium with no network."""

import pytest
from chromium import LAPTOP, MARKUP, PHONE, step_of, wait_until_drawn, width_of
from helpers import Folder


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


@pytest.fixture(scope="module")
def feedback(tmp_path_factory, contest):
    folder = Folder(tmp_path_factory.mktemp("feedback"))
    folder("feedback", contest)
    return folder / "feedback"


@pytest.mark.slow
def test_each_mistake_opens_at_its_decision_every_time(visit, feedback):
    page = visit(feedback / "bo.html")
    assert page.locator("h2").first.inner_text() == "Why it lost"
    examples = page.locator(".example").all()
    assert examples
    for example in examples * 2:
        chose, better = example.locator("code").all_inner_texts()
        example.get_by_text("See the example").click()
        assert page.inner_text("#remark") == f'Next it chose "{chose}". "{better}" was better.'
        assert page.locator("#player").bounding_box()["y"] == pytest.approx(0, abs=1)
        assert page.locator("#flags .mistake").count() >= 1
        page.keyboard.press("ArrowRight")
        assert page.inner_text("#details .chosen") == chose


def test_space_scrolls_past_the_player(visit, feedback):
    page = visit(feedback / "bo.html", "#game=1", LAPTOP)
    before = page.evaluate("scrollY")
    for _ in range(50):  # the browser scrolls in its own time, which is long on a busy machine
        page.keyboard.press("Space")
        wait_until_drawn(page)
        assert page.locator(".playing").count() == 0
        if page.evaluate("scrollY") > before:
            return
    pytest.fail("Space did not scroll the page.")


def test_a_feedback_page_switches_between_its_games(visit, feedback):
    page = visit(feedback / "flaky.html", size=PHONE)
    assert page.inner_text("#now") == "flaky forfeits the game: crash."
    assert width_of(page) <= PHONE["width"]
    last = page.locator(".games a").last
    last.click()
    assert f"game {last.get_attribute('data-replay')}," in page.inner_text("#about")
    opening = step_of(page)
    page.keyboard.press("ArrowRight")
    assert step_of(page) == opening + 1
