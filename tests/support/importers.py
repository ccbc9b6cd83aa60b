"""What each course site's importer demands of a file, as its source or its help pages say.

Each function checks a file, and returns the assignment's heading with each person's points.
"""

import csv
import io
import re


def rows_of(text, delimiter=","):
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    assert len(set(map(len, rows))) == 1, "every row is as wide as the header"
    return rows


def points_in(cell, mark="."):
    assert re.fullmatch(rf"\d+({re.escape(mark)}\d+)?", cell), "an empty cell erases a mark"
    return float(cell.replace(mark, "."))


def canvas(path):
    text = path.read_bytes().decode()
    delimiter = ";" if text.startswith("Student;") else ","
    header, *rows = rows_of(text, delimiter)
    assert header[:2] == ["Student", "ID"]
    optional = ["SIS User ID", "SIS Login ID", "Integration ID", "Root Account"]
    section = header.index("Section")
    assert header[2:section] == [label for label in optional if label in header]
    (heading,) = header[section + 1 :]  # every later heading is an assignment
    assert re.fullmatch(r".+ \(\d+\)", heading), "with no id, it would be a new one"
    people = [row for row in rows if row[0].strip() != "Points Possible"]
    assert all(row[1].isdigit() for row in people)
    return heading, {row[1]: points_in(row[-1], "," if delimiter == ";" else ".") for row in people}


def moodle(path, needed=("Identifier", "Grade", "Last modified (grade)"), mark=".", maximum=100):
    header, *rows = rows_of(path.read_bytes().decode())
    assert [header.count(heading) for heading in needed] == [1, 1, 1]
    assert not any("comments" in heading for heading in header), "it would undo newer comments"
    who, grade = header.index(needed[0]), header.index(needed[1])
    assert all(re.fullmatch(r"\D+\d+", row[who]) for row in rows)
    points = {row[who]: points_in(row[grade], mark) for row in rows}
    assert all((value or 0) <= maximum for value in points.values()), "or the row is skipped"
    return needed[1], points


def brightspace(path):
    header, *rows = rows_of(path.read_bytes().decode())
    *who, heading, end = header
    assert who in (["OrgDefinedId"], ["Username"], ["OrgDefinedId", "Username"])
    assert heading.endswith(" Points Grade")
    assert (end, {row[-1] for row in rows}) == ("End-of-Line Indicator", {"#"})
    return heading, {row[0].removeprefix("#"): points_in(row[-2]) for row in rows}


def blackboard(path):
    is_tabbed = {".xls": True, ".csv": False}[path.suffix]
    text = path.read_bytes().decode("utf-16" if is_tabbed else "utf-8")
    assert all(line[0] == line[-1] == '"' for line in text.splitlines())
    header, *rows = rows_of(text, "\t" if is_tabbed else ",")
    *who, heading = header
    assert set(who) <= {"Last Name", "First Name", "Username", "Student ID"}
    assert re.search(r"\|\d+$", heading), "with no id, it would be a new column of text"
    return heading, {row[header.index("Username")]: points_in(row[-1]) for row in rows}
