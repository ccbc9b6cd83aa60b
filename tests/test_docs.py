"""The manual's commands and code, run as a reader would. Only `sh` blocks are left out."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def shorter(text):
    return re.sub(r"(--rounds |rounds = )\d{3,}", r"\g<1>4", text)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```console" in page.read_text("utf-8")],
    ids=lambda page: page.name,
)
def test_a_page_works_from_top_to_bottom(here, request, page):
    if 'isolation = "sandbox"' in page.read_text("utf-8"):
        request.getfixturevalue("sandbox")
    env = here.env({"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"})
    for language, text in BLOCK.findall(shorter(page.read_text("utf-8"))):
        if file := re.match(r"# (.+\.(py|toml))\n", text):
            here.write(file[1], text)
            continue
        shell = [["bash", "-c", line[2:]] for line in text.splitlines() if line.startswith("$ ")]
        for command in shell if language == "console" else [[sys.executable, "-c", text]]:
            done = subprocess.run(
                command, cwd=here.path, env=env, capture_output=True, text=True, input=""
            )
            assert done.returncode == 0, (command, done.stdout, done.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_command_reference_is_up_to_date():
    due = runpy.run_path(ROOT / "docs/make.py")["reference"]()
    assert (ROOT / "docs/commands.md").read_text("utf-8") == due


def test_ci_runs_the_readmes_test_command():
    command = (ROOT / ".ci/run").read_text().splitlines()[-1]
    assert command in (ROOT / "README.md").read_text("utf-8")


def test_the_sample_run_verifies(here):
    shutil.copytree(ROOT / "logs/sample", here / "logs/sample")
    assert "is sound" in here("verify", "--rerun").stdout
