"""Whose bot an entry is, from one week to the next."""

import random

import pytest
from downloads import BROKEN, bot, gradescope, moodle, remedy
from packing import zipped

from tourney.errors import TourneyError
from tourney.text import escape_controls


def statuses(receipts):
    return [receipt.status for receipt in receipts]


def test_replace_replaces_only_a_senders_own_bot(here, intake):
    intake.configure("real-names = true")
    intake({"kimmin_105_1_bot.py": bot(1), "roebo_101_2_bot.py": bot(2), "licy_103_text.html": ""})
    week = {"kimmin_106_3_bot.py": bot(3), "roebo_LATE_101_4_bot-1.py": BROKEN}
    same_name, late = intake(week, replace=True)
    assert (same_name.bot, late.status, late.late) == ("kimmin-106", "refused", True)
    assert "Version 1 still plays" in late.reason
    assert "Give --replace" in intake({"parkmin_105_5_bot.py": bot(4)})[0].reason
    intake({"parkmin_105_5_bot.py": bot(4), "licy_103_6_bot.py": bot(5)}, replace=True)
    (theft,) = intake({"x_107_7_bot.py": bot(6)}, name="kimmin", replace=True)
    assert "has another id at canvas" in theft.reason
    assert {path.stem: path.read_text() for path in (here / "bots").glob("*.py")} == {
        "kimmin": bot(4),
        "kimmin-106": bot(3),
        "roebo": bot(2),
        "licy": bot(5),
    }


def test_the_same_download_again_changes_nothing(intake):
    week = {"kimmin_105_1_bot.py": bot(1), "licy_103_text.html": ""}
    intake(week)
    before = intake.status()
    assert (statuses(intake(week)), intake.status()) == (["unchanged", "refused"], before)


def test_moodles_number_belongs_to_one_assignment(intake):
    intake({moodle("Bo Roe", 11): bot(1), moodle("Cy Li", 12): bot(2)})
    intake({moodle("Bo Roe", 21): bot(3), moodle("Di Ng", 12): bot(4)}, replace=True)
    assert intake.playing() == {"Bo Roe": bot(3), "Cy Li": bot(2), "Di Ng": bot(4)}
    assert statuses(intake({moodle("Bo Roe", 31): bot(3)})) == ["unchanged"]


def test_a_question_is_asked_until_it_is_answered_and_then_never_again(here, intake):
    (first,) = intake({moodle("Bo Roe", 11): bot(1)})
    week = {moodle("Bo Roe", 21): bot(2), moodle("Bo Roe", 22): bot(3)}
    for _ in range(2):
        lines = intake(week, replace=True)
        assert [remedy(line)["only"] for line in lines] == ["21", "22"]
    assert (intake.playing(), len(intake.status().questions)) == ({"Bo Roe": bot(1)}, 2)
    intake(week, **remedy(lines[1]))
    other, same = intake(week, replace=True)
    assert (other.status, same.status, same.bot) == ("accepted", "unchanged", first.bot)
    assert ((here / first.path).read_text(), intake.status().questions) == (bot(3), [])


def test_a_team_is_known_by_its_members_and_a_changed_team_is_asked_about(intake):
    cy, di, ed = ("Cy Li", 2), ("Di Ng", 3), ("Ed Ito", 4)
    intake(gradescope((1, [cy, di], {"bot.py": bot(1)})))
    intake(gradescope((9, [di, cy], {"bot.py": bot(2)})), replace=True)
    for members in ([("Cy Roe", 2)], [cy, ed]):
        (line,) = intake(gradescope((12, members, {"bot.py": bot(3)})), replace=True)
        assert "It may be from" in line.reason
    assert intake.playing() == {"Cy Li and Di Ng": bot(2)}
    alone = gradescope((13, [cy], {"bot.py": bot(3)}))
    intake(alone, **remedy(intake(alone, replace=True)[0]))
    intake(gradescope((14, [cy], {"bot.py": bot(4)})), replace=True)
    assert intake.playing() == {"Cy Li and Di Ng": bot(4)}


