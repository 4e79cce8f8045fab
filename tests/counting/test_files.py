"""Coding in a workbook, from the command line, and the files that show the counts."""

import json
import re
from itertools import islice, permutations
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from surveys import SHARES, N, code, fitted, given_for, lists_at, survey

import ladle

NONE = "none of these"


def ticked(table, yes="x", no=None):
    truth = survey()[2].loc[table["id"].astype(int)].set_axis(table.index)
    truth[NONE] = ~truth.any(axis=1)
    return table.assign(**{name: np.where(own, yes, no) for name, own in truth.items()})


def read(path):
    return pd.read_excel(path, None, engine="calamine")


@pytest.fixture
def drawn(tmp_path):
    lda = fitted().add_codes(codebook=list(SHARES))
    lda.sample(60, path=tmp_path / "to-code.xlsx")
    return lda, read(tmp_path / "to-code.xlsx")["To code"]


WAYS = {
    "crosses": ticked,
    "ticks": lambda table: ticked(table, "√"),
    "noughts and ones": lambda table: ticked(table, 1, 0).drop(columns=NONE),
    "words": lambda table: ticked(table, "Yes ", "NO"),
    "sorted, in capitals": lambda table: (
        ticked(table).sort_values("text").rename(columns=str.upper)
    ),
    "with notes": lambda table: ticked(table).assign(Notes="ask again"),
    "with the texts erased": lambda table: ticked(table).assign(text=None),
    "without ids": lambda table: ticked(table).drop(columns="id"),
    "typed": lambda table: table[["id"]].assign(
        code=[";".join(own) + ";" if own else "(none)" for own in lists_at(table["id"])]
    ),
}


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_a_sample_comes_back_however_it_was_filled(drawn, way, ending, tmp_path):
    (lda, table), path = drawn, tmp_path / f"filled.{ending}"
    assert table.columns.tolist() == ["id", "text", *SHARES, NONE] and table.iloc[:, 2:].isna().all(
        axis=None
    )
    (way(table).to_excel if ending == "xlsx" else way(table).to_csv)(path, index=False)
    codes = lda.add_codes(path).codes_
    assert codes[list(SHARES)].equals(survey()[2].loc[sorted(table["id"])].astype(int))
    assert codes["at_random"].all()


FAULTS = {
    "ticks and crosses": (lambda table: ticked(table, "√", "×"), "could mean yes or no"),
    "a word for a tick": (lambda table: ticked(table, "maybe"), "holds 'maybe'"),
    "ids sorted alone": (
        lambda table: ticked(table).assign(id=sorted(table["id"])),
        "sorted alone",
    ),
    "an unknown id": (lambda table: ticked(table).assign(id=table["id"] + N), "of no document"),
    "a row twice": (lambda table: ticked(table).iloc[[0, 1, 0]], "there twice"),
    "an unclear column": (
        lambda table: ticked(table).assign(Cost="dear"),
        "which of these columns.*Cost",
    ),
    "nothing": (lambda table: table, "No row has a code"),
}


