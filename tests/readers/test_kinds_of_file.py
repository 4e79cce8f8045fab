"""A file is read as what it is, or refused with what it seems to be."""

import mailbox
import shutil
import textwrap
from email.message import EmailMessage
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import samples

import ladle
from ladle.readers.formats.papers import without_notice

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
PROSE = " ".join(samples.texts(12))


def read(tmp_path, name, content, **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return ladle.Corpus.read(path, **options)


@pytest.mark.parametrize(
    ("name", "n_documents", "present", "absent"),
    [
        ("wos-tabs-after-tags.txt", 3, "orchards", "clarivate"),
        ("tweets.js", 3, "tomatoes", "full_text"),
        ("tei", 3, "miller", "licence"),
        ("tei/mill.xml", 1, "miller", "licence"),
        ("mail-eml", 2, "tomatoes boiler", "mime marlo"),
        ("wrapped-book.txt", 1, "miller", ""),
        ("gutenberg", 2, "miller", "trademark title"),
        ("gutenberg/mill.txt", 1, "miller", "trademark title"),
        ("zoom.vtt", 1, "rent", "marlo tavi"),
        ("lexis-spans.html", 2, "bridge cyclists", "section length english"),
        ("lexis-fr.txt", 2, "pont", "rubrique longueur langue copyright"),
        ("factiva-de.html", 4, "radfahrer", "suche quelle"),
        ("factiva-es.txt", 2, "corps", "palabras"),
        ("ovid.ris", 3, "depression", "press"),
        ("scopus-comma-key.bib", 3, "frost hives", "scopus"),
        ("accents.bib", 1, "françois škoda naïve", "fran cois"),
        ("openalex-api.json", 3, "salt systolic", ""),
        ("raw-cp1251.rtf", 1, "привет", ""),
        ("gbk117.dta", 3, "餐厅", ""),
        ("zh-markup.csv", 5, "相机 摄影", "doge 金箍 脱单 全文 超话 call 哭哭"),
        ("mojibake.csv", 3, "café", "cafã itâ tmt"),
        ("contractions.csv", 4, "bike", "youre thats theyre cant"),
        ("japanese-headlines.txt", 3, "検討 選挙 労働", ""),
    ],
)
def test_it_is_read_as_what_it_is(name, n_documents, present, absent):
    corpus = ladle.Corpus.read(INPUTS / name)
    assert len(corpus) == n_documents
    assert set(present.split()) <= set(corpus.vocabulary)
    assert set(corpus.vocabulary).isdisjoint(absent.split())
    assert not [note for note in corpus.summary()["notes"] if "cut off" in note or "date" in note]


@pytest.mark.parametrize(
    ("name", "column", "values"),
    [
        ("lexis-spans.html", "date", ["2016-02-04", "2016-06-09"]),
        ("lexis-fr.txt", "date", ["2016-02-04", "2016-06-09"]),
        ("factiva-de.html", "date", ["2019-04-18", "2019-05-09", "2019-10-21", "2019-12-03"]),
        ("factiva-es.txt", "date", ["2021-05-03"] * 2),
        ("mail-eml", "date", ["2021-03-01 10:00:00", "2021-03-02 10:00:00"]),
        ("openalex.csv", "year", [2021, 2022, 2023]),
        ("repeated-label.dta", "sex", ["male", "female", "male"]),
        ("repeated-label.dta", "party", ["Dem", "Other", "Other"]),
    ],
)
def test_its_metadata(name, column, values):
    assert list(ladle.Corpus.read(INPUTS / name).metadata[column]) == values


def records(pattern):
    return "".join(pattern.format(n=n, text=text) for n, text in enumerate(samples.texts(4)))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ((INPUTS / "pubmed-abstract.txt").read_text("utf-8"), "format PubMed"),
        (records("Title: Piece {n}\nYear: 2020\nSummary: {text}\n\n"), r"\(Title, Year, Summary\)"),
        (records("【题名】文章\n【年】2020\n【摘要】{text}\n"), "records with a field"),
        (records("XA  one\nXB  2020\nXC  {text}\n"), "records with a field"),
        (records("<DOC>\n<NO>{n}</NO>\n<TEXT>\n{text}\n</TEXT>\n</DOC>\n"), "markup"),
        ("var data = [\n" + records('{{\n "n": {n},\n "body": "{text}"\n}},\n') + "];", "JSON"),
        (records("XA\tone\nXB\t2020\nXC\t{text}\n"), "records with a field"),
        (records("Title: A longer piece of work\nAbstract: {text}\n\n"), "records with a field"),
        (records("{n} {{'id': {n}, 'body': '{text}'}}\n"), "JSON"),
        (f"\\documentclass{{article}}\n\\begin{{document}}\n{PROSE}\n\\end{{document}}", "LaTeX"),
        (records("12/03/2021, 10:0{n} - Ana: {text}\n"), "chat log"),
    ],
)
def test_lines_that_are_no_documents_are_refused(content, said, tmp_path):
    with pytest.raises(ladle.LadleError, match=f"{said}.*format='lines'"):
        read(tmp_path, "export.txt", content)
    assert len(ladle.Corpus.read(tmp_path / "export.txt", format="lines")) >= 4


