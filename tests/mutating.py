"""Breaks a copy of the package in one small way at a time, and lists what no test notices.

Usage: python tests/mutating.py [MUTANTS_FOR_EACH_AREA] [AREA...]

Most tests start tourney as a process, and an area's tests take minutes. So a mutant meets only the
tests that reach its line. mutmut cannot see which those are in another process, and Cosmic Ray
runs every test for every mutant.
"""

import ast
import compileall
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from coverage import CoverageData

import tourney

ROOT = Path(__file__).resolve().parent.parent
AREAS = {  # what to break, and the tests that should notice
    "rules": (["games/chance.py", "games/pandas/*.py", "games/grid/*.py"], ["games"]),
    "ratings": (["ratings/*.py"], ["test_standings.py"]),
    "forfeits": (
        ["games/forfeits.py", "arena/referee.py", "hosting/players/hosted.py"],
        ["test_faults.py", "test_protocol.py", "test_entrants.py"],
    ),
    "verifying": (
        [
            "workflows/verify/*.py",
            "workflows/trust.py",
            "arena/recheck.py",
            "runs/seal.py",
            "runs/merkle.py",
        ],
        ["test_dispute.py", "test_rerun.py", "test_verify.py", "test_season.py"],
    ),
    "intake": (
        ["course/*.py", "course/sites/*.py", "workflows/organiser/submit.py"],
        ["test_downloads.py", "test_senders.py", "test_submit.py", "test_uploads.py"],
    ),
    "seasons": (
        ["workflows/tournament/season.py", "workflows/tournament/reuse.py", "runs/lineage.py"],
        ["test_season.py"],
    ),
    "ladder": (["ratings/ladder.py", "runs/ladder.py"], ["test_ladder.py"]),
    "privacy": (["server/views.py", "server/links.py"], ["test_serve.py"]),
    "aliases": (["ui/aliases.py", "ui/name_search.py"], ["test_privacy.py", "test_feedback.py"]),
    "verdicts": (
        ["ratings/verdicts.py", "ratings/intervals.py", "ratings/repeats.py", "games/scoring.py"],
        ["test_standings.py", "test_game_kinds.py", "test_releases.py"],
    ),
    "grades": (
        ["workflows/organiser/points.py", "course/sites/gradebook.py", "course/matching.py"],
        ["test_points.py", "test_grades.py"],
    ),
    "builds": (
        [f"hosting/builds/{name}.py" for name in ("building", "cache", "failures", "toolchains")],
        ["test_building.py", "test_source_entries.py"],
    ),
}
PATIENCE = 300  # seconds, after which a mutant is taken to have hung the tests
SWAPS = {
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE,
    ast.GtE: ast.Gt, ast.In: ast.NotIn, ast.NotIn: ast.In, ast.Add: ast.Sub, ast.Sub: ast.Add,
    ast.Mult: ast.Div, ast.Div: ast.Mult, ast.And: ast.Or, ast.Or: ast.And,
}  # fmt: skip

COVERAGE = """
[run]
source = {folder}/tourney
data_file = {folder}/coverage/data
parallel = true
context = ${{PYTEST_CURRENT_TEST}}
"""


def mutate(node):
    """Change the node, and return the line that a test must reach to notice. 0 for no change."""
    if isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
        node.ops[0] = SWAPS[type(node.ops[0])]()
    elif type(getattr(node, "op", None)) in SWAPS:
        node.op = SWAPS[type(node.op)]()
    elif isinstance(node, ast.Constant) and type(node.value) is int:
        node.value += 1
    elif isinstance(node, ast.If):
        node.test = ast.Constant(False)
        return node.body[0].lineno
    else:
        return 0
    return node.lineno


def nodes_in(tree):
    """Those inside functions. Every test reaches the others, which are mostly limits."""
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    bodies = (statement for function in functions for statement in function.body)
    return list(dict.fromkeys(node for statement in bodies for node in ast.walk(statement)))


