"""`grades`: the file that a course site takes."""

import csv
import io
import json
import re
import shutil
from contextlib import chdir

import importers
import openpyxl
import pytest
from downloads import bot
from helpers import Folder, bot_source
from packing import zipped

from tourney.contest.grading.grades import write_grades
from tourney.contest.grading.rubric import Part, parse_scale
from tourney.errors import TourneyError

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Essay (554),Bot contest (555),Current Score\n"
    ",,,,,,Manual Posting,\n    Points Possible,,,,,5.00,20.00,(read only)\n"
    '"Abe, Ann",101,S1,aabe,A,4,,80\n"Roe, Bo",102,S2,broe,A,3,,60\n"Li, Cy",103,S3,cli,B,5,7,100\n'
    '"Ng, Di",104,S4,dng,B,5,,100\n"Student, Test",999,,f00,A,,,\n'
)
MOODLE = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
    "Participant 11,Ann Abe,a@example.edu,Submitted - 2 hours late,,100.00,Yes,-,-,5\n"
    "Participant 12,Bo Roe,b@example.edu,Submitted,,100.00,Yes,-,-,\n"
    "Participant 13,Cy Li,c@example.edu,No submission,,100.00,Yes,-,-,\n"
)
BLACKBOARD = (
    '"Last Name"\t"First Name"\t"Username"\t"Last Access"\t"Total [Total Pts: up to 9 Score] |1"\t'
    '"Week 1 [Total Pts: 10 Score] |1234"\n"Abe"\t"Ann"\t"aabe"\t""\t"3"\t""\n'
    '"Roe"\t"Bo"\t"b_roe"\t""\t""\t""\n"Li"\t"Cy"\t"cli"\t""\t""\t""\n'
).encode("utf-16")
BRIGHTSPACE = (
    "OrgDefinedId,Username,Last Name,First Name,Bot Points Grade <Numeric MaxPoints:10 Weight:5>,"
    "Adjusted Final Grade Numerator,End-of-Line Indicator\n"
    "#S1,#aabe,Abe,Ann,,3,#\n#S2,#broe,Roe,Bo,,,#\n#S3,#cli,Li,Cy,,,#\n"
)


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    """A gauntlet of Ann and Bo, who was late. Cy's entry was refused."""
    here = Folder(tmp_path_factory.mktemp("week"))
    here.write("tourney.toml", 'game = "trash"\nplayers = 2\njobs = 1\n[rule]\nwins = 1')
    here.write("canvas.csv", CANVAS)
    files = {"abeann_101_1_bot.py": bot(1), "roebo_LATE_102_2_bot.py": bot(2)}
    here.write("week.zip", zipped(files | {"licy_103_text.html": ""}))
    here("submit", "week.zip", status=1)
    here.bot("mark.py")
    run = here.run("--against", "mark.py", out="logs/week", rounds=10)
    here.bots = {one["name"]: one["bot"] for one in here.json("contest", "status")["participants"]}
    scores = {row["bot"]: row["score"] for row in run.standings["standings"]}
    here.scores = {name: scores.get(bot) for name, bot in here.bots.items()}
    return here


@pytest.fixture
def grade(week, tmp_path):
    def grade(sheet, out="up.csv", run="logs/week", **flags):
        roster = Folder(tmp_path).write("sheet.csv", sheet)
        with chdir(week.path):
            return write_grades(roster, tmp_path / out, run, **flags)

    return grade


def due(week, maximum, *keys):
    points = [round(maximum * week.scores[bot], 2) for bot in ("abeann", "roebo")]
    return dict(zip(keys, points, strict=False))


def test_canvas_gets_one_assignment_and_the_organiser_is_told_the_rest(week):
    words = ("grades", "logs/week", "--roster", "canvas.csv", "--column", "bot  CONTEST")
    said = week(*words, "--out", "up.csv").stdout
    expected = due(week, 20, "101", "102")
    assert importers.canvas(week / "up.csv") == ("Bot contest (555)", expected)
    for line in (
        "out of 20 points, for 2 of 4 people",
        "Li, Cy: refused. No file was sent",
        "Ng, Di: sent nothing",
        "The sheet has 7.",
        "Luck: a typical grade may be off by",
    ):
        assert line in said
    assert re.search(rf"Roe, Bo +{week.bots['roebo']} .* late +{expected['102']:g}\s", said)
    report = week.json(*words, "--out", "up.csv")
    assert (report["site"], report["missing"]) == ("Canvas", ["Ng, Di"])
    assert [mark["points"] for mark in report["grades"]] == [*expected.values(), None, None]
    assert [mark["bot"] for mark in report["grades"]] == [
        *map(week.bots.get, ("abeann", "roebo", "licy", "ngdi"))
    ]


