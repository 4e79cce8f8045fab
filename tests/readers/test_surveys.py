"""Which column of a survey or a table of reviews is read, and which of its rows."""

import re
import shlex
from itertools import combinations
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
import samples
import xlsxwriter

import ladle
from ladle import Corpus, LadleError

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
TEXTS = samples.texts(30)
OPTIONS = [
    "I borrow novels for reading at home",
    "I use the public computers",
    "I look for a quiet desk",
    "I attend talks in the evening",
    "I meet my friends there",
]


def ticks(separator, options=OPTIONS):
    chosen = [own for n in (2, 3, 4) for own in combinations(options, n)]
    return [separator.join(chosen[row % len(chosen)]) for row in range(30)]


def written(tmp_path, lines, name="a.csv"):
    (tmp_path / name).write_text("\n".join(lines) + "\n", "utf-8")
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "column", "n_documents"),
    [
        ("checkbox-google-forms.csv", "What should we improve?", 60),
        ("reply-recommended.csv", "content", 40),
        ("header-repeated.csv", "contents", 16),
        ("qualtrics-personal.csv", "Q1", 55),
    ],
)
def test_exports(name, column, n_documents):
    summary = Corpus.read(INPUTS / name).summary()
    assert (summary["text_column"], summary["documents"]) == (column, n_documents)


@pytest.mark.parametrize(
    "closed",
    [
        ticks(", "),
        ticks(";"),
        ticks(", ", [f"{option}." for option in OPTIONS]),
        ticks("┋", ["价格比较便宜", "离家比较近", "服务态度好", "商品种类齐全", "朋友推荐的"]),
        [
            f"Dear guest, thank you for staying in room {row}. We hope to see you."
            for row in range(30)
        ],
        [f"亲，感谢您的支持，我们会继续努力，订单{row}欢迎再次光临本店" for row in range(30)],
        [f"Your order {row} has been passed on to the team in charge of it" for row in range(30)],
    ],
)
def test_what_a_form_or_a_business_wrote_is_never_the_text(closed):
    few = [text[:30] if row % 5 == 0 else "" for row, text in enumerate(TEXTS)]
    table = pd.DataFrame({"A": closed, "B": few})
    assert Corpus.read(table).summary()["text_column"] == "B"


def test_a_survey_with_no_open_question_says_so():
    table = pd.DataFrame(
        {
            "Timestamp": [f"2024/03/01 9:{row:02}:00 AM GMT" for row in range(30)],
            "Your name": [f"{a.title()} {b.title()}" for _, a, b, *_ in map(str.split, TEXTS)],
            "Why do you come?": ticks(", "),
            "How often?": ["Once a week", "Every day", "Less than once a month"] * 10,
        }
    )
    with pytest.raises(LadleError, match=r"no open question.*Why do you come") as refusal:
        Corpus.read(table)
    assert "text=" not in str(refusal.value)
    assert len(Corpus.read(table, text="Why do you come?")) == 30


def test_every_flag_that_a_refusal_prints_runs(here):
    file = str(INPUTS / "join-with-commas.csv")
    said = here(["inspect", file], 2).err
    chosen, joined = re.search(r"Choose with (.*), or join them with (.*)\.", said).groups()
    for flags, n in (chosen, 30), (joined, 30), (re.search(r"--separate", said)[0], 60):
        assert f'"documents": {n}' in here(["inspect", file, "--json", *shlex.split(flags)]).out


def test_separate_answers_keep_their_question_and_respondent(here):
    table = pd.DataFrame({"Good?": TEXTS[:15], "Bad?": [*TEXTS[15:29], ""], "age": range(15)})
    table.to_csv("two.csv", index=False)
    corpus = Corpus.read("two.csv", separate=True)
    assert corpus.texts_at([0, 1, 2]) == [TEXTS[0], TEXTS[15], TEXTS[1]]
    assert corpus.metadata[:3].to_dict("list") == {
        "question": ["Good?", "Bad?", "Good?"],
        "respondent": [0, 0, 1],
        "age": [0, 0, 1],
    }
    assert corpus.row_counts == (1, 0, 29)
    assert Corpus.read(["two.csv"] * 2, separate=True).metadata.respondent[0] == "two.csv/0"
    named = Corpus.read(table.assign(id=[f"p{n}" for n in range(15)]), separate=True)
    assert (list(named.ids[:2]), named.metadata.respondent[1]) == (["p0/1", "p0/2"], "p0")
    here("train two.csv --separate -k 3 --sweeps 10 -o out")
    assert "15 values of respondent" in "".join(here("count out/model.ladle --per respondent"))
    here("infer out/model.ladle two.csv -o new.csv")
    assert list(pd.read_csv("new.csv").question[:2]) == ["Good?", "Bad?"]
    assert "--separate" in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "titles",
    [
        ["Patient survey,Spring 2024,Confidential,"],
        ["Patient survey,,2024-05-01,", "All wards,Inpatients,,"],
        ["Patient survey,1 May 2024,By the trust,Draft"],
        ["Patient survey", "Exported on,03/05/2024", ""],
    ],
)
def test_titles_and_subtitles_are_not_the_header(titles, tmp_path):
    rows = [f'{n},North,{20 + n},"{text}"' for n, text in enumerate(TEXTS)]
    header = "Person,Region,Age,What went wrong"
    corpus = Corpus.read(
        written(tmp_path, [*titles, header, *rows[:9], *titles, header, *rows[9:]])
    )
    assert (corpus.excerpts, list(corpus.metadata)) == (TEXTS, ["Person", "Region", "Age"])
    assert "repeat the header" in corpus.summary()["notes"][-1]