def test_a_mailed_fix_goes_to_whoever_the_organiser_names(here, intake):
    intake({"roebo_LATE_101_1_bot.py": BROKEN, "licy_103_2_bot.py": bot(1)})
    intake(here.write("bot.py", bot(2)), name="101", replace=True)
    intake(here.write("bot.py", bot(3)), name="licy", replace=True)
    assert intake.playing() == {"roebo": bot(2), "licy": bot(3)}
    intake({"licy_103_2_bot.py": bot(1)}, replace=True)  # the week's download again
    assert intake.playing()["licy"] == bot(3)
    intake({"licy_103_9_bot.py": bot(4)}, replace=True)
    assert intake.playing()["licy"] == bot(4)


def test_a_mistyped_name_is_remarked_on_to_the_organiser_alone(here, intake):
    intake({"kimmin_105_1_bot.py": bot(1)})
    (line,) = intake(here.write("fix.py", bot(3)), name="kimin", replace=True)
    assert ("replaces nothing" in line.reason, line.for_sender().reason) == (True, "")


def test_a_name_that_two_people_have_is_refused(here, intake):
    intake({"kimmin_105_1_bot.py": bot(1), "kimmin_106_2_bot.py": bot(2)})
    (line,) = intake(here.write("fix.py", bot(3)), name="kimmin", replace=True)
    assert (line.status, "or an id" in line.reason) == ("refused", True)


def test_a_bot_that_was_written_or_edited_by_hand_is_never_lost(here, intake):
    intake.configure("real-names = true")
    here.write("bots/roebo.py", bot(1))
    (line,) = intake({"roebo_101_1_bot.py": bot(2)}, replace=True)
    here.write(line.path, bot(3))
    (line,) = intake({"roebo_101_2_bot.py": bot(4)}, replace=True)
    paths = ("bots/roebo.py", line.replaced, line.path)
    assert [(here / path).read_text() for path in paths] == [bot(1), bot(3), bot(4)]


def test_an_edit_in_place_becomes_a_version_when_it_is_submitted(here, intake):
    (sent,) = intake({"roebo_101_1_bot.py": bot(1)})
    here.write(sent.path, bot(2))
    played = here("run", sent.bot, "random", "--rounds", 1, "--isolation", "none")
    assert "has changed since it was submitted" in played.stderr
    (edited,) = intake(here / sent.path)
    assert (edited.owner.id, edited.version, intake.playing()) == ("101", 2, {"roebo": bot(2)})


def test_a_bot_in_place_keeps_its_name_even_if_that_looks_like_a_sites(here, intake):
    (line,) = intake(here.write("bots/al_1_2_x.py", bot(1)))
    assert (line.bot, line.status) == ("al_1_2_x", "unchanged")


def test_a_bot_that_was_moved_out_of_bots_is_withdrawn(here, intake):
    (line,) = intake({"roebo_101_1_bot.py": bot(1)})
    (here / line.path).unlink()
    intake({"licy_103_2_bot.py": bot(2)})
    assert [one.status for one in intake.status().participants] == ["playing", "withdrawn"]


@pytest.mark.parametrize("seed", range(2))
def test_after_any_weeks_each_sender_has_their_own_last_good_bot(here, intake, seed):
    rng, last_good = random.Random(seed), {}
    names = {id: rng.choice(["kimmin", "KimMin", "शर्माराहुल", "miser"]) for id in range(101, 106)}
    for week in (1, 2, 3):
        ids = rng.sample(sorted(names), 3)
        sent = {id: bot(rng.random()) if rng.random() < 0.7 else BROKEN for id in ids}
        lines = intake({f"{names[id]}_{id}_{week}_bot.py": sent[id] for id in ids}, replace=True)
        assert sorted(int(line.sender.id) for line in lines) == sorted(sent)
        for id, source in sent.items():
            last_good[id] = last_good.get(id) if source == BROKEN else source
    bots = {path.stem: path.read_text() for path in (here / "bots").glob("*.py")}
    everyone = intake.status().participants
    assert {int(one.members[0].id): bots.get(one.bot) for one in everyone} == last_good


