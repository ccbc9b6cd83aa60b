"""`grades --rubric`: parts, thresholds, lateness and comments."""

import csv
import io
import shutil
from contextlib import chdir
from datetime import datetime, timedelta

import importers
import pytest
from downloads import bot
from helpers import ROOT, Folder, bot_source
from live import Server, enter
from packing import zipped

from tourney.contest.grading.grades import write_grades
from tourney.contest.grading.rubric import read_rubric
from tourney.errors import TourneyError

SETTINGS = 'game = "trash"\nplayers = 2\njobs = 1\n[rule]\nwins = 1\n'
GOOD = bot_source(
    "return GREEDY.act(view)", "from tourney.house.greedy import Greedy\nGREEDY = Greedy()"
)
BROKEN = bot_source("1 / 0")
NAMES = "Name,ID,Bots\nAnn Abe,101,\nBo Roe,102,\nCy Li,103,\n"
WORKSHEET = (
    "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
    "Participant 11,Ann Abe,Submitted,,10.00,-,{}\nParticipant 12,Bo Roe,Submitted{},,10.00,-,\n"
)
BEATS = (
    '[[part]]\nname = "Beats broken"\nrun = "logs/base"\nagainst = "broken"\nat-least = 0.7\n'
    "points = 4\n"
)
CUP = '[[part]]\nname = "Cup"\nrun = "logs/cup"\nscale = "0=0,1=6"\n'


def in_hours(hours):
    return f"{datetime.now() + timedelta(hours=hours):%Y-%m-%d %H:%M}"


def rows_of(path):
    return list(csv.reader(path.read_text().splitlines()))


def standing(run, bot):
    return next(row for row in run.standings["standings"] if row["bot"] == bot)


def score_against(run, bot, other):
    met = standing(run, bot)["head_to_head"][other]
    return (met["ahead"] + met["level"] / 2) / (met["ahead"] + met["level"] + met["behind"])


def test_a_class_goes_from_serve_to_one_upload(here, sandbox):
    pytest.importorskip("starlette")
    here.write("tourney.toml", f"rounds = 2\n{SETTINGS}")
    here.write(
        "canvas.csv",
        'Student,ID,SIS Login ID,Section,Bots (7)\nPoints Possible,,,,10\n"Abe, Ann",101,aa,A,\n'
        '"Roe, Bo",102,br,A,\n"Li, Cy",103,cl,A,\n"Ng, Di",104,dn,A,\n',
    )
    with Server(here, "--roster", "canvas.csv", "--deadline", in_hours(1)) as server:
        assert enter(server.links["Abe, Ann"], GOOD)["status"] == "accepted"
    # A test cannot wait for a deadline, so it is moved back, and Ann is given an extension.
    here("contest", "extend", "Ann Abe", in_hours(2))
    with Server(here, "--deadline", in_hours(-30), "--late-until", in_hours(5)) as server:
        here("contest", "extend", "Cy Li", in_hours(-2))
        for name in ("Roe, Bo", "Li, Cy"):
            assert enter(server.links[name], f"{GOOD}# {name}")["status"] == "accepted"
    here.write("broken.py", BROKEN)
    here.run("--against", "broken.py", "--against", "random", out="logs/base", rounds=20)
    cup = here.run(out="logs/cup", rounds=5)
    here.write("rubric.toml", f"late-penalty = 0.1\n{BEATS}{CUP}")
    words = ("grades", "--rubric", "rubric.toml", "--roster", "canvas.csv", "--out", "upload.csv")
    said, grades = here(*words).stdout, here.json(*words)["grades"]
    due = {
        id: round((4 + round(6 * standing(cup, grade["bot"])["score"], 2)) * kept, 2)
        for id, grade, kept in zip(("101", "102", "103"), grades, (1, 0.8, 0.9), strict=False)
    }
    assert importers.canvas(here / "upload.csv") == ("Bots (7)", due)
    assert [grade["late"] for grade in grades] == [False, True, True, None]
    assert [part["name"] for part in grades[0]["parts"]] == ["Beats broken", "Cup"]
    for text in ("Beats broken", grades[1]["bot"], "Roe, Bo", "Ng, Di: sent nothing"):
        assert text in said
    # Next week's deadline must not make this week's late entries punctual.
    settings = (here / "tourney.toml").read_text()
    here.write("tourney.toml", f'deadline = "{in_hours(100)}"\n{SETTINGS}')
    assert "put the deadline that it had back" in here.refuses(*words)
    here.write("tourney.toml", settings)
    assert here.json("standings", "logs/cup", "--without", 102)["without"] == [grades[1]["bot"]]
    assert here.json("review", "Bo Roe", "logs/cup", "--effort", 0.01)["bot"] == grades[1]["bot"]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Ann and Bo play in both runs. Cy's bot came between the two, and Bo changed his."""
    here = Folder(tmp_path_factory.mktemp("course"))
    here.write("tourney.toml", SETTINGS)
    here.write("broken.py", BROKEN)
    here.write("bots/annabe.py", GOOD)
    here.write("bots/boroe.py", BROKEN)
    here.base = here.run(
        "--against", "broken.py", "--against", "greedy", out="logs/base", rounds=40
    )
    here.bot("bots/boroe.py")
    here.bot("bots/cyli.py", "return view.legal[0]")
    here.cup = here.run(out="logs/cup", rounds=10)
    return here


