"""Runs each page's Python and console examples in order, on made-up reviews."""

import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import samples

import ladle

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.filterwarnings("ignore:In .*The topics are doubtful", "ignore:Most words are unknown")
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[] if page.name == "README.md" else pytest.mark.slow, id=page.name)
        for page in PAGES
    ],
)
def test_examples_run_and_links_lead_somewhere(page, here):
    pd.read_csv(samples.write_table("reviews.csv")).head(20).to_excel(
        "new-reviews.xlsx", index=False
    )
    chinese = {"内容": samples.chinese_texts(), "地区": ["华北", "华南", "西南"] * 20}
    pd.DataFrame(chinese | {"年份": [2020, 2021, 2022, 2023] * 15}).to_excel(
        "评论.xlsx", index=False
    )
    speeches = {"year": range(1930, 2020), "text": samples.texts()}
    speeches["president"] = [f"P{row // 6}" for row in range(90)]
    speeches["party"] = [f"party {row // 6 % 2}" for row in range(90)]
    pd.DataFrame(speeches).to_csv("speeches.csv", index=False)
    papers = {"year": np.repeat(range(2015, 2021), 20), "text": samples.texts(120)}
    pd.DataFrame(papers).to_csv("papers.csv", index=False)
    survey = {"id": [f"{row:03}" for row in range(90)], "weight": range(1, 91), "sex": [*"fm"] * 45}
    pd.DataFrame(survey).to_csv("survey.csv", index=False)
    Path("词典.txt").write_text("证券 100 n\n联赛\n", "utf-8")
    text, names = page.read_text("utf-8"), {}
    for language, code in re.findall(
        r"^```(python|console)\n(.*?)^```", text, re.MULTILINE | re.DOTALL
    ):
        if language == "python":
            exec(code, names)
        for line in re.findall(r"^\$ ladle (.*)", code, re.MULTILINE):
            here(shlex.split(line))
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize(
    "path",
    sorted((ROOT / "tests" / "data").glob("version-*/*.ladle")),
    ids=lambda path: f"{path.parent.name} {path.stem}",
)
@pytest.mark.filterwarnings("ignore:This model's run was stopped")
def test_the_numpy_recipe_gives_the_models_topics(path):
    assert_the_recipe_reads(path)


@pytest.mark.parametrize("weight", [0.001, 0.37])
def test_the_numpy_recipe_with_keywords_of_any_weight(weight, tmp_path):
    keywords = {"Space": ["comet", "oven"], "Food": ["oven"]}
    lda = ladle.LDA(3, keywords=keywords, keyword_weight=weight, max_iter=60, random_state=0)
    lda.fit(samples.texts()).save(tmp_path / "model.ladle")
    assert_the_recipe_reads(tmp_path / "model.ladle")


def assert_the_recipe_reads(path):
    text, names = (ROOT / "docs" / "model-file.md").read_text("utf-8"), {}
    (code,) = re.findall(r"^```python\n(import json.*?)^```", text, re.MULTILINE | re.DOTALL)
    exec(code.replace('"out/model.ladle"', repr(str(path))), names)
    np.testing.assert_allclose(names["topic_word"], ladle.load(path).topic_word_)


def test_the_reference_is_current():
    made = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["page"]()
    written = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert written == made, "Run: python docs/make_reference.py"
