"""Runs the docs' Python and bash examples in order, as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import spacy

from tests.helpers import ROOT, assert_same_records

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page",
    ["README", *(f"docs/{p}" for p in "api writers augment annotate instant levels".split())],
)
def test_examples(page, needs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    text = (ROOT / f"{page}.md").read_text("utf-8")
    blocks = re.findall(r"^```(python|bash)\n(.*?)^```", text, re.S | re.M)
    assert blocks
    names = {}
    for language, code in blocks:
        if "--ray" in code:
            needs(spacy.util.is_package("ray"), "the ray extra")
        if language == "python":
            exec(code, names)
        elif "pytest" not in code:
            command = ["bash", "-ec", code.removeprefix("pip install . && ")]
            subprocess.run(command, check=True, timeout=300, env=os.environ | {"PATH": path})
    if page == "docs/annotate":
        # Ray's Parquet shards, against the page's serial run.
        assert_same_records(names["rows"], [names["first"], names["second"]])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
