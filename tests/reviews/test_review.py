"""`tourney review`: habits, mistakes and the judge. benchmarks/flaws.py plants many more flaws."""

import html
import json
import shlex

import msgspec
import pytest
from helpers import SEED, Folder, lines

import tourney
from tourney.contest.feedback import Feedback, collect_feedback, with_reviews
from tourney.log.record import encode_line
from tourney.reviews.review import review

GREEDY = tourney.house_bot("greedy")


def with_flaw(phase, action):
    return f"""
        if view.phase == {phase!r} and {action!r} in view.legal:
            return {action!r}
        return GREEDY.act(view)
    """


def played(folder, name, act, *flags, rounds=15):
    folder.bot(f"bots/{name}.py", act, "from tourney.house.greedy import Greedy\nGREEDY = Greedy()")
    return folder.run(name, "greedy", *flags, "--jobs", 1, out=f"logs/{name}", rounds=rounds)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("review"))


@pytest.fixture(scope="module")
def reckless(folder):
    """A run of greedy against a copy that never stops rolling."""
    return played(folder, "reckless", with_flaw("safe", "roll"))


@pytest.fixture(scope="module")
def found(reckless):
    return review(reckless, "reckless", effort=0.1)


def test_a_flaw_in_rolling_is_the_only_mistake_and_is_counted_exactly(reckless, found):
    decisions = [
        decision
        for record in tourney.open_log(reckless)
        for decision in tourney.decisions(record)
        if decision.bot == "reckless"
    ]
    (mistake,) = found.mistakes
    assert (mistake.phase, mistake.chose, mistake.better) == ("safe", "roll", "stop")
    assert (found.games, found.decisions) == (30, len(decisions))
    assert mistake.count == sum(one.action != GREEDY.act(one.view) for one in decisions)
    assert 0.2 < mistake.interval[0] < mistake.cost < mistake.interval[1]
    assert mistake.cost == pytest.approx(mistake.cost_each * mistake.count / 30, rel=0.01)


def test_a_flaw_with_no_condition_gets_none_but_the_judges_rule_is_given(found):
    (mistake,) = found.mistakes
    assert mistake.when is None
    assert "or more tokens are held" in mistake.judge_when
    assert mistake.cost <= mistake.interval[1] <= 1 - found.score


def reviewed(here, flaw, rounds=15, effort=0.1):
    class Flawed(tourney.Bot):
        def act(self, view):
            wish = flaw(self, view)
            return wish if wish in view.legal else GREEDY.act(view)

    settings = {"rounds": rounds, "seed": SEED, "out": here / "run", "isolation": "none"}
    log = tourney.run(Flawed, "greedy", **settings)
    return log, review(log, Flawed, effort=effort)


def test_a_conditional_flaw_gets_its_condition_and_the_count_of_such_decisions(here):
    log, result = reviewed(here, lambda _, view: view.deck_size < 20 and "stop")
    (mistake,) = result.mistakes
    assert mistake.when == "the deck has fewer than 20 cards"
    assert f"when {mistake.when}" in mistake.text
    late_stops = [
        one
        for record in log
        for one in tourney.decisions(record)
        if (one.bot, one.action) == ("Flawed", "stop")
        and one.view.deck_size < 20
        and "roll" in one.view.legal
    ]
    assert mistake.such_decisions == len(late_stops)
    assert mistake.such_mistakes == sum(GREEDY.act(one.view) == "roll" for one in late_stops)


def test_a_condition_claims_no_more_than_the_games_show(here):
    _, result = reviewed(here, lambda _, view: len(view.tokens) >= 2 and "stop")
    assert result.mistakes[0].when.startswith("exactly 2 tokens are held")  # it never has more


def test_a_flaw_that_comes_at_random_gets_no_condition(here):
    _, result = reviewed(here, lambda bot, _: bot.rng.random() < 0.3 and "stop")
    assert (result.mistakes[0].chose, result.mistakes[0].when) == ("stop", None)