def test_a_sender_cannot_have_a_second_bot_under_another_name(intake):
    intake({"roebo_101_1_bot.py": bot(1)})
    assert "Leave out --name" in intake({"roebo_101_2_bot.py": bot(2)}, name="other")[0].reason


def test_only_a_lone_python_file_is_filed_without_a_folder(intake):
    week = {"al_1_2_bot.py": bot(1), "al_1_3_aid.py": "", "bo_4_5_bot.py": bot(2)}
    assert [line.path.endswith(".py") for line in intake(week)] == [False, True]


def test_the_one_exact_name_is_the_same_person_at_another_site(intake):
    intake({moodle("Bo Roe", 11): bot(1)})
    intake({"roebo_101_1_bot.py": bot(2)}, replace=True)
    assert intake.playing() == {"Bo Roe": bot(2)}


def test_real_names_that_are_long_or_taken_get_ones_that_fit(intake):
    intake.configure("real-names = true")
    week = {
        f"{name}_{id}_1_bot.py": bot(id) for id, name in enumerate(["a" * 40] * 2 + ["greedy"], 1)
    }
    assert [line.account for line in intake(week)] == ["a" * 40, "a" * 38 + "-2", "greedy-3"]


def test_two_different_entries_under_one_name_are_refused_until_one_is_chosen(intake):
    week = {"ada.py": bot(1), "ada/bot.py": bot(2), "bo.py": bot(3)}
    lines = intake(week)
    assert statuses(lines) == ["refused", "refused", "accepted"]
    intake(week, **remedy(next(line for line in lines if line.files == ["ada"])))
    assert intake.playing() == {"ada": bot(2), "bo": bot(3)}


def test_twins_under_one_name_are_one_entry(intake):
    twins = {"ada.py": bot(1), "ada.zip": zipped({"ada.py": bot(1)}), "bo.py": bot(2)}
    assert [line.passed_over for line in intake(twins)] == [["ada.zip"], []]


def test_a_name_that_is_taken_in_another_way_is_refused(here, intake):
    assert "an installed bot (house)" in intake(here.write("greedy.py", bot(1)))[0].reason
    assert "cannot name a bot" in intake(here / "greedy.py", name="../a")[0].reason
    here.write("bots/Ada.py", bot(1))
    assert "with bots/Ada.py" in intake(here.write("ada.py", bot(2)), replace=True)[0].reason


def test_a_refused_file_has_no_claim_to_its_name(here, intake):
    intake(here.write("a/Ada.py", BROKEN))
    assert statuses(intake(here.write("b/ada.py", bot(1)))) == ["accepted"]
    assert "clashes" in intake(here.write("a/Ada.py", bot(2)), replace=True)[0].reason


def test_a_download_that_was_cut_short_is_no_sender_once_it_is_read_whole(here, intake):
    week = {"licy_103_text.html": ""}
    assert statuses(intake(here.write("week.zip", zipped(week)[:50]))) == ["refused"]
    intake(week)
    assert [one.name for one in intake.status().participants] == ["licy"]


@pytest.mark.parametrize(
    ("files", "flags", "message"),
    [
        ({"al_1_2_bot.py": bot(1)}, {"only": "7"}, "No sender here has the id or name '7'"),
        ({"a.py": bot(1), "b.py": bot(2)}, {"name": "c"}, "there are 2 entries here"),
        ({"README.md": ""}, {"layout": "plain"}, "There is no entry here. It has only"),
    ],
)
def test_a_request_that_fits_no_entry_files_nothing(intake, files, flags, message):
    with pytest.raises(TourneyError, match=message):
        intake(files, **flags)
    assert intake.status().participants == []


