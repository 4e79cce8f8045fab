"""Runs each page's Python and console examples in order, on made-up reviews."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
import samples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.read_csv(samples.write_table("reviews.csv")).head(20).to_excel(
        "new-reviews.xlsx", index=False
    )
    text, names = page.read_text("utf-8"), {}
    for language, code in re.findall(
        r"^```(python|console)\n(.*?)^```", text, re.MULTILINE | re.DOTALL
    ):
        if language == "python":
            exec(code, names)
        for line in re.findall(r"^\$ ladle (.*)", code, re.MULTILINE):
            samples.run(*shlex.split(line))
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target