def test_mistakes_together_cost_no_more_than_the_bot_has_to_gain(here):
    class Timid(tourney.Bot):
        def act(self, view):
            return "stop" if len(view.legal) > 1 and view.phase == "safe" else GREEDY.act(view)

    log = tourney.run(Timid, "random", rounds=15, seed=SEED, out=here / "run", isolation="none")
    result = review(log, Timid, effort=0.1)
    assert result.score > 0.8
    costs = [mistake.cost for mistake in result.mistakes + result.doubts]
    assert sum(costs) == pytest.approx(1 - result.score, abs=0.001)


def test_a_large_cost_that_could_be_luck_is_a_doubt_with_what_to_try(reckless):
    result = review(reckless, "reckless", effort=0.06)
    (doubt,) = result.doubts
    assert (result.mistakes, doubt.chose, doubt.better) == ((), "roll", "stop")
    assert result.next_effort > 0.06
    assert doubt.interval[0] == 0
    assert f"--effort {result.next_effort}" in result.advice


def test_a_row_names_only_actions_that_it_covers(here):
    _, result = reviewed(here, lambda _, view: view.phase == "repeat" and "bust", effort=0.25)
    rows = result.mistakes + result.doubts
    for mistake in rows:
        assert all(f'"{action}"' in mistake.choice for action in mistake.better_actions)
    assert {"blammo", "nanners"} <= {mistake.better for mistake in rows}


def test_a_flaw_in_another_game_and_at_three_seats_comes_first(folder):
    flags = ("daredevil", "--game", "trashed", "--players", 3)
    run = played(folder, "choosy", with_flaw("draw", "draw"), *flags, rounds=4)
    first = review(run, "choosy", effort=0.1).mistakes[0]
    assert (first.phase, first.chose, first.better) == ("draw", "draw", "take")


def test_a_flaw_among_actions_that_differ_only_in_their_slot_is_one_mistake(folder):
    act = """
        usual = GREEDY.act(view)
        others = [action for action in view.legal if action != usual]
        return self.rng.choice(others) if view.phase == "place" else usual
    """
    run = played(folder, "careless", act, "--game", "trashed")
    (mistake,) = review(run, "careless", effort=0.1).mistakes
    assert (mistake.phase, mistake.chose, mistake.better) == ("place", "place", "place")
    assert mistake.example.chose != mistake.example.better


def test_habits_count_forced_steps_too_and_put_the_largest_gaps_first(reckless, found):
    busts, points = {"reckless": 0, "greedy": 0}, 0
    for record in tourney.open_log(reckless):
        points += record.scores[record.seats.index("reckless")]
        for event in tourney.events(record):
            if event.kind == "bust":
                busts[record.seats[event.seat]] += 1
    events = {habit.what: habit for habit in found.habits if habit.kind == "event"}
    assert (events["bust"].bot, events["bust"].opponents) == pytest.approx(
        (busts["reckless"] / 30, busts["greedy"] / 30), abs=0.001
    )
    assert "bust" in list(events)[:3]
    assert list(events).index("turn") > len(events) / 2
    assert (events["bust"].name, events["play pie"].name) == ("busts", "plays pie")
    assert events["take-hand"].name == "takes a card from a rival's hand"
    assert not {"again", "fetch"} & events.keys()  # which only repeat `play pie` and `play feesh`
    sources = [habit.bot for habit in found.habits if habit.kind == "points"]
    assert (len(sources), sum(sources)) == (6, pytest.approx(points / 30, abs=0.01))