@pytest.mark.parametrize(
    "lines",
    [
        samples.texts(20),
        [text[4:60].lower() for text in samples.texts(20)],
        [f"<p>{text}</p>" for text in samples.texts(20)],
        [f"{list(samples.THEMES)[n % 3]}: {text}" for n, text in enumerate(samples.texts(20))],
        [f"From: a{n}@example.org Subject: {text}" for n, text in enumerate(samples.texts(20))],
        [f"真的吗？{text[:25]}" for text in samples.chinese_texts(20)],
    ],
    ids=["plain", "like length", "with tags", "with labels", "flat mail", "headlines"],
)
def test_lines_that_are_documents_raise_no_alarm(lines, tmp_path):
    assert len(read(tmp_path, "texts.txt", "\n".join(lines))) == 20


def test_wrapped_prose_is_one_text(tmp_path):
    chinese = "".join(samples.chinese_texts(9))
    for text in textwrap.fill(PROSE, 72), textwrap.fill(chinese, 35):
        corpus = read(tmp_path, "book.txt", text)
        assert len(corpus) == 1 and "split=200" in corpus.summary()["notes"][0]


def test_xml_is_a_document_unless_it_lists_records(tmp_path):
    with pytest.raises(ladle.LadleError, match="export them as RIS"):
        ladle.Corpus.read(INPUTS / "endnote.xml")
    for record in "<item><title>A</title><link>B</link></item>", "<review>Fine</review>":
        with pytest.raises(ladle.LadleError, match=r"records.*format='document'"):
            read(tmp_path, "list.xml", f"<rss><channel>{record * 3}</channel></rss>")
    tei = (
        "<TEI><text><sp><speaker>Miller</speaker><l>The <hi>b</hi>arley <choice><sic>grownd</sic>"
        "<corr>ground</corr></choice> <note>editor</note>har<lb break='no'/>vest</l><l>moon</l>"
        "</sp></text></TEI>"
    )
    assert list(read(tmp_path, "a.xml", tei).vocabulary) == ["barley", "ground", "harvest", "moon"]
    for damaged in "<a><b></a>", "<a>" * 5000 + "x" + "</a>" * 5000:
        with pytest.raises(ladle.LadleError, match=r"well-formed|nested"):
            read(tmp_path, "b.xml", damaged)


def test_xml_files_that_describe_other_files_are_not_read(tmp_path):
    shutil.copytree(INPUTS / "tei", tmp_path / "in")
    for name in "mill", "harbour", "orchard":
        (tmp_path / "in" / f"{name}.txt").write_text("rocket orbit")
    assert list(ladle.Corpus.read(tmp_path / "in").vocabulary) == ["orbit", "rocket"]


def message(body, subtype="plain", charset="utf-8"):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "a@example.org", "b@example.org", "Re: Fwd: 花园"
    mail["Date"] = "Mon, 01 Mar 2021 10:00:00 +0800"
    mail.set_content(body, subtype, charset, cte="base64")
    mail.add_attachment("attached zebra", filename="notes.txt")
    return mail


