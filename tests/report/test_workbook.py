import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import samples
import xlsxwriter

import ladle
from ladle.errors import LadleWarning
from ladle.storage.excel import write_workbook
from ladle.storage.sheets import Sheet
from ladle.storage.tables import leaders, write_table


def test_the_workbook_holds_the_models_numbers(fitted, tmp_path):
    (file,) = fitted.rename({1: "Space"}).export(tmp_path / "all.xlsx").files
    sheets, topics = pd.read_excel(file, None, dtype={"id": str}), fitted.topics()
    assert list(sheets) == [
        "Topics",
        "Top words",
        "Top documents",
        "Documents",
        "Prevalence",
        "Quotes",
        "Methods",
    ]
    assert list(sheets["Topics"].name) == list(topics.name)
    assert list(sheets["Topics"].share) == pytest.approx(list(topics.share))
    words = sheets["Top words"]
    columns = fitted.vocabulary_.get_indexer(words.word)
    assert list(words.probability) == pytest.approx(fitted.topic_word_[words.topic, columns])
    top = sheets["Top documents"].query("name == 'Space'")
    assert list(top.text) == list(fitted.top_documents(1).text)
    assert list(top["share of this document"]) == pytest.approx(list(fitted.top_documents(1).share))
    documents = sheets["Documents"]
    assert (list(documents.text), documents.id[7]) == (samples.texts(), "007")
    assert list(documents["1 · Space"]) == pytest.approx(fitted.doc_topic_[:, 1], abs=1e-9)
    assert list(documents.theme) == list(fitted.corpus_.metadata.theme)
    by_theme = sheets["Prevalence"].query("by == 'theme'")
    assert list(by_theme.high) == pytest.approx(list(fitted.prevalence("theme").high))
    assert list(by_theme["mean share of a document"]) == pytest.approx(
        list(fitted.prevalence("theme").share)
    )
    assert [name for name, sheet in sheets.items() if "share" in sheet] == ["Topics"]
    assert "collapsed Gibbs" in sheets["Methods"].text[0]
    book = openpyxl.load_workbook(file)
    assert {sheet.freeze_panes for sheet in book} == {"B2"}
    assert book["Topics"]["C2"].number_format == book["Documents"]["H2"].number_format == "0.00%"


def test_a_model_without_documents_exports_none(here):
    here("train texts.csv -k 3 --sweeps 20 --no-documents -o out")
    here("export out/model.ladle --to xlsx -o tables")
    assert list(pd.read_excel("tables/topics.xlsx", None)) == ["Topics", "Top words", "Methods"]
    for line in "--to csv -o a.xlsx", "--to xlsx -o a.csv":
        assert "can't be called" in here(f"export out/model.ladle {line}", 2).err