def test_a_title_of_three_cells_in_a_workbook():
    corpus = Corpus.read(INPUTS / "title-in-three-cells.xlsx", text="Q2. What should we improve?")
    assert len(corpus) == 120 and list(corpus.metadata)[:3] == ["Respondent", "Region", "Age"]


def test_the_user_can_name_the_headers_row(tmp_path):
    rows = [["Notes", "Read first"], ["Kind", "Words"], *(["open", text] for text in TEXTS)]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows, 2):
            sheet.write_row(number, 0, row)
    table = written(tmp_path, ["", "", *(f'{a},"{b}"' for a, b in rows)])
    for path in table, tmp_path / "a.xlsx":
        corpus = Corpus.read(path, header=4)
        assert (corpus.excerpts, list(corpus.metadata)) == (TEXTS, ["Kind"])
        assert len(Corpus.read(path, header=0)) == 32
        with pytest.raises(LadleError, match="nothing in row 2"):
            Corpus.read(path, header=2)


def test_a_table_in_a_markdown_fence_gains_no_row(tmp_path):
    rows = [f'{n},"{text}"' for n, text in enumerate(TEXTS)]
    assert Corpus.read(written(tmp_path, ["```csv", "n,text", *rows, "```"])).excerpts == TEXTS


def test_previews_in_an_export_of_numbers():
    table = pd.DataFrame({"Status": [1, 2, *[0] * 28], "Q1": TEXTS})
    assert len(Corpus.read(table)) == 30
    assert Corpus.read(table.assign(ResponseId=range(30))).excerpts == TEXTS[2:]


def test_serial_dates_are_dates_only_under_a_heading_that_says_so():
    assert Corpus.read(INPUTS / "serial-dates.csv").metadata.date[0] == "2024-01-01"
    days = 45292 + 20 * np.arange(30)
    columns = {"StartDate": days + 0.5, "提交时间": days, "income": days, "response time": days}
    first = Corpus.read(pd.DataFrame({"text": TEXTS, **columns})).metadata.iloc[0]
    assert list(first) == ["2024-01-01 12:00:00", "2024-01-01", 45292, 45292]
    lda = ladle.LDA(2, max_iter=5).fit(Corpus.from_texts(TEXTS, metadata={"date": days}))
    assert list(map(str, lda.prevalence("date", period="year").date.unique())) == ["2024", "2025"]


def test_a_word_file_with_an_answer_in_each_paragraph(tmp_path):
    document = docx.Document()
    document.add_heading("What went well?")
    for text in TEXTS:
        document.add_paragraph(text.replace(", and", ",\nand"))
        document.add_paragraph()
    document.save(path := tmp_path / "answers.docx")
    for corpus in Corpus.read(path), Corpus.read(path, format="lines"):
        assert corpus.excerpts == TEXTS and set(corpus.metadata.heading) == {"What went well?"}
    assert len(Corpus.read(path, format="document")) == len(Corpus.read(tmp_path)) == 1


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (
            "header-repeated.csv",
            "\ufeffid,location,size,contents",
            "ID,Location,Size,Contents,more",
        ),
        ("qualtrics-personal.csv", "StartDate,Status,", "STARTDATE,STATUS,"),
        ("checkbox-google-forms.csv", ",(?! )", ", "),
    ],
)
def test_exports_that_are_spelled_otherwise(name, old, new, tmp_path):
    source = (INPUTS / name).read_text("utf-8")
    source, n_changed = re.subn(old, new, source)
    assert n_changed
    assert len(Corpus.read(written(tmp_path, [source]))) == len(Corpus.read(INPUTS / name))