@pytest.fixture
def grade(course, tmp_path):
    def grade(rubric, sheet=NAMES, folder=course, **flags):
        paths = [Folder(tmp_path).write(*file) for file in (("s.csv", sheet), ("r.toml", rubric))]
        with chdir(folder.path):
            return write_grades(paths[0], tmp_path / "up.csv", rubric=paths[1], **flags)

    return grade


def test_parts_add_up_and_nobody_gets_a_zero_for_a_run_that_lacks_them(course, grade):
    ann, bo, cy = grade(BEATS + CUP).grades
    assert [(part.points, part.score) for part in ann.parts] == [
        (4, score_against(course.base, "annabe", "broken")),
        (round(6 * (score := standing(course.cup, "annabe")["score"]), 2), score),
    ]
    assert ann.points == pytest.approx(4 + 6 * score, abs=0.005)
    assert (bo.parts[0].points, bo.parts[0].score) == (
        0,
        score_against(course.base, "boroe", "broken"),
    )
    assert (ann.versions_differ, bo.versions_differ) == (False, True)
    assert (cy.points, "logs/base" in cy.reason, "optional = true" in cy.reason) == (
        None,
        True,
        True,
    )
    cy = grade(f"{BEATS}optional = true\n{CUP}").grades[2]
    assert cy.points == round(6 * standing(course.cup, "cyli")["score"], 2)


def test_the_manuals_rubric_is_read_however_its_numbers_are_written(tmp_path):
    text = (ROOT / "docs/entries.md").read_text("utf-8").split("```toml")[2].partition("```")[0]
    typed = text.replace("0.9", '"90%"').replace("points = 5", 'points = "5"').replace("t-l", "t_l")
    plain, other = (read_rubric(Folder(tmp_path).write("r.toml", one)) for one in (text, typed))
    assert (plain, plain.late_penalty) == (other, 0.1)
    assert [part.points_for(0.9) for part in plain.parts] == [5, 5]


def test_the_flags_are_a_rubric_of_one_part(course, grade, tmp_path):
    by_rubric = grade(CUP).grades
    with chdir(course.path):
        by_flags = write_grades(
            tmp_path / "s.csv", tmp_path / "up.csv", "cup", scale="0=0,1=6"
        ).grades
    assert [(g.points, g.interval) for g in by_flags] == [(g.points, g.interval) for g in by_rubric]
    assert grade(CUP.replace('run = "logs/cup"', ""), run="logs/cup").grades == by_rubric


def test_a_threshold_is_met_by_an_equal_score_against_any_opponent(course, grade):
    score = score_against(course.cup, "annabe", "cyli")
    rubric = '[[part]]\nrun = "cup"\nagainst = "cyli"\npoints = 1\nat-least = '
    assert [grade(f"{rubric}{least}").grades[0].points for least in (score, score + 1e-6)] == [1, 0]