def test_the_command_repeats_exactly_fits_a_screen_and_its_example_replays(folder, reckless, found):
    words = ("review", "logs/reckless", "reckless", "--effort", 0.1)
    again = folder.json(*words, env={"PYTHONHASHSEED": "7"})
    assert again == json.loads(msgspec.json.encode(found))
    shown = folder(*words, env={"COLUMNS": "80"}).stdout.splitlines()
    assert len(shown) <= 24
    assert max(map(len, shown)) <= 80
    example = found.mistakes[0].example
    assert reckless.records[example.id - 1]["moves"][example.move - 1] == [example.seat, "roll"]
    assert shlex.split(shown[-1])[-4:] == ["--step", str(example.before), "--better", "stop"]
    events = folder.json("replay", reckless, example.id, "--step", example.before + 1)["events"]
    assert (events[-1]["decision"]["move"], events[-1]["seat"]) == (example.move, example.seat)


def test_the_judge_finds_no_mistake_in_itself_even_if_it_remembers_and_plays_at_random(folder):
    act = "self.seen = getattr(self, 'seen', 0) + self.rng.randrange(9)\n"
    run = played(folder, "moody", act + "return view.legal[self.seen % len(view.legal)]", rounds=2)
    (folder / "bots/moody.py").unlink()  # the run has a copy
    own = folder.json("review", run, "moody", "--judge", "moody")
    assert (own["judge"], own["disagreements"], own["mistakes"]) == ("moody", 0, [])
    assert own["decisions"] > 100
    assert review(run, "greedy").disagreements == 0


def test_a_worse_judge_differs_often_but_shows_no_mistake(reckless):
    result = review(
        reckless, "greedy", judge="greedy", params={"greedy": {"nerve": 50}}, effort=0.1
    )
    assert result.disagreements > 20
    assert result.mistakes == ()


def test_a_choice_that_makes_no_difference_is_noise_and_is_left_out(folder):
    # In the first turn nothing is known about any slot, so each is as good as the next.
    act = """
        if view.phase == "place" and not any(map(any, view.grids)) and not view.discard:
            return view.legal[-1]
        return GREEDY.act(view)
    """
    run = played(folder, "tidy", act, "--game", "trash-can", rounds=20)
    result = review(run, "tidy", effort=0.1)
    assert result.disagreements > 3
    assert result.mistakes == ()


def test_a_judge_from_outside_is_confined(folder, reckless, sandbox):
    folder.bot("nosy.py", f"open({str(reckless / 'run.json')!r}).read()\nreturn view.legal[0]")
    message = folder.refuses("review", reckless, "reckless", "--judge", "nosy.py")
    assert "The judge, nosy, failed in game" in message
    assert "PermissionError" in message


def test_forfeits_are_counted_and_a_stand_ins_moves_are_not_judged(contest):
    result = review(contest, "flaky", judge="flaky")
    assert (result.games, result.forfeits) == (12, 4)
    made = sum(
        decision.bot == "flaky"
        for record in tourney.open_log(contest)
        for decision in tourney.decisions(record)
    )
    assert result.decisions == made


def test_feedback_samples_the_games_that_review_does(reckless, monkeypatch):
    monkeypatch.setattr("tourney.reviews.review._GAMES", 10)
    monkeypatch.setattr("tourney.reviews.review._MIN_GAMES", 10)  # so a sample is drawn
    monkeypatch.setattr("tourney.reviews.review._GAMES_READ", 20)
    monkeypatch.setattr("tourney.reviews.review._STEPS_OF_ROLLOUTS", 0)
    _, everyone = collect_feedback(log := tourney.open_log(reckless))
    for bot in ("reckless", "greedy"):
        everyone[bot].add_review(log)
        assert everyone[bot].review == review(reckless, bot)


def test_each_feedback_gets_its_own_review_and_a_bot_with_no_games_gets_none(reckless):
    _, everyone = collect_feedback(log := tourney.open_log(reckless))
    given = [everyone["reckless"], Feedback("absent"), everyone["greedy"]]
    reviewed = [one.review and one.review.bot for one in with_reviews(log, given)]
    assert reviewed == ["reckless", None, "greedy"]


def test_feedback_states_the_very_costs_that_review_does(folder, reckless):
    folder("feedback", reckless, "--out", "pages")
    page = html.unescape((folder / "pages/reckless.html").read_text("utf-8"))
    (mistake,) = review(reckless, "reckless").mistakes
    assert mistake.text in page
    assert page.count("lowers its") == 1


