"""The chores. The checks are in tox.ini."""

import nox

nox.options.sessions = []


@nox.session
def speed(session: nox.Session) -> None:
    """Measure tourney and its peers, for docs/performance.md."""
    session.install(".[cluster]", "open-spiel", "rlcard", "setuptools")
    session.run("python", "benchmarks/speed.py", *session.posargs)


@nox.session
def honesty(session: nox.Session) -> None:
    """Simulate how often the table is wrong, for docs/ratings.md."""
    session.install(".", "numpy")
    session.run("python", "benchmarks/honesty.py", *session.posargs)


@nox.session
def docs(session: nox.Session) -> None:
    """Make the pictures and the command reference again."""
    session.install(".")
    session.run("python", "docs/make.py")


@nox.session
def fuzz(session: nox.Session) -> None:
    """Fuzz the log reader and the protocol's parser at length."""
    session.install(".")
    session.run("python", "tests/fuzzing.py", *session.posargs or ["50000"])


@nox.session
def mutate(session: nox.Session) -> None:
    """Break rules, forfeits, verification and ratings on purpose, and list what no test notices."""
    session.install(".", "pytest")
    session.run("python", "tests/mutating.py", *session.posargs)