def test_whoever_is_within_luck_is_told_the_rounds_that_would_settle_it(course, grade, here):
    rubric = BEATS.replace('"broken"', '"greedy"').replace("0.7", "0.45")
    ann, bo = (one.parts[0] for one in grade(rubric).grades[:2])
    assert (ann.score, ann.within_luck, ann.interval, bo.within_luck) == (0.5, True, (0, 4), False)
    # Greedy against itself wins one game of each round, so longer runs have the same score.
    for name in ("tourney.toml", "bots"):
        (shutil.copy if "." in name else shutil.copytree)(course / name, here / name)
    here.write("names.csv", NAMES)
    for out, share, is_open in (("short", 0.5, True), ("enough", 1.1, False)):
        here.run(
            "annabe", "--against", "greedy", out=out, rounds=40 + round(share * ann.more_rounds)
        )
        here.write("r.toml", rubric.replace("logs/base", out))
        said = here(
            "grades", "--rubric", "r.toml", "--roster", "names.csv", "--out", "u.csv"
        ).stdout
        assert ("Ann Abe: meets Beats broken with 50.0%. About" in said) == is_open


def test_moodles_comments_get_the_parts_and_keep_the_teachers_words(grade, tmp_path):
    out, note = tmp_path / "up.csv", "Well done [see me]"
    ann = grade(BEATS + CUP, WORKSHEET.format(note, "")).grades[0]
    comment = f"{note} [tourney: Beats broken: 4 of 4; Cup: {ann.parts[1].points:g} of 6]"
    header, first, _ = rows_of(out)
    assert (header[-1], first[-1], first[2]) == ("Feedback comments", comment, f"{ann.points:.2f}")
    # A sheet that is downloaded after the upload has that comment, which is not doubled.
    grade(BEATS + CUP, WORKSHEET.format(comment, ""))
    assert rows_of(out)[1][-1] == comment
    out.write_text(edited := out.read_text().replace(note, "Typed into the upload"))
    with pytest.raises(TourneyError, match="would be lost"):
        grade(BEATS + CUP, WORKSHEET.format(note, ""))
    assert out.read_text() == edited


def test_ultras_sheet_of_one_column_gets_feedback(grade, tmp_path):
    beside = ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]
    who, title = "Last Name,First Name,Username,Student ID", "Bots [Total Pts: 4 Score] |_12_1"
    sheet = f"{who},Last Access,Availability,{title},{','.join(beside)}\n"
    report = grade(BEATS, sheet + "Abe,Ann,aa,101,,Yes,Ready to Post(1.00),mine,HTML,,HTML\n")
    assert (report.site, report.maximum) == ("Blackboard", 4)
    comment = "[tourney: Beats broken: 4 of 4]"
    assert rows_of(tmp_path / "up.csv") == [
        [*who.split(","), title, *beside],
        ["Abe", "Ann", "aa", "101", "4.00", "mine", "HTML", comment, "HTML"],
    ]


def test_a_rubrics_points_are_written_as_they_are_whatever_the_sheets_maximum(grade):
    sheet = "Username,Name,Bots Points Grade <MaxPoints:8>,End-of-Line Indicator\n#aa,Ann Abe,,#\n"
    for rubric, total in ((BEATS + CUP, 10), (BEATS, 4)):
        report = grade(rubric, sheet)
        assert report.grades[0].points == sum(part.points for part in report.grades[0].parts) >= 4
        assert f"The points are out of {total}, and Brightspace has a maximum of 8." in report.notes
        assert any("Can Exceed" in note for note in report.notes) == (total > 8)
    with pytest.raises(TourneyError, match="states its own points"):
        grade(BEATS, sheet, points=8)


def test_moodle_refuses_a_rubric_only_for_a_grade_that_it_would_skip(grade):
    sheet = "Identifier,Full name,Grade,Maximum Grade\nParticipant 7,Ann Abe,,5.00\n"
    out_of_reach = '[[part]]\nrun = "cup"\nat-least = 1\npoints = 3\n'
    assert grade(BEATS + out_of_reach, sheet).grades[0].points == 4
    with pytest.raises(TourneyError, match="up to 7, and Moodle would skip"):
        grade(BEATS + out_of_reach.replace("= 1", "= 0"), sheet)


def test_lateness_of_unknown_length_is_not_guessed(here, grade):
    here.write("tourney.toml", f'deadline = "2026-10-01"\nlate-until = "2026-10-09"\n{SETTINGS}')
    here.write("week.zip", zipped({"abeann_101_1_a.py": bot(1), "roebo_LATE_102_2_a.py": bot(2)}))
    here("submit", "week.zip")
    here.run(out="logs/cup")
    ann, bo, _ = grade(f"late-penalty = 0.1\n{CUP}", folder=here).grades
    assert (ann.points, bo.points, bo.status) == (ann.parts[0].points, None, "penalty unknown")


