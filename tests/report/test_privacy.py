"""A page or a Word file holds nothing that identifies a person, unless the user asks for it."""

import zipfile
from pathlib import Path

import pandas as pd
import pytest
import samples

import ladle

N = 120
PERSON = [n // 4 for n in range(N)]  # each gave four answers, so their columns have few values
SURNAMES = [f"Sur{'aeiou'[n % 5]}{'bdfgkl'[n // 5]}name" for n in PERSON]
PERSONAL = {
    "RecipientLastName": SURNAMES,
    "Q7": [f"person{n}@example.org" for n in PERSON],
    "V6": [f"203.0.113.{n}" for n in PERSON],
    "LocationLatitude": [51.5001 + n / 1000 for n in PERSON],
    "Date of birth": [f"19{40 + n}-07-23" for n in PERSON],
    "联系方式": [f"139000012{n:02}" for n in PERSON],
    "Respondent": [f"Alex {surname.replace('Sur', 'Fam')}" for surname in SURNAMES],
    "If we may call you": [f"ask for Robin{n}" if n < 9 else "" for n in range(N)],
    "remark": [f"private{n}" for n in range(N)],
}
USUAL = {
    "title": [f"heading{n}" for n in range(N)],
    "StartDate": [f"{2019 + n // 60}-03-15" for n in range(N)],
    "product name": ["Kettle Pro", "Toaster Max"] * (N // 2),
}


@pytest.fixture(scope="module")
def survey():
    return pd.DataFrame({"text": samples.texts(N)} | PERSONAL | USUAL)


def fit(corpus, **given):
    return ladle.LDA(3, max_iter=60, random_state=0).fit(corpus, **given)


def held_in(path):
    if Path(path).suffix == ".docx":
        return zipfile.ZipFile(path).read("word/document.xml").decode()
    return Path(path).read_text("utf-8")


def leaks(path):
    text = held_in(path)
    return {
        name for name, cells in PERSONAL.items() if any(str(c) in text for c in cells if c != "")
    }


def test_only_a_title_a_date_and_the_compared_columns_are_shown(survey, tmp_path):
    lda = fit(ladle.Corpus.read(survey, text="text"))
    lda.report(page := tmp_path / "report.html")
    assert not leaks(page) and all(cells[-1] in held_in(page) for cells in USUAL.values())
    assert "metadata that are left out: 9." in held_in(page)
    lda.report(page, show=["REMARK", "Q7"])
    assert leaks(page) == {"remark", "Q7"}
    lda.export(paper := tmp_path / "paper.docx")
    assert (
        not leaks(paper) and "by product name" in held_in(paper) and "by Q7" not in held_in(paper)
    )
    lda.export(paper, show="remark")
    assert leaks(paper) == {"remark"}


@pytest.mark.parametrize("column", ["RecipientLastName", "Q7", "V6", "联系方式", "Respondent"])
@pytest.mark.parametrize("split", [None, 10])
def test_an_id_that_identifies_a_person_stays_out(survey, column, split, tmp_path):
    table = survey[["text", column]].assign(code=[*samples.THEMES, *[""] * (N - 3)])
    lda = fit(ladle.Corpus.read(table, text="text", id=column, split=split), labels="code")
    lda.report(page := tmp_path / "report.html")
    lda.export(paper := tmp_path / "paper.docx")
    assert not leaks(page) and not leaks(paper) and "called by its place" in held_in(paper)
    for show in "id", column:
        lda.report(page, show=show)
        assert leaks(page) == {column}


@pytest.mark.filterwarnings("ignore:In .*The topics are doubtful")
def test_files_that_are_named_after_people_stay_out_of_an_evolution(survey, tmp_path):
    ids = [f"interviews/{name}.txt" for name in survey.Respondent]
    corpus = ladle.Corpus.from_texts(survey.text, ids=ids, metadata=survey[["StartDate"]])
    found = ladle.evolve(corpus, "StartDate", n_topics=3, max_iter=30, random_state=0)
    found.report(page := tmp_path / "evolution.html")
    assert not leaks(page) and "<b>#" in held_in(page)


def test_the_command_line_keeps_what_was_asked_for(survey, here):
    survey.to_csv("survey.csv", index=False)
    here("train survey.csv --text text -k 3 --sweeps 30 -o out")
    assert not leaks("out/report.html")
    here("report out/model.ladle -o out/report.html --force --show remark,V6 --show Q7")
    here("topics out/model.ladle --rename 0=First")
    assert leaks("out/report.html") == {"remark", "V6", "Q7"}
    here("export out/model.ladle -o paper.docx --show remark")
    assert leaks("paper.docx") == {"remark"}
    assert "no column 'mail'" in here("report out/model.ladle -o x.html --show mail", status=2).err
    refused = here("report out/model.ladle -o x.html --show Q7 --no-documents", status=2).err
    assert "can't show their metadata" in refused