def test_text_stays_text(tmp_path):
    texts = ["=1+1", "{=A1}", "https://example.org", "007", "<r><t>a</r>", "_x000D_", " a\x01b\n"]
    others = [
        2**60,
        float("inf"),
        True,
        datetime.date(2020, 1, 2),
        datetime.date(1790, 1, 8),
        None,
        3,
    ]
    write_workbook(tmp_path / "a.xlsx", [Sheet("A", [{"=text": texts, "other": others}])])
    table = pd.read_excel(tmp_path / "a.xlsx", engine="calamine", dtype=object, na_filter=False)
    assert list(table["=text"]) == texts
    day = datetime.datetime(2020, 1, 2)
    assert list(table.other) == [str(2**60), "inf", True, day, "1790-01-08", "", 3]
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx")["A"]["A"]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_excels_limits_lose_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("ladle.storage.excel.MOST_ROWS", 4)
    monkeypatch.setattr("ladle.storage.excel.MOST_COLUMNS", 4)
    long = "a😀" * 25_000
    parts = [{"n": np.arange(2), "text": ["x", long]}, {"n": np.arange(2, 5), "text": list("abc")}]
    with pytest.warns(LadleWarning) as warned:
        write_workbook(tmp_path / "a.xlsx", [Sheet("A", parts)])
    assert ["2 sheets" in str(w.message) or "32,767" in str(w.message) for w in warned] == [
        True
    ] * 2
    sheets = pd.read_excel(tmp_path / "a.xlsx", None)
    assert [*sheets["A"].n, *sheets["A (2)"].n] == list(range(5))
    first, rests = sheets["A"].text[1], sheets["Long texts"]
    assert first.partition(" [")[0] + "".join(rests.text) == long and set(rests.cell) == {"B3"}
    assert max(len(text.encode("utf-16-le")) // 2 for text in [first, *rests.text]) <= 32_767
    with pytest.raises(ladle.LadleError, match="5 columns"):
        write_workbook(tmp_path / "b.xlsx", [Sheet("B", [{name: [1] for name in "abcde"}])])
    assert not (tmp_path / "b.xlsx").exists()


READERS = {
    "csv": pd.read_csv,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "XLSX": pd.read_excel,
    "parquet": pd.read_parquet,
}


@pytest.mark.parametrize(("suffix", "read"), READERS.items(), ids=READERS)
def test_every_output_follows_its_extension(here, fitted, suffix, read):
    fitted.rename({0: "First"}).save("model.ladle")
    here(f"infer model.ladle texts.csv -o mixes.{suffix}")
    fitted.export_mixes(ladle.Corpus.read("texts.csv"), f"same.{suffix}")
    mixes, expected = read(f"mixes.{suffix}"), fitted.transform(samples.texts())
    pd.testing.assert_frame_equal(mixes, read(f"same.{suffix}"))
    assert list(mixes["0 · First" if suffix == "XLSX" else "topic_0"]) == pytest.approx(
        expected[:, 0], abs=1e-9
    )
    assert list(mixes.top_name) == list(fitted.topics().name[expected.argmax(axis=1)])
    assert list(mixes["text" if suffix == "XLSX" else "excerpt"])[:9] == samples.texts()[:9]
    for command, column in ("effects", "estimate"), ("prevalence", "share"):
        here(f"{command} model.ladle --by theme -o {command}.{suffix}")
        wanted = getattr(fitted, command)("theme")[column]
        assert list(read(f"{command}.{suffix}")[column]) == pytest.approx(list(wanted))
    here(f"choose texts.csv -k 2,3 --seeds 1 --sweeps 10 -o choice.{suffix}")
    assert list(read(f"choice.{suffix}").n_topics) == [2, 3]


def test_a_name_that_would_lie_is_refused(here, fitted):
    fitted.save("model.ladle")
    assert "not as .xls" in here("infer model.ladle texts.csv -o mixes.xls", 2).err
    assert "ladle export" in here("report model.ladle -o report.xlsx", 2).err


def test_parquet_takes_a_column_whose_type_changes(tmp_path):
    parts = [{"a": np.array([1]), "b": [None], "c": [1]}, {"a": ["x"], "b": [2], "c": [0.5]}]
    write_table(tmp_path / "a.parquet", Sheet("A", parts))
    table = pd.read_parquet(tmp_path / "a.parquet")
    assert (list(table.a), table.b[1], list(table.c)) == (["1", "x"], 2, [1, 0.5])


def test_a_document_is_unclear_when_no_topic_leads():
    mixes = np.array([[0.5, 0.41, 0.09], [0.39, 0.5, 0.11], [0.9, 0.05, 0.05]])
    found = leaders(mixes, np.array([9, 9, 0]) == 0, "abc")
    assert (list(found["unclear"]), found["top_name"]) == ([True, False, True], ["a", "b", None])


@pytest.mark.parametrize("flag", ["", "--no-documents"])
def test_renaming_updates_the_table_of_documents(here, flag):
    here(f"train texts.csv -k 3 --sweeps 20 -o out {flag}")
    before = pd.read_csv("out/documents.csv", dtype=str)
    assert list(before.columns[-6:-1]) == ["date", "theme", "top_name", "top_share", "unclear"]
    for name in "First", '=New,"one"':
        here(["topics", "out/model.ladle", "--rename", f"1={name}"])
    before.loc[before.top_topic == "1", "top_name"] = f"'{name}"
    pd.testing.assert_frame_equal(pd.read_csv(Path("out/documents.csv"), dtype=str), before)


def test_the_topics_of_new_texts_have_their_shares_and_not_the_models(fitted, tmp_path):
    texts = [*samples.texts(24, seed=1)[::3], samples.texts(2, seed=1)[1], ""]
    fitted.export_mixes(texts, tmp_path / "mixes.xlsx")
    topics, mixes = pd.read_excel(tmp_path / "mixes.xlsx", "Topics"), fitted.transform(texts[:9])
    assert list(topics["mean share of a document"]) == pytest.approx(mixes.mean(axis=0))
    assert sorted(topics["documents led"]) == [0, 1, 8] and set(topics["documents"]) == {9}
    assert "share" not in topics


def test_rows_come_out_as_xlsxwriter_writes_them(tmp_path, monkeypatch):
    monkeypatch.setattr("ladle.storage.excel._ROWS_AT_ONCE", 2)
    times = [datetime.datetime(1999, 12, 31, 23, 59, 58), datetime.datetime(2024, 2, 29, 0, 0, 1)]
    part = {f"n{n}": np.random.default_rng(n).normal(size=5) * 10.0 ** (n - 15) for n in range(29)}
    part["text"] = ["a & b", "]]>", "_x0041_x0042_", "\ufffe\r\n", "中文"]
    part["other"] = [*times, False, -(10**14), None]
    write_workbook(tmp_path / "ours.xlsx", [Sheet("A", [part])])
    options = {"default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(tmp_path / "theirs.xlsx", options) as book:
        page = book.add_worksheet()
        for column, (name, values) in enumerate(part.items()):
            page.write_column(0, column, [name, *values])
    ours, theirs = (
        pd.read_excel(tmp_path / f"{name}.xlsx", engine="calamine") for name in ("ours", "theirs")
    )
    assert list(ours.pop("text")) == part["text"]
    pd.testing.assert_frame_equal(ours, theirs.drop(columns="text"), check_exact=True)
    assert openpyxl.load_workbook(tmp_path / "ours.xlsx", read_only=True)["A"].max_row == 6
    assert openpyxl.load_workbook(tmp_path / "ours.xlsx")["A"].auto_filter.ref == "A1:AE6"