def test_a_sender_who_was_marked_blind_is_the_same_once_the_names_are_shown(intake):
    intake({moodle("Participant", 11): bot(1)})
    intake({moodle("Bo Roe", 11): bot(2)}, replace=True)
    assert list(intake.playing().values()) == [bot(2)]


def attempt(user, day, title="Week 1"):
    return f"{title}_{user}_attempt_2026-10-0{day}-09-41-00_bot.py"


WEEKS = {
    "canvas": lambda week, source: {f"roebo_102_900{week}_bot.py": source},
    "blackboard": lambda week, source: {attempt("broe", week): source},
    "brightspace": lambda week, source: {f"7-{week} - Bo - Oct {week}, 2026 926 PM/bot.py": source},
    "gradescope": lambda week, source: gradescope((week, [("Bo Roe", 7)], {"bot.py": source})),
    "moodle": lambda week, source: {moodle("Bo Roe", 10 + week): source},
    "plain": lambda week, source: {"bo/bot.py": source, "zu/bot.py": bot()},
}


@pytest.mark.parametrize("site", WEEKS)
def test_an_older_download_undoes_a_newer_version_only_when_asked(here, intake, site):
    def send(week, source, **flags):
        return intake(WEEKS[site](week, source), **{"replace": True} | flags)[0]

    send(1, BROKEN)
    send(2, bot(2))
    path, before = here / send(3, bot(3)).path, intake.status()
    lines = [send(1, BROKEN), send(2, bot(2))]
    assert all("It is older than" in line.reason for line in lines)
    assert (path.read_text(), intake.status()) == (bot(3), before)
    send(2, bot(2), **remedy(lines[1]))
    assert path.read_text() == bot(2)
    if site not in ("moodle", "plain"):  # which do not say when anything was sent
        assert send(1, bot(1)).status == "refused"
        assert (send(4, bot(3)).status, path.read_text()) == ("accepted", bot(3))


def test_the_same_bot_sent_again_is_newer_than_what_came_between(intake):
    for week, source in ((1, bot(1)), (3, bot(1)), (2, bot(2))):
        intake(WEEKS["canvas"](week, source), replace=True)
    assert intake.playing() == {"roebo": bot(1)}


def test_the_last_attempt_is_taken_and_the_others_are_mentioned(intake):
    (line,) = intake({attempt("broe", 1): bot(1), attempt("broe", 2): BROKEN})
    assert (line.status, line.passed_over) == ("refused", [attempt("broe", 1)])
    times = ("Sep 30, 2026 1159 PM", "Oct 1, 2026 902 AM", "Oct 1, 2026 1205 AM")
    intake({f"63-69 - Al Li - {time} - bot.py": bot(n) for n, time in enumerate(times)})
    assert intake.playing() == {"Al Li": bot(1)}


def test_attempts_whose_dates_cannot_be_read_are_asked_about(intake):
    week = {f"72-69 - Di Ng - {day} août 2026 930 - bot.py": bot(day) for day in (1, 2)}
    intake(week, **remedy(intake(week)[1]))
    assert intake.playing() == {"Di Ng": bot(2)}


def test_a_copy_of_an_earlier_version_and_whoever_sent_nothing_new(intake):
    val, wen = intake({"voval_123_1_bot.py": bot(1), "wuwen_124_2_bot.py": bot(2)})
    week = {"voval_123_3_bot.py": bot(3), "ngdi_125_4_bot.py": bot(1, top="# All my own work.")}
    lines = intake(week, replace=True)
    assert [line.same_as for line in lines] == [[f"{val.bot} (earlier version 1)"], []]
    assert intake.last.nothing_new == [{"bot": wen.bot, "sender": "wuwen"}]


def test_a_joiner_in_a_name_is_shown_only_where_it_joins_something(intake):
    name = "علی\u200cرضا"
    assert name in escape_controls(intake({moodle(name, 1): bot(1)})[0].source)
    assert escape_controls("a\u200cb\u202e") == "a\\u200cb\\u202e"