def test_points_that_are_not_the_sheets_own_are_remarked(grade):
    remark = "The points are out of 25, and Canvas has a maximum of 20."
    assert remark in grade(CANVAS, column="Bot contest", points=25).notes
    assert not any("out of" in note for note in grade(CANVAS, column="Bot contest").notes)


def test_canvas_with_semicolons_and_as_a_workbook(week, grade, tmp_path):
    sheet = "Student;ID;Group;Bot (5)\nPoints Possible;;;7,50\nAnn Abe;101;x;\nBo Roe;102;y;\n"
    grade(sheet)
    assert importers.canvas(tmp_path / "up.csv") == ("Bot (5)", due(week, 7.5, "101", "102"))
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on the term"])
    page = book.create_sheet()
    rows = [["Points Possible", None, 7.5], ["Ann Abe", 101.0], ["Bo Roe", 102]]
    for row in [[], ["Student", "ID", "Bot (5)"], *rows]:
        page.append(row)
    book.save(data)
    grade(data.getvalue())
    assert importers.canvas(tmp_path / "up.csv") == ("Bot (5)", due(week, 7.5, "101", "102"))


def test_moodle_gets_its_worksheet_in_its_own_language(week, grade, tmp_path):
    out = tmp_path / "up.csv"
    report = grade(MOODLE, column="Bot contest")
    assert importers.moodle(out)[1] == due(week, 100, *(f"Participant {n}" for n in (11, 12)))
    assert [mark.late for mark in report.grades] == [False, True, False]  # as the contest knows
    out.unlink()
    needed = ("Идентификатор", "Оценка", "Последнее изменение (оценка)")
    grade(
        f"\ufeff{needed[0]},Полное имя,Статус,Оценка,Максимум,Изменение (ответ),{needed[2]}\n"
        'Участник 1,Ann Abe,Да,"7,00","7,00",-,-\nУчастник 2,Bo Roe,Да,"7,00","7,00",-,-\n'
    )
    assert importers.moodle(out, needed, ",", 7)[1] == due(week, 7, "Участник 1", "Участник 2")
    out.unlink()
    grade("Identifier,Full name,Grade\nParticipant 1,Ann Abe,\n", points=3)
    assert importers.moodle(out)[1] == due(week, 3, "Participant 1")


def test_moodles_whole_gradebook_loses_its_other_marks(grade, tmp_path):
    header = "First name,Last name,Email address,Quiz: A (Real),Assignment: Bot (Real),"
    sheet = header + "Course total (Real)\nAnn,Abe,a@example.edu,4,-,4\n"
    grade(sheet, column="Bot", scale="0=5,1=5")
    assert (tmp_path / "up.csv").read_text().splitlines() == [
        "First name,Last name,Email address,Assignment: Bot (Real)",
        "Ann,Abe,a@example.edu,5.00",
    ]


def test_brightspace_gets_ids_and_an_end_to_each_line(week, grade, tmp_path):
    grade(BRIGHTSPACE)
    expected = due(week, 10, "S1", "S2")
    assert importers.brightspace(tmp_path / "up.csv") == ("Bot Points Grade", expected)


@pytest.mark.parametrize("name", ["up.xls", "up.csv"])
def test_blackboard_gets_the_form_that_the_files_name_asks_for(week, grade, tmp_path, name):
    grade(BLACKBOARD, name)
    heading, points = importers.blackboard(tmp_path / name)
    assert (heading[-5:], points) == ("|1234", due(week, 10, "aabe", "b_roe"))


def test_a_scale_is_straight_lines_and_flat_beyond_its_ends():
    part = Part("Score", scale=parse_scale("0.6=20, 10%=10,0.8=21"))
    scores = (0, 0.1, 0.35, 0.6, 0.7, 0.8, 1)
    assert list(map(part.points_for, scores)) == [10, 10, 15, 20, 20.5, 21, 21]