def test_moodles_status_tells_of_lateness_where_the_contest_cannot(grade):
    grades = grade(BEATS + CUP, WORKSHEET.format("", " - 2 hours late")).grades
    assert [grade.late for grade in grades] == [None, True]


def test_a_final_is_a_bonus_for_those_who_reached_it(course, grade):
    course("run", "--from", "logs/cup", "--top", 2, "--rounds", 1, "--out", "logs/final")
    final = '[[part]]\nrun = "logs/final"\nat-least = 0\npoints = 1\n'
    with pytest.raises(TourneyError, match="part 2: logs/final is a final"):
        grade(CUP + final)
    grades = grade(f"{CUP}{final}optional = true").grades
    assert sorted(one.parts[1].points for one in grades) == [0, 1, 1]


def test_a_game_of_payoffs_can_go_by_the_payoff(here, grade):
    pytest.importorskip("pyspiel")
    here.bot("annabe.py", "return view.legal[-1]")
    here.bot("boroe.py", "return view.legal[0]")
    run = here.run("annabe.py", "boroe.py", "random", "--game", "openspiel:leduc_poker")
    rubric = '[[part]]\nrun = "out"\nscale = "-13=0,13=26"\n'
    with pytest.raises(TourneyError, match='by = "payoff"'):
        grade(rubric, folder=here)
    row = standing(run, "annabe")
    for more, payoff in (
        ("", row["payoff"]),
        ('against = "boroe"', row["head_to_head"]["boroe"]["payoff"]),
    ):
        ann = grade(f'{rubric}by = "payoff"\n{more}', folder=here).grades[0]
        assert (ann.parts[0].payoff, ann.points) == (payoff, round(13 + payoff, 2))


@pytest.mark.parametrize(
    ("rubric", "message"),
    [
        ("", r"under a line \[\[part\]\]"),
        (BEATS.replace("[[part]]", "[part]"), r"under a line \[\[part\]\]"),
        (
            CUP + BEATS.replace("at-least", "atleast"),
            "part 2: Unknown key.*Did you mean 'at-least'",
        ),
        (BEATS.replace("0.7", "70"), "at-least must lie between 0 and 1"),
        (BEATS.replace("0.7", "nan"), "at-least must lie between 0 and 1"),
        (BEATS.replace("0.7", "true"), "value of at-least is wrong"),
        (BEATS.replace("= 4", "= -4"), "points must be"),
        (BEATS.replace("= 4", "= 0"), "No part gives any points"),
        (BEATS.replace("points = 4", ""), "either at-least and points, or a scale"),
        (CUP + "points = 6", "either at-least and points, or a scale"),
        (CUP.replace("0=0,", ""), "scale takes two or more"),
        (CUP + 'by = "payoff"', 'by = "payoff" does not fit'),
        (CUP + "late-penalty = 0.1", "belongs above"),
        ("late-penalty = 10\n" + CUP, "late-penalty must lie between"),
        ("late-penalty = '10%'\n" + CUP, "needs the contest's deadline"),
        (BEATS.replace('"broken"', '"brokn"'), "part 1.*Did you mean 'broken'"),
        (CUP.replace("logs/cup", "logs/cap"), "part 1: There is no logs/cap"),
        (CUP + "name = 1", "not valid TOML"),
    ],
    ids=lambda value: "" if "[[" in value else value,
)
def test_a_mistake_in_the_file_names_its_key(grade, tmp_path, rubric, message):
    with pytest.raises(TourneyError, match=f"r.toml.*{message}"):
        grade(rubric)
    assert not (tmp_path / "up.csv").exists()


def test_sheets_for_people_have_each_benchmark_and_no_formula(course, grade, tmp_path):
    sheet = "Name,ID,Bots,Note\nAnn Abe,=1+1,-2.5,@SUM(A1)\n"
    grade(BEATS, sheet, column="Bots")
    assert rows_of(tmp_path / "up.csv")[1] == ["Ann Abe", "'=1+1", "4.00"]
    for more in ((), ("--roster", tmp_path / "s.csv")):
        rows = csv.DictReader(io.StringIO(course("standings", "base", "--csv", *more).stdout))
        ann = next(row for row in rows if row["bot"] == "annabe")
        for other in ("broken", "greedy"):
            assert float(ann[f"against_{other}"]) == score_against(course.base, "annabe", other)
    assert (ann["ID"], ann["Bots"], ann["Note"]) == ("'=1+1", "-2.5", "'@SUM(A1)")