@pytest.mark.parametrize("kind", [mailbox.mbox, mailbox.Maildir])
def test_mail_is_its_subject_and_its_own_words(kind, tmp_path):
    box = kind(tmp_path / "box")
    for mail in (
        message("Tomatoes\n\nOn Monday, Zebra <z@example.org>\nwrote:\n> zebra\n\n-- \nzebra"),
        message("Tomatoes\n-----Original Message-----\nzebra", charset="gb2312"),
        message("<p>Tomatoes</p><blockquote>zebra</blockquote>", "html"),
    ):
        box.add(mail)
    box.close()
    corpus = ladle.Corpus.read(tmp_path / "box")
    assert corpus.excerpts == ["花园 Tomatoes"] * 3
    assert set(corpus.metadata.sender) == {"a@example.org"}


def test_spaces_after_a_header_change_nothing(tmp_path):
    spaced = (INPUTS / "mail-eml" / "2.eml").read_bytes().replace(b"base64", b"base64  ")
    assert "tomatoes" in read(tmp_path, "a.eml", spaced).vocabulary


def test_openalex_with_other_headings(tmp_path):
    table = pd.read_csv(INPUTS / "openalex.csv").rename(
        columns=lambda n: n.replace("_", " ").title()
    )
    assert "salt" in read(tmp_path, "a.csv", table.to_csv(index=False)).vocabulary


def test_twitters_whole_archive(tmp_path):
    (tmp_path / "in" / "data").mkdir(parents=True)
    shutil.copy(INPUTS / "tweets.js", tmp_path / "in" / "data")
    (tmp_path / "in" / "Your archive.html").write_text(f"<html>{PROSE}</html>")
    assert len(ladle.Corpus.read(tmp_path / "in")) == 3


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_a_data_frame_is_read_as_its_file(convert, table):
    frame = pd.read_csv(table, dtype=str).assign(score=np.float32(0.1), stars=[1, None, 3] * 30)
    frame.astype({"stars": "Int64"}).to_csv(table, index=False)
    ours, theirs = ladle.Corpus.read(convert(frame), split=14), ladle.Corpus.read(table, split=14)
    assert (list(ours.ids), ours.excerpts) == (list(theirs.ids), theirs.excerpts)
    pd.testing.assert_frame_equal(ours.metadata, theirs.metadata)


def test_pubmeds_doi_and_other_abstract(tmp_path):
    record = "PMID- 1\nTI  - Sleep\nLID - S1 [pii]\nLID - 10.1/x [doi]\nOAB - Nurses rest.\n"
    corpus = read(tmp_path, "a.nbib", record)
    assert (corpus.excerpts, corpus.metadata.doi[0]) == (["Sleep Nurses rest."], "10.1/x")


@pytest.mark.parametrize(
    "abstract", ["We used the EQ-5D© scale. It fell.", "A test (© 2005 Press) was used. It fell."]
)
def test_a_copyright_sign_inside_an_abstract_is_text(abstract):
    assert without_notice(abstract) == without_notice(f"{abstract} © 2023 Press.") == abstract


def test_rtf_joins_the_halves_of_a_rare_character(tmp_path):
    corpus = read(tmp_path, "a.rtf", rb"{\rtf1\ansi good \u-10174?\u-8265? day}")
    assert corpus.excerpts == ["good \U00020bb7 day"]


def test_a_transcript_loses_its_speakers_and_other_text_keeps_its_labels(tmp_path):
    turns = "Interviewer: Why rent?\nDr. Quince (00:12): Boilers fail.\n" * 3
    corpus = read(tmp_path, "a.md", turns)
    assert list(corpus.vocabulary) == ["boilers", "fail", "rent"]
    assert "methods" in read(tmp_path, "b.md", "Aim: rent\nMethods: ask\nResult: up").vocabulary


def test_repeated_lines_are_named_and_can_be_dropped(here):
    table = pd.read_csv("texts.csv")
    footers = [f"\nDownloaded from Zebra Press in {2000 + n}." * (n % 2) for n in range(90)]
    table.assign(body=table.body + footers).to_csv("texts.csv", index=False)
    assert '"Downloaded from Zebra Press in 2089." (50%)' in here("inspect texts.csv").out
    here("train texts.csv -k 3 --sweeps 20 --drop-repeated -o out")
    lda = ladle.load("out/model.ladle")
    assert len(lda.vocabulary_) == 30
    assert list(lda.count_unknown(["Comet. Downloaded from Zebra Press in 1999.", "Zebra"])) == [
        0,
        1,
    ]