@pytest.mark.parametrize(
    "text", ["", "0.5=1", "a=1,b=2", "10=1,60=2", "0=1,0=2", "0=2,1=1", "0=-1,1=1", "0=1,1=nan"]
)
def test_a_scale_that_cannot_be_meant_is_refused(grade, text):
    with pytest.raises(TourneyError, match="scale"):
        grade(BRIGHTSPACE, scale=text)


def test_luck_is_the_scores_interval_in_points(week, grade):
    table = json.loads((week / "logs/week/standings.json").read_text())["standings"]
    low, high = next(row["interval"] for row in table if row["bot"] == week.bots["abeann"])
    report = grade("Name\nAnn Abe", column="Bot", points=100)
    score = week.scores["abeann"]
    assert report.luck == pytest.approx(100 * max(high - score, score - low), abs=0.011)


@pytest.mark.parametrize(
    ("sheet", "flags", "message"),
    [
        (CANVAS, {}, "Give --column 'Essay' or 'Bot contest'"),
        (CANVAS, {"column": "Bot kontest"}, "Did you mean 'Bot contest'"),
        (CANVAS, {"column": "Current Score"}, "Unknown assignment"),
        (CANVAS.replace("Essay", "Bot contest"), {"column": "Bot contest"}, r"contest \(554\)"),
        (CANVAS, {"column": "Essay", "scale": "0=0,1=6"}, "give --points 6"),
        (CANVAS, {"column": "Essay", "points": float("nan")}, "above 0"),
        (CANVAS, {"column": "Essay", "out": "up.xlsx"}, "must end in .csv"),
        (CANVAS, {"column": "Essay", "out": "sheet.csv"}, "is the roster"),
        (CANVAS.replace("Essay", "Final Score"), {"column": "Final Score"}, "for a total"),
        ("Name,Username,Bot [Total Pts: 9 Percentage] |1\nAnn Abe,aabe,", {}, "display to Score"),
        (MOODLE, {"points": 101}, "Moodle would skip"),
        ("Student,ID,Bot (5)\nAnn Abe,101", {}, "Give --points"),
        ("Student,ID,Bot (5)\nZed Zu,7", {"points": 1}, "No sender fits any row"),
        ("Name,Bot Points Grade <MaxPoints:1>\nAnn Abe,", {}, "OrgDefinedId or Username"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_what_would_give_wrong_grades_writes_nothing(grade, tmp_path, sheet, flags, message):
    with pytest.raises(TourneyError, match=message):
        grade(sheet, **flags)
    assert [path.name for path in tmp_path.iterdir()] == ["sheet.csv"]


# For each format: its header, a person's row, its word for an excusal and its word for no grade.
SHEETS = {
    "canvas": (
        "Student,ID,Section,{title} ({id})\nPoints Possible,,,20", "{name},10{n},A,{mark}", "EX", ""
    ),
    "moodle worksheet": (
        "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)",
        "Participant {id}{n},{name},{mark},20.00,-", "Excused", "",
    ),
    "moodle gradebook": (
        "Name,Email address,Assignment: {title} (Real)", "{name},{n}@example.edu,{mark}",
        "Befreit", "-",
    ),
    "brightspace": (
        "OrgDefinedId,Name,{title} Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator",
        "#S{n},{name},{mark},#", "Exempt", "",
    ),
    "blackboard": (
        "Name,Username,{title} [Total Pts: 20 Score] |{id}", "{name},user{n},{mark}",
        "Exempt", "Needs Grading",
    ),
    "plain": ("Name,ID,{title}", "{name},10{n},{mark}", "ex", ""),
}  # fmt: skip


def sheet_of(site, marks, title="Bots", id=7):
    header, row, *_ = SHEETS[site]
    people = enumerate(zip(("Ann Abe", "Bo Roe", "Cy Li", "Di Ng"), marks, strict=True), 1)
    rows = [row.format(name=name, n=n, mark=mark, id=id) for n, (name, mark) in people]
    return "\n".join([header.format(title=title, id=id), *rows])


def graded_rows(path):
    rows = list(csv.reader(path.read_text().splitlines()))[1:]
    return [row for row in rows if "Points Possible" not in row[0]]


@pytest.mark.parametrize("site", SHEETS)
def test_an_upload_changes_only_the_marks_of_people_with_a_result(week, here, site):
    *_, excusal, ungraded = SHEETS[site]
    words = (
        "grades",
        week / "logs/week",
        "--roster",
        "sheet.csv",
        "--points",
        20,
        "--out",
        "a.csv",
    )
    here.write("sheet.csv", sheet_of(site, [ungraded, "0.01", "18.00", excusal]))
    assert "Bo Roe: 0.01 becomes" in here(*words).stdout
    ann, bo = graded_rows(here / "a.csv")
    assert f"{20 * week.scores['abeann']:.2f}" in ann
    assert f"{20 * week.scores['roebo']:.2f}" in bo
    here.write("sheet.csv", sheet_of(site, [excusal, "", "18.00", excusal]))
    marks = here.json(*words)["grades"]
    assert graded_rows(here / "a.csv") == [bo]
    assert [(mark["points"] is None, mark["on_sheet"]) for mark in marks] == [
        (True, excusal), (False, ""), (True, "18.00"), (True, excusal),
    ]  # fmt: skip
    assert marks[0]["status"] == ("marked by hand" if excusal == "Befreit" else "excused")


@pytest.mark.parametrize("site", SHEETS)
def test_out_does_not_replace_another_assignments_upload(week, here, site):
    words = ("grades", week / "logs/week", "--points", 20, "--out", "a.csv", "--roster")
    here.write("midterm.csv", sheet_of(site, [""] * 4, "Midterm", 8))
    here.write("sheet.csv", sheet_of(site, [""] * 4))
    here(*words, "midterm.csv")
    before = (here / "a.csv").read_bytes()
    assert "would be lost" in here.refuses(*words, "sheet.csv")
    assert (here / "a.csv").read_bytes() == before


@pytest.mark.parametrize("site", SHEETS)
def test_an_upload_that_was_edited_by_hand_is_not_replaced(week, grade, tmp_path, site):
    sheet, out = sheet_of(site, [""] * 4), tmp_path / "up.csv"
    grade(sheet, points=20)
    edited = out.read_text().replace(f"{20 * week.scores['abeann']:.2f}", "EX")
    for precious in (edited, sheet_of(site, ["", "", "", "18.00"]), "My notes"):
        out.write_text(precious)
        with pytest.raises(TourneyError, match="would be lost"):
            grade(sheet, points=20)
        assert out.read_text() == precious


def test_an_upload_with_empty_cells_or_an_old_maximum_is_replaced(week, grade, tmp_path):
    old = "Student,ID,Section,Bots (7)\nPoints Possible,,,9\nAnn Abe,101,A,1.00\nDi Ng,104,A,\n"
    (tmp_path / "up.csv").write_text(old)
    grade(sheet_of("canvas", [""] * 4))
    assert importers.canvas(tmp_path / "up.csv")[1] == due(week, 20, "101", "102")


def test_no_flag_writes_over_a_sheet_of_marks(week, here):
    run, marks = week / "logs/week", "Name,ID,Midterm\nAnn Abe,101,71\nBo Roe,102,88\n"
    here.write("midterm.csv", marks)
    here.write("names.csv", "Name,ID\nAnn Abe,101\nBo Roe,102\n")
    grades = ("grades", run, "--points", 20, "--roster")
    for words in (
        (*grades, "names.csv", "--column", "Bots", "--out"),
        (*grades, "names.csv", "--column", "Midterm", "--out"),
        (*grades, here / "midterm.csv", "--out"),
        ("standings", run, "--html"),
        ("standings", run, "--csv", "--aliases"),
        ("replay", run, "--html"),
        ("export", run, 1, "--out"),
        ("feedback", run, "--out"),
        ("run", "random", "greedy", "--out"),
    ):
        assert "midterm.csv" in here.refuses(*words, "midterm.csv")
        assert (here / "midterm.csv").read_text() == marks


@pytest.mark.parametrize(
    ("trial", "has_store", "why"),
    [
        (("abeann", "random"), True, "lacks the bot of Roe, Bo"),
        (("abeann", "random"), False, "lacks the bot of Roe, Bo"),
        ((), True, "has more rounds"),
    ],
)
def test_a_trial_is_graded_only_if_it_is_named(week, here, trial, has_store, why):
    for name in ("bots", "logs/week"):
        here.copy(week / name, name)
    shutil.copy(week / "tourney.toml", here.path)
    if not has_store:  # then only their names say whose the bots are
        shutil.rmtree(here / "bots")
        shutil.rmtree(here / "logs")
        here.bot("bots/abeann.py")
        here.bot("bots/roebo.py")
        here.run(out="logs/week")
    trial = [week.bots.get(word, word) if has_store else word for word in trial]
    here.write("sheet.csv", CANVAS)
    words = ("--roster", "sheet.csv", "--column", "Essay", "--out", "up.csv")
    here("grades", *words)
    before = (here / "up.csv").read_bytes()
    here.run(*trial, out="logs/trial", rounds=1)
    for command in (("grades", *words), ("standings", "--csv", "--roster", "sheet.csv")):
        message = here.refuses(*command)
        assert (why in message, "logs/week" in message) == (True, True)
    assert (here / "up.csv").read_bytes() == before
    here("grades", "logs/trial", *words[:-1], "one.csv")
    assert len(graded_rows(here / "one.csv")) == (1 if trial else 2)


@pytest.mark.parametrize("site", SHEETS)
def test_a_game_of_payoffs_needs_a_scale_and_one_is_proposed(poker, site):
    poker.write("sheet.csv", sheet_of(site, [""] * 4))
    out = poker / f"{site}.csv"
    words = ("grades", "out", "--roster", "sheet.csv", "--points", 20, "--out", out)
    proposal = poker.refuses(*words).partition("add: ")[2].split()
    assert not out.exists()
    marks = poker.json(*words, *proposal)["grades"]
    assert [mark["points"] for mark in marks] == [20, 0, None, None]


@pytest.fixture(scope="module")
def poker(tmp_path_factory):
    """Ann raises and Bo folds, so she wins every hand."""
    pytest.importorskip("pyspiel")
    here = Folder(tmp_path_factory.mktemp("poker"))
    here.bot("abeann.py", "return view.legal[-1]")
    here.bot("roebo.py", "return view.legal[0]")
    here.run("abeann.py", "roebo.py", "--game", "openspiel:leduc_poker")
    return here


def test_a_benchmark_that_beats_everybody_does_not_give_the_class_no_points(here):
    for name in ("abeann.py", "roebo.py"):
        here.bot(name, "1 / 0")
    here.run("abeann.py", "roebo.py", "--against", "random", "--game", "trash", "--players", 2)
    here.write("sheet.csv", sheet_of("canvas", [""] * 4))
    words = ("grades", "out", "--roster", "sheet.csv", "--out", "up.csv")
    proposal = here.refuses(*words).partition("add: ")[2].split()
    assert [mark["points"] for mark in here.json(*words, *proposal)["grades"]][:2] == [0, 0]


def test_only_a_whole_run_of_everybody_is_graded(week, grade):
    week.run("--freeze", out="logs/frozen")
    week("run", "--from", "logs/week", "--top", 2, "--rounds", 1, "--out", "logs/final")
    week("run", "--from", "logs/final", "--rounds", 2, "--out", "logs/longer")
    edited = week.copy(week / "logs/week", "logs/edited")
    (edited / "games.jsonl").write_bytes(edited.log.replace(b'"ranks":[1,2]', b'"ranks":[2,1]', 1))
    for run, message in {
        "logs/frozen": "is not finished",
        "logs/final": "Grade its parent, logs/week",
        "logs/longer": "Grade its parent, logs/week",
        "logs/edited": "not the ones that the run wrote",
    }.items():
        with pytest.raises(TourneyError, match=message):
            grade(BRIGHTSPACE, run=run)
    sheet = ("--csv", "--roster", "canvas.csv")
    assert "not the ones that the run wrote" in week.refuses("standings", "logs/edited", *sheet)
    # A final that now lies where a run's parent was says nothing of that run.
    parent = week.copy(week / "logs/week", "logs/parent")
    week("run", "--from", "logs/parent", "--out", "logs/child")
    shutil.rmtree(parent)
    week.copy(week / "logs/final", "logs/parent")
    assert grade(BRIGHTSPACE, run="logs/child").grades == grade(BRIGHTSPACE).grades


def test_a_benchmark_that_everybody_beats_is_said_to_tell_nothing(week, grade):
    week.write("broken.py", bot_source(body="def __init__(self): 1 / 0"))
    week.run("--against", "broken.py", out="logs/easy")
    assert "cannot tell them apart" in grade(BRIGHTSPACE, run="logs/easy").notes[0]
    assert [note[:20] for note in grade(BRIGHTSPACE).notes] == ["Luck plays a large p"]