def first_failure(folder, words, patience=PATIENCE, **variables):
    """The test that fails, or None."""
    command = [sys.executable, "-BP", "-m", "pytest", "-xq", "-p", "no:cacheprovider", *words]
    env = os.environ | {"PYTHONPATH": folder, "PYTHONDONTWRITEBYTECODE": "1"} | variables
    try:
        done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, timeout=patience)
    except subprocess.TimeoutExpired:
        return "hung"
    if done.returncode > 1:
        sys.exit(f"The tests could not be run:\n{done.stdout.decode()}{done.stderr.decode()}")
    failed = re.search(r"^(?:FAILED|ERROR) (.*?)(?: - |$)", done.stdout.decode(), re.MULTILINE)
    return failed[1] if done.returncode else None


def tests_by_line(folder, files):
    """For each file and line, the tests that reach it, in their own process or in another."""
    settings = Path(folder, "coveragerc")
    settings.write_text(COVERAGE.format(folder=folder))
    words = [f"tests/{file}" for file in files]
    words += ["--cov", f"--cov-config={settings}", "--cov-context=test", "--cov-report="]
    if failed := first_failure(folder, words, None, COVERAGE_PROCESS_START=str(settings)):
        sys.exit(f"{failed} fails with nothing broken, so it would notice anything.")
    reaching = defaultdict(set)
    for path in Path(folder, "coverage").iterdir():
        (data := CoverageData(path)).read()
        for file in data.measured_files():
            for line, contexts in data.contexts_by_lineno(file).items():
                for context in filter(None, contexts):
                    test, stage = re.fullmatch(r"(.*)(?:\|| \()(\w+)\)?", context).groups()
                    # A fixture serves the other tests of its file too.
                    whole_file = test.partition("::")[0]
                    reaching[file, line].add(whole_file if stage == "setup" else test)
    shutil.rmtree(Path(folder, "coverage"))
    return reaching


def mutants_of(folder, patterns):
    """Each as its file, its place among the file's nodes, and the line to reach."""
    paths = [path for pattern in patterns for path in sorted(Path(folder, "tourney").glob(pattern))]
    return [
        (path, index, line)
        for path in paths
        for index, node in enumerate(nodes_in(ast.parse(path.read_text())))
        if (line := mutate(node))
    ]


def try_mutant(folder, path, index, tests):
    """The test that notices it, if any, and the change in words."""
    source = path.read_text()
    tree = ast.parse(source)
    mutate(node := nodes_in(tree)[index])
    path.write_text(ast.unparse(tree))
    failed = first_failure(folder, ["--keep-duplicates", *tests]) if tests else None
    path.write_text(source)
    line, mutant = source.splitlines()[node.lineno - 1].strip(), ast.unparse(node)[:60]
    return failed, f"{path.relative_to(folder)}:{node.lineno}: {line} => {mutant!r}"


def try_area(folder, area, count):
    patterns, files = AREAS[area]
    reaching, mutants = tests_by_line(folder, files), mutants_of(folder, patterns)
    noticed, count = Counter(), min(count, len(mutants))
    for path, index, line in random.Random(area).sample(mutants, count):
        tests = sorted(reaching[str(path), line], key=lambda test: (-noticed[test], test))
        failed, change = try_mutant(folder, path, index, tests)
        if failed:
            noticed[failed] += 1
        else:
            print(change, flush=True)
    print(f"{area}: {noticed.total()} of {count} noticed", flush=True)


def copy_package(folder):
    shutil.copytree(Path(tourney.__file__).parent, Path(folder, "tourney"))
    compileall.compile_dir(folder, quiet=1)  # each test starts tourney afresh


if __name__ == "__main__":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # a killed worker leaves no coverage
    with tempfile.TemporaryDirectory() as temporary:
        copy_package(temporary)
        for name in sys.argv[2:] or AREAS:
            try_area(temporary, name, int(sys.argv[1]) if len(sys.argv) > 1 else 50)
