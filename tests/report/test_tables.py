"""One table of results reaches every output."""

from pathlib import Path

import docx
import pandas as pd
import pytest

from ladle.evaluate import columns
from ladle.evaluate.tables import Column, Table
from ladle.locales import say

MEANING = "Of what a new measure counts."
TABLE = Table(
    say("Wonders"),
    {columns.TOPIC: [2], Column("wonder", say("Wonder"), say(MEANING), "share"): [0.4321]},
    say("It was decided so."),
)


@pytest.fixture
def with_a_new_table(monkeypatch):
    monkeypatch.setattr("ladle.report.further_tables._accuracy", lambda _: TABLE)


def test_a_new_table_reaches_the_page_the_files_and_the_terminal(with_a_new_table, fitted, here):
    fitted.save("model.ladle")
    for line in "report -o t.html", "export -o t.xlsx", "export -o t.docx":
        here(f"{line} model.ladle")
    paper, book = docx.Document("t.docx"), pd.read_excel("t.xlsx", None, engine="calamine")
    assert book["Wonders"].to_dict("list") == {"topic": [2], "wonder": [0.4321]}
    assert [cell.text for cell in paper.tables[1].columns[1].cells] == ["Wonder", "43.2%"]
    page, printed = Path("t.html").read_text("utf-8"), here("evaluate model.ladle").out
    assert "43.2%" in page and "43.2%" in printed
    in_paper = " ".join(paragraph.text for paragraph in paper.paragraphs)
    for text in page, printed, in_paper, " ".join(book["Methods"]["text"]):
        assert MEANING in text and "It was decided so." in text


def test_cells_are_written_for_their_kind():
    values = {
        columns.SHARE: [0.5, None],
        columns.RELIABILITY: [0.499, 0.7],
        columns.Q_VALUE: [0.000012345, float("nan")],
        columns.WORDS: [["a", "b"], []],
        columns.CLOSEST: pd.array([3, None], "Int64"),
    }
    assert list(Table(say("Topics"), values).rows()) == [
        ["50.0%", "0.49 low", "1.23e-05", "a b", "3"],
        ["", "0.70 high", "", "", ""],
    ]
