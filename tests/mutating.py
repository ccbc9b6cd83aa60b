"""Breaks a copy of the source in one small way at a time, and lists what no test notices.

Usage: python tests/mutating.py [MUTANTS_FOR_EACH_AREA] [AREA...]
"""

import ast
import compileall
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
AREAS = {  # what to break, and the tests that should notice
    "rules": (["games/chance.py", "games/pandas/*.py", "games/grid/*.py"], ["games"]),
    "ratings": (["ratings/*.py"], ["test_standings.py"]),
    "forfeits": (
        ["games/forfeits.py", "arena/referee.py", "hosting/players/hosted.py"],
        ["test_faults.py", "test_protocol.py", "test_entrants.py"],
    ),
    "verifying": (
        ["workflows/verify/*.py", "arena/recheck.py", "runs/seal.py", "runs/merkle.py"],
        ["test_dispute.py", "test_verify.py", "test_season.py"],
    ),
    "intake": (
        ["entrants/intake/*.py", "entrants/senders.py", "workflows/submit.py"],
        ["test_downloads.py", "test_senders.py", "test_submit.py"],
    ),
    "seasons": (
        ["workflows/deriving.py", "workflows/copying.py", "runs/lineage.py"],
        ["test_season.py"],
    ),
}
PATIENCE = 300  # seconds, after which a mutant is taken to have hung the tests
SWAPS = {
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE,
    ast.GtE: ast.Gt, ast.In: ast.NotIn, ast.NotIn: ast.In, ast.Add: ast.Sub, ast.Sub: ast.Add,
    ast.Mult: ast.Div, ast.Div: ast.Mult, ast.And: ast.Or, ast.Or: ast.And,
}  # fmt: skip


def mutate(node):
    """Change the node, and say whether it could be."""
    if isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
        node.ops[0] = SWAPS[type(node.ops[0])]()
    elif type(getattr(node, "op", None)) in SWAPS:
        node.op = SWAPS[type(node.op)]()
    elif isinstance(node, ast.Constant) and type(node.value) is int:
        node.value += 1
    elif isinstance(node, ast.If):
        node.test = ast.Constant(False)
    else:
        return False
    return True


def passes(folder, tests):
    command = [sys.executable, "-B", "-m", "pytest", "-xq", "-p", "no:cacheprovider"]
    try:
        done = subprocess.run(
            command + [ROOT / "tests" / test for test in tests],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": folder},
            capture_output=True,
            timeout=PATIENCE,
        )
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0


def try_area(folder, area, count):
    patterns, tests = AREAS[area]
    if not passes(folder, tests):
        sys.exit(f"The tests of {area} fail with nothing broken, so they would notice anything.")
    paths = [path for pattern in patterns for path in sorted(Path(folder, "tourney").glob(pattern))]
    sites = [
        (path, index)
        for path in paths
        for index, node in enumerate(list(ast.walk(ast.parse(path.read_text()))))
        if mutate(node)
    ]
    caught, count = 0, min(count, len(sites))
    for path, index in random.Random(area).sample(sites, count):
        source = path.read_text()
        tree = ast.parse(source)
        mutate(node := list(ast.walk(tree))[index])
        path.write_text(ast.unparse(tree))
        if passes(folder, tests):
            line, mutant = source.splitlines()[node.lineno - 1].strip(), ast.unparse(node)[:50]
            print(f"{path.relative_to(folder)}:{node.lineno}: {line} => {mutant!r}", flush=True)
        else:
            caught += 1
        path.write_text(source)
    print(f"{area}: {caught} of {count} noticed", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        shutil.copytree(ROOT / "tourney", Path(temporary, "tourney"))
        compileall.compile_dir(temporary, quiet=1)  # each test starts tourney afresh
        for name in sys.argv[2:] or AREAS:
            try_area(temporary, name, int(sys.argv[1]) if len(sys.argv) > 1 else 50)