def test_one_deal_supports_no_cost_however_often_it_was_played(here, reckless):
    lost = next(one for one in reckless.records if one["ranks"][one["seats"].index("reckless")] > 1)
    log = here.write("same.jsonl", lines([lost | {"id": id} for id in range(1, 31)]))
    result = review(log, "reckless", effort=0.1)
    assert result.disagreements >= 30
    assert result.mistakes == result.doubts == ()


def test_a_flaw_costs_nothing_in_games_that_were_won(here):
    log, _ = reviewed(here, lambda _, view: view.deck_size < 20 and "stop", rounds=25, effort=0.01)
    won = [encode_line(record) for record in log if record.share("Flawed") == 1]
    result = review(here.write("won.jsonl", b"".join(won)), "Flawed", effort=0.1)
    assert result.games >= 5
    assert result.disagreements > 20
    assert result.mistakes == result.doubts == ()


def test_a_board_game_gets_positions_from_lost_games_and_no_costs(here):
    pytest.importorskip("pyspiel")
    here.bot("first.py", "return view.legal[0]")
    run = here.run("first.py", "search", "--game", "openspiel:tic_tac_toe", "--jobs", 1, rounds=3)
    result = review(run, "first")
    assert (result.can_cost, result.mistakes, result.doubts) == (False, (), ())
    assert result.positions
    here("feedback", run)
    page = html.unescape((here / "feedback/first.html").read_text("utf-8"))
    shown = here("review", run, "first", env={"COLUMNS": "200"}).stdout
    for position in result.positions:
        assert run.records[position.id - 1]["ranks"][position.seat] == 2
        assert position.text in page
        assert position.text in shown
    assert page.count("data-position=") == shown.count("0  1  2") == len(result.positions)
    assert "lowers its" not in page


def test_habits_leave_out_what_rivals_do_unseen(here):
    pytest.importorskip("pyspiel")
    here.bot("first.py", "return view.legal[0]")
    run = here.run("first.py", "random", "--game", "openspiel:phantom_ttt", "--jobs", 1)
    assert [habit.kind for habit in review(run, "first").habits] == ["points"]


def test_a_review_gives_flat_rows_and_draws_itself(found):
    (row,) = found.rows()
    assert (row["phase"], row["example_better"]) == ("safe", "stop")
    for row in found.rows() + found.rows("habits"):
        assert all(isinstance(value, str | int | float) for value in row.values())
    assert html.escape(found.headline) in found._repr_html_()


def test_the_bot_may_come_before_the_run(here, contest):
    assert here.json("review", "bo", contest, "--effort", 0.01)["bot"] == "bo"
    assert "Neither bo nor logs/a is a run" in here.refuses("review", "bo", "logs/a")
    here.bot("bo.py")
    assert "Choose from: ada, bo" in here.refuses("review", "bo.py", contest)


def test_what_cannot_be_reviewed_is_refused_with_the_cause(here, reckless, contest):
    cheat = reckless.records[0] | {"moves": [[0, "fly"]]}
    for log, bot, options, message in (
        (reckless, "rekless", {}, "Did you mean 'reckless'"),
        (here.write("one.jsonl", lines(reckless.records[:1])), "x", {}, "greedy, reckless"),
        (here.write("cheat.jsonl", lines([cheat])), "greedy", {}, "Game 1, move 1"),
        (contest, "broken", {}, "was left out"),
        (reckless, "greedy", {"effort": 0}, "--effort takes a number"),
        (reckless, "greedy", {"judge": "gredy"}, "Did you mean 'greedy'"),
        (reckless, "greedy", {"params": {"greedy": {"nerve": 2}}}, "needs a --judge"),
    ):
        with pytest.raises(tourney.TourneyError, match=message):
            review(log, bot, **options)
    assert "Name the bot" in here.refuses("review", reckless)