@pytest.mark.parametrize(("fault", "message"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_table_is_refused_whole(drawn, fault, message):
    lda, table = drawn
    with pytest.raises(ladle.LadleError, match=message):
        lda.add_codes(fault(table))
    assert lda.codes_.empty


def test_odd_names_and_texts_stay_text_and_come_back(tmp_path):
    names, texts = ["=1+1", "text", "notes", "<b>"], [f"=cmd|{text}" for text in survey()[0][:40]]
    lda = ladle.LDA(2, max_iter=5, random_state=0).fit(texts).add_codes(codebook=names)
    lda.sample(20, path=tmp_path / "s.csv")
    table = pd.read_csv(tmp_path / "s.csv")
    assert not table["text"].str.startswith("=").any() and "=1+1" not in table
    table.assign(**dict.fromkeys(table.columns[2:6], 1)).to_csv(tmp_path / "s.csv", index=False)
    assert lda.add_codes(tmp_path / "s.csv").count()["code"].tolist() == names
    lda.report(tmp_path / "r.html")
    assert '"auto">&lt;b&gt;</td>' in (tmp_path / "r.html").read_text("utf-8")


CODEBOOKS = {
    "a.txt": "# Ours\n1. Waiting: queues, delays\n\nStaff, manner：rude\n- Food\n",
    "a.csv": "Ours\nNo.;Code;Definition\n1;Waiting;queues, delays\n2;Staff, manner;rude\n3;Food;",
    "b.csv": 'Waiting,"queues, delays"\n"Staff, manner",rude\nFood\n',
}


@pytest.mark.parametrize("name", CODEBOOKS)
def test_codebooks_as_people_type_them(name, tmp_path):
    (tmp_path / name).write_text(CODEBOOKS[name], "utf-8")
    found = fitted().add_codes(codebook=tmp_path / name).model_.coding.codebook
    assert found == {"Waiting": "queues, delays", "Staff, manner": "rude", "Food": ""}


def test_named_topics_become_codes():
    lda = fitted().rename({3: "Food", 1: "Waiting"}).add_codes(codebook="topics")
    assert lda.codes_.columns.tolist()[3:] == ["Waiting", "Food"]
    assert set(lda.count()["basis"]) == {"topics"}  # until a text is coded


def test_lists_in_a_file_keep_their_commas_and_their_empty_lists(tmp_path):
    table = pd.DataFrame({"text": survey()[0], "codes": given_for(np.arange(0, N, 6))})
    table.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    lda = ladle.LDA(2, max_iter=5).fit(ladle.Corpus.read(tmp_path / "a.jsonl")).add_codes("codes")
    assert lda.codes_[list(SHARES)].equals(survey()[2][::6].astype(int))


@pytest.fixture
def out(here):
    survey()[1].assign(text=survey()[0]).to_csv("survey.csv", index=False)
    here("train survey.csv -k 5 --sweeps 30 --starts 0 -o out")
    return "out/model.ladle"


def test_the_whole_path_on_the_command_line(here, out):
    Path("book.txt").write_text("\n".join(SHARES))
    here(f"codes {out} --codebook book.txt")
    assert "ladle codes out/model.ladle a.xlsx" in here(f"sample {out} -n 150 -o a.xlsx").err
    ticked(read("a.xlsx")["To code"]).to_excel("a.xlsx", index=False)
    assert "more rows" in here(f"codes {out} a.xlsx").err
    lda = ladle.load(out)
    printed = pd.DataFrame(json.loads(here(f"count {out} --by region --weights weight --json").out))
    pd.testing.assert_frame_equal(printed, lda.count("region", weights="weight"), check_dtype=False)
    assert "Waiting" in here(f"effects {out} --by region --of codes").out
    documents = pd.read_csv("out/documents.csv", keep_default_na=False)
    assert documents["suggested_codes"].tolist() == list(map("; ".join, lda.suggest()["labels"]))
    assert documents["is_coded"].sum() == 150 and "Waiting" in Path("out/report.html").read_text(
        "utf-8"
    )
    here(f"infer {out} survey.csv -o new.xlsx")
    assert read("new.xlsx")["Counts"].set_index("code")[
        "share of texts"
    ].to_dict() == pytest.approx(lda.count(X=survey()[0]).set_index("code")["share"].to_dict())
    here(f"codes {out} -o codes.csv")
    assert fitted().add_codes("codes.csv", at_random=True).codes_.equals(lda.codes_)
    here("train survey.csv -k 3 --sweeps 10 --starts 0 -o out --force")
    assert ladle.load(out).codes_.equals(lda.codes_)
    assert "earlier-codes-1.csv" in here("train texts.csv -k 3 --sweeps 10 -o out --force").err
    assert Path("out/earlier-codes-1.csv").read_bytes() == Path("codes.csv").read_bytes()


def test_a_column_for_each_code_in_a_fit(here):
    ticks = survey()[2][["Waiting", "Food"]].astype("Int64")[::8]
    pd.DataFrame({"text": survey()[0]}).join(ticks).to_csv("a.csv", index=False)
    here("train a.csv --labels Waiting Food --at-random -k 3 --sweeps 20 -o out")
    lda = ladle.load("out/model.ladle")
    assert lda.topics()["name"].tolist()[:2] == lda.count()["code"].tolist() == ["Waiting", "Food"]
    assert lda.count()["sampled"].tolist() == [150, 150]


def test_every_file_leads_with_the_counts_and_no_share_of_words_stands_for_one(tmp_path):
    lda = code(fitted().rename({0: "Waiting"}))
    first, of_words = lda.count().iloc[0], lda.topics()["share"]
    (
        lda.export(tmp_path / "a.xlsx"),
        lda.export(tmp_path / "a.docx"),
        lda.report(tmp_path / "a.html"),
    )
    book, paper = read(tmp_path / "a.xlsx"), docx.Document(tmp_path / "a.docx")
    assert next(iter(book)) == "Counts" and book["Counts"]["share of texts"][0] == first["share"]
    assert book["Topics"]["share"].isna().tolist() == [True] + [False] * 4
    assert "Waiting" not in set(book["Prevalence"]["name"]) and len(book["Coded texts"]) == 200
    by_region = book["Counts by group"].query("by == 'region' and code == 'Waiting'")
    assert (
        by_region["count"].tolist()
        == lda.count("region").query("code == 'Waiting'")["count"].tolist()
    )
    shown = [f"{first['count']:,}", *(f"{first[name]:.1%}" for name in ("share", "low", "high"))]
    assert [cell.text for cell in paper.tables[0].rows[1].cells] == ["Waiting", *shown]
    topics = next(table for table in paper.tables if table.cell(0, 0).text == "Topic")
    assert [topics.cell(row, 2).text for row in (1, 2)] == ["", f"{of_words[1]:.1%}"]
    page = (tmp_path / "a.html").read_text("utf-8")
    assert (
        page.index(f"<b>{shown[1]}</b>") < page.index('id="topics"')
        and 'id="differences"' not in page
    )
    assert re.search("▲ [45]", page) and "200 were a simple random sample" in page
    found = book["Accuracy of the predictor"].set_index("code").loc["Waiting"]
    assert (
        found["recall"].endswith(f"/ {lda.codes_['Waiting'].sum()})") and found["recall"][:2] < "95"
    )
    assert book["Doubtful texts"]["probability"].between(0.35, 0.65).all()
    lda.report(tmp_path / "bare.html", documents=False)
    bare = (tmp_path / "bare.html").read_text("utf-8")
    assert shown[1] in bare and not any(text in bare for text in survey()[0])


def test_a_theme_that_the_codebook_lacks_is_pointed_out(tmp_path):
    access = "lift", "stairs", "ramp", "wheelchair", "door"
    texts = [*survey()[0][:300], *map(" ".join, islice(permutations(access), 60))]
    lda = ladle.LDA(6, max_iter=80, random_state=0).fit(texts)
    rows = lda.sample(120)
    lda.add_codes(
        rows.assign(codes=[lists_at([row])[0] if row < 300 else [] for row in rows.index])
    )
    lda.export(tmp_path / "a.xlsx")
    missed = read(tmp_path / "a.xlsx")["Without a code"].iloc[0]
    assert missed["without a code"] == "60 / 60" and missed["example"] in texts[300:]


def test_a_model_without_codes_gives_the_texts_that_each_topic_leads(tmp_path):
    lda = fitted()
    lda.export(tmp_path / "a.xlsx"), lda.export(tmp_path / "a.docx")
    n_led = lda.count()["count"].tolist()
    assert read(tmp_path / "a.xlsx")["Topics"]["documents led"].tolist() == n_led
    assert [
        int(cell.text) for cell in docx.Document(tmp_path / "a.docx").tables[1].columns[3].cells[1:]
    ] == n_led
