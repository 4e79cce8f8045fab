"""Files as databases, survey tools and statistics packages export them."""

import io
import struct
import zipfile
import zlib
from pathlib import Path

import docx
import numpy as np
import openpyxl
import pandas as pd
import pypdf
import pyreadstat
import pytest
from docx.oxml import parse_xml
from hypothesis import given
from hypothesis import strategies as st

import ladle
from ladle.corpus.variables import as_numbers
from ladle.readers.formats.papers import without_notice

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
ANSWERS = ["The library closes too early", "Parking is scarce", "More vegetarian meals please"]
BIBTEX = r"""% Exported
@article{one, title = {Soil in {T}erraced orchards}, author = {M{\"u}ller, A. and Writer, B.},
  year = 2020, journal = "Examples \& More",
  abstract = {Mulch saved 50% of the water. \copyright 2020 A Press}}
@article{one, title = {Night buses}, year = {2021}}
"""
ENDNOTE = "%0 Journal Article\n%A 作者甲\n%T 梯田果园\n%D 2020\n%X 土壤水分\n\n"
ENDNOTE += "%0 Thesis\n%T 夜间公交\n%D 2021\n"
OLD_LEXIS = """Download Request: All Documents
""" + "".join(
    f"""
                  {n} of 2 DOCUMENTS

                  The Example Times

             March {n}, 2020 Sunday
                 Final Edition

{title}

BYLINE: A Writer

LENGTH: 5 words

{body}

LOAD-DATE: March 9, 2020

LANGUAGE: ENGLISH

          Copyright 2020 Example Company
"""
    for n, title, body in [
        (1, "Orchards bloom", "Mulch helps roots."),
        (2, "Buses run", "Staff ride late."),
    ]
)
ARTICLES = [(1, "Orchards bloom", "Mulch helps roots."), (2, "Buses run", "Staff ride late.")]
NEXIS_UNI = "Job Number: 1\nDocuments (2)\n" + "".join(
    f"{title}\nThe Example Times\nMarch {n}, 2020 Sunday\nCopyright 2020 Example\nSection: NEWS\n"
    f"Length:\xa05 words\nByline: A Writer\nBody\n{body}\n"
    f"Load-Date: March 9, 2020\nEnd of Document\n"
    for n, title, body in ARTICLES
)
FACTIVA = (
    "".join(
        f"News\n{title}\nBy A Writer\n5 words\n{n} March 2020\n09:30\nThe Example Times\n"
        "EXT\nEnglish\n"
        f"(c) 2020 Example\n\n{body}\n\nDocument EXT000002020030{n}eg310000{n}\n\n"
        for n, title, body in ARTICLES
    )
    + "Search Summary\nText mulch\n"
)
CODED_FACTIVA = "".join(
    f"HD\t{title}\nWC\t5 words\nPD\t{n} March 2020\nSN\tThe Example Times\nLP\n{body}\n"
    f"RE\tuk : United Kingdom\nAN\tDocument EXT000002020030{n}eg310000{n}\n"
    for n, title, body in ARTICLES
)


def read(folder, name, content, **options):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return ladle.Corpus.read(folder / name, **options)


def notes(corpus):
    return " ".join(corpus.summary()["notes"])


@pytest.mark.parametrize(
    ("name", "options", "n_documents", "language", "inside", "outside"),
    [
        *(
            (name, {}, 3, "en", "orchards mulch", "author pmid wos ecol")
            for name in (
                "wos-tagged.txt",
                "scopus.ris",
                "pubmed.nbib",
                "wos-tab.txt",
                "wos-keywords-id.txt",
            )
        ),
        *(
            (name, {}, 3, "zh", "梯田 秸秆", "cnki srcdatabase")
            for name in ("cnki-refworks.txt", "cnki-html.xls")
        ),
        ("tweets.jsonl", {}, 4, "en", "library", "gardener"),
        ("qualtrics.csv", {}, 4, "en", "library", "importid campus"),
        ("orange.tab", {}, 4, "en", "library", "meta string"),
        ("pandas-index.csv", {"text": "comment"}, 4, "en", "library", "comment"),
        ("pandas-index.csv", {}, 4, "en", "library", "comment"),
        ("subtitles.srt", {}, 1, "en", "library late", ""),
        ("backslashes.csv", {}, 3, "en", "temp setup", "tempsetup"),
        ("mac-excel.csv", {}, None, "fr", "café", ""),
        ("russian-iso8859-5.txt", {}, 4, "ru", "поезд", ""),
        ("polish-iso8859-2.txt", {}, 5, "pl", "książka", "się"),
        ("indonesian.txt", {}, 6, "id", "warung", "yang"),
        ("thai-sara-am.txt", {"stop_words": None}, 5, "th", "ตำแหน่ง จำนวน น้ำมัน สำหรับ", ""),
        ("thai-sara-am.txt", {}, 5, "th", "ตำแหน่ง จำนวน น้ำมัน สำหรับ", ""),
        ("korean-jamo.txt", {}, 3, "ko", "영화 ㅋㅋ", "\u110f\u110f"),
        ("turkish-capital-i.txt", {"language": "tr"}, 3, "tr", "ışık ırmak", "işık irmak"),
        ("turkish-capital-i.txt", {}, 3, "tr", "ışık ırmak", "işık irmak çok"),
        (
            "german-nouns.txt",
            {"lemmatize": True},
            3,
            "de",
            "arbeit schule grenze beginnen",
            "abarbeiten schulen",
        ),
        (
            "userdict-texts.txt",
            {"phrases": INPUTS / "userdict.txt"},
            4,
            "zh",
            "云养猫 碳中和 躺平族",
            "",
        ),
        ("segmented.txt", {}, 4, "zh", "碳中和 云养猫 新质生产力", "生产力"),
        ("spaced-chinese.txt", {}, 3, "zh", "地铁 水稻", ""),
        ("wrapped-chinese", {}, 2, "zh", "地铁 水稻", ""),
        ("chinese-reviews.txt", {}, 4, "zh", "不好吃 好吃 不干净 干净 慢 贵 吵", "很慢"),
        (
            "chinese-reviews.txt",
            {"negations": False, "min_length": 2},
            4,
            "zh",
            "好吃",
            "不好吃 吵",
        ),
        ("weibo.csv", {}, 3, "zh", "地铁", "允悲 doge 链接 全文 饼干 电台 回复"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_small_inputs(name, options, n_documents, language, inside, outside, recwarn):
    corpus = ladle.Corpus.read(INPUTS / name, **options)
    assert (len(corpus), corpus.summary()["language"]) == (n_documents or len(corpus), language)
    assert set(inside.split()) <= set(corpus.vocabulary)
    assert not set(outside.split()) & set(corpus.vocabulary)
    assert corpus.ids.is_unique
    if "orchards" in inside or "梯田" in inside:
        assert "keywords" in name or list(corpus.metadata.year) == [2020, 2021, 2022]


def test_the_other_small_inputs():
    counts = ladle.Corpus.read(INPUTS / "r-dtm.csv")
    assert (list(counts.vocabulary), counts.ids[3]) == (
        ["apple", "bus", "orchard", "ticket"],
        "city two",
    )
    assert counts.to_matrix().sum(axis=1).tolist() == [5, 6, 7, 6]
    assert "'Terrible battery', as the header" in notes(
        ladle.Corpus.read(INPUTS / "short-first-row.csv")
    )
    stars = ladle.Corpus.read(INPUTS / "numbers.csv").metadata.stars
    np.testing.assert_equal(as_numbers(stars).tolist(), [4.5, np.nan, 3, 1.5])
    with pytest.raises(ladle.LadleError, match="the option encoding"):
        ladle.Corpus.read(INPUTS / "stray-byte.csv")


def test_fields_by_either_name_and_a_folder_of_exports(tmp_path):
    for name in "wos-tagged.txt", "wos-tab.txt":
        for field in "TI", "title":
            assert (
                ladle.Corpus.read(INPUTS / name, text=field).excerpts[2] == "Beetles in fallen oak"
            )
        (tmp_path / name).write_bytes((INPUTS / name).read_bytes())
    corpus = ladle.Corpus.read(tmp_path)
    assert (len(corpus), corpus.metadata.authors[3]) == (6, "Author, A; Writer, B")


def test_bibtex_and_endnote(tmp_path):
    corpus = read(tmp_path, "export.txt", BIBTEX + "@article{two, title = {Cut")
    assert corpus.excerpts == [
        "Soil in Terraced orchards Mulch saved 50% of the water.",
        "Night buses",
    ]
    assert list(corpus.metadata.loc[0, ["year", "source", "authors"]]) == [
        2020,
        "Examples & More",
        "Müller, A.; Writer, B.",
    ]
    assert "1 of 2 records have no abstract" in notes(corpus)
    assert "1 entries are damaged or cut off" in notes(corpus)
    corpus = read(tmp_path, "cnki.txt", ENDNOTE)
    assert (corpus.excerpts, list(corpus.metadata.year)) == (
        ["梯田果园 土壤水分", "夜间公交"],
        [2020, 2021],
    )


@pytest.mark.parametrize(
    "notice",
    [
        "(C) 2020 Elsevier Ltd. All rights reserved.",
        "© The Author(s) 2021.",
        "Copyright © 2019 A Press",
        "Published by Elsevier B.V.",
        "",
    ],
)
def test_a_closing_notice_is_not_text(notice):
    abstract = "We study (b) patents and (c) copyright in 2020."
    assert without_notice(f"{abstract} {notice}").strip() == abstract


@pytest.mark.parametrize("saved_as", ["a.txt", "in/a.txt", "a.docx", "a.rtf", "a.html"])
@pytest.mark.parametrize("text", [OLD_LEXIS, NEXIS_UNI, FACTIVA, CODED_FACTIVA], ids=range(4))
def test_news(text, saved_as, tmp_path):
    lines = text.splitlines()
    if saved_as.endswith("docx"):
        document, file = docx.Document(), io.BytesIO()
        for line in lines:
            document.add_paragraph(line)
        document.save(file)
        text = file.getvalue()
    elif saved_as.endswith("rtf"):
        text = (
            (r"{\rtf1\ansi " + r"\par ".join(lines) + "}")
            .replace("\xa0", r"\~")
            .replace("\t", r"\tab ")
        )
    elif saved_as.endswith("html"):
        text = "".join(f"<p>{line}</p>" for line in lines)
    corpus = read(tmp_path, saved_as, text)
    corpus = ladle.Corpus.read(tmp_path / "in") if "/" in saved_as else corpus
    assert corpus.excerpts == [f"{title} {body}" for _, title, body in ARTICLES]
    assert list(corpus.metadata.date) == ["2020-03-01", "2020-03-02"]
    assert set(corpus.metadata.source) == {"The Example Times"}
    assert not notes(corpus)


@pytest.mark.parametrize("name", ["wos-tagged.txt", "scopus.ris", "cnki-html.xls", "news"])
def test_a_file_that_is_cut_off_says_so(name, tmp_path):
    text = NEXIS_UNI if name == "news" else (INPUTS / name).read_text("utf-8")
    assert "cut off" in notes(read(tmp_path, name, text[:-50]))


SAMPLES = {
    **{
        name: (INPUTS / name).read_text("utf-8")
        for name in (
            "wos-tagged.txt",
            "scopus.ris",
            "pubmed.nbib",
            "wos-tab.txt",
            "cnki-refworks.txt",
            "cnki-html.xls",
            "subtitles.srt",
            "r-dtm.csv",
            "qualtrics.csv",
            "orange.tab",
        )
    },
    "a.bib": BIBTEX,
    "a.enw": ENDNOTE,
    "old.txt": OLD_LEXIS,
    "uni.txt": NEXIS_UNI,
    "f.txt": FACTIVA,
    "c.txt": CODED_FACTIVA,
}


@pytest.mark.parametrize("name", SAMPLES)
@given(
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 200), st.text('\n\t ,"{}\\-@%1', max_size=3)),
        max_size=4,
    )
)
@pytest.mark.slow
def test_damage_gives_a_corpus_or_one_clear_error(tmp_path_factory, name, edits):
    text = SAMPLES[name]
    for place, n_lost, inserted in edits:
        start = int(place * len(text))
        text = text[:start] + inserted + text[start + n_lost :]
    try:
        corpus = read(tmp_path_factory.getbasetemp(), name, text, encoding="utf-8")
    except ladle.LadleError as error:
        assert str(error)
    else:
        assert len(corpus) == len(corpus.metadata) > 0


@pytest.mark.parametrize(
    ("header", "text_column"),
    [
        (
            "StartDate,ResponseId,Q1\nStart Date,Response ID,What should we improve first of all?",
            "Q1",
        ),
        (
            "Respondent ID,Collector ID,What should we improve?\n,,Open-Ended Response",
            "What should we improve?",
        ),
    ],
)
def test_two_rows_of_header(header, text_column, tmp_path):
    corpus = read(
        tmp_path, "a.csv", header + "".join(f"\n{n},7,{text}" for n, text in enumerate(ANSWERS))
    )
    assert (corpus.excerpts, corpus.summary()["text_column"]) == (ANSWERS, text_column)


@pytest.mark.parametrize("name", ["a.sav", "a.dta"])
def test_spss_and_stata_with_their_labels(name, tmp_path):
    table, labels = (
        pd.DataFrame({"q1": ANSWERS, "home": [1, 2, np.nan], "age": [30, 41, 52]}),
        {"home": {1: "town", 2: "farm"}},
    )
    if name.endswith("sav"):
        pyreadstat.write_sav(table, tmp_path / name, variable_value_labels=labels)
    else:
        table.to_stata(tmp_path / name, write_index=False, value_labels=labels)
    corpus = ladle.Corpus.read(tmp_path / name)
    assert corpus.excerpts == ANSWERS
    assert corpus.metadata.to_dict("list") == {"home": ["town", "farm", ""], "age": [30, 41, 52]}
    with pytest.raises(ladle.LadleError, match="damaged"):
        read(tmp_path, name, (tmp_path / name).read_bytes()[:300])


def test_merged_cells_and_hidden_sheets(tmp_path):
    book = openpyxl.Workbook()
    for row in [["region", "answer"], *zip(["north", None, "south"], ANSWERS, strict=True)]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    hidden = book.create_sheet("old")
    hidden.sheet_state = "hidden"
    for answer in ["text", *ANSWERS[::-1]]:
        hidden.append([answer])
    book.save(tmp_path / "a.xlsx")
    assert list(ladle.Corpus.read(tmp_path / "a.xlsx").metadata.region) == [
        "north",
        "north",
        "south",
    ]
    assert ladle.Corpus.read(tmp_path / "a.xlsx", sheet="old").excerpts == ANSWERS[::-1]


def test_tables_from_r_and_partitions_of_parquet(tmp_path):
    rows = "".join(f'"{n}","{text}",5\n' for n, text in enumerate(ANSWERS, 1))
    for header in '"answer","stars"\n', '"","answer","stars"\n':
        corpus = read(tmp_path, "a.csv", header + rows)
        assert (corpus.excerpts, list(corpus.metadata.stars)) == (ANSWERS, [5] * 3)
    assert (
        read(tmp_path, "a.csv", 'id,text\n1,"a \\"big\\" dog, barking"\n2,"small cat"\n').excerpts[
            0
        ]
        == 'a "big" dog, barking'
    )
    table = pd.DataFrame({"text": ANSWERS, "year": [2020, 2020, 2021], "place": "a b/c"})
    table.to_parquet(tmp_path / "parts", partition_cols=["year", "place"])
    assert (
        ladle.Corpus.read(tmp_path / "parts")
        .metadata[["year", "place"]]
        .equals(table[["year", "place"]].astype({"place": object}))
    )


def test_captions_word_and_pdf(tmp_path):
    captions = (
        "WEBVTT\nKind: captions\n\nNOTE by hand\n\nintro\n00:01.000 --> 00:02.000 align:start\n"
        "<v Host>red <c>fox</c>\n\nnext\n00:02.000 --> 00:03.000\nred fox\nblue owl\n"
    )
    assert read(tmp_path, "a.vtt", captions).excerpts == ["red fox blue owl"]
    word = docx.Document()
    box = "<w:txbxContent><w:p><w:r><w:t>boxed</w:t></w:r></w:p></w:txbxContent>"
    word.element.body.insert(
        0,
        parse_xml(
            '<w:p xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
            'xmlns:mc="mc">'
            "<w:r><w:t>or</w:t></w:r><w:ins><w:r><w:t>chard</w:t></w:r></w:ins>"
            "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del>"
            f"<w:r><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:r></w:p>"
        ),
    )
    word.save(tmp_path / "a.docx")
    assert ladle.Corpus.read(tmp_path / "a.docx").excerpts == ["orchard boxed"]
    with pytest.raises(ladle.LadleError, match=r"save it as \.docx"):
        read(tmp_path, "a.doc", b"\xd0\xcf\x11\xe0" + bytes(600))

    from matplotlib.figure import Figure

    figure = Figure()
    figure.text(0.1, 0.5, "secret orchard")
    figure.savefig(tmp_path / "plain.pdf")
    locked = pypdf.PdfWriter(clone_from=tmp_path / "plain.pdf")
    locked.encrypt("", "owner", algorithm="AES-256")
    locked.write(tmp_path / "a.pdf")
    assert ladle.Corpus.read(tmp_path / "a.pdf").excerpts == ["secret orchard"]


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["体育/比赛.txt", "旅游/景区.txt"], "gbk"),
        (["Größe.txt", "café.txt"], "cp850"),
        (["ąę.txt", "ışık.txt"], None),
    ],
)
def test_names_in_a_zip(names, encoding, tmp_path):
    stored, file = [name.encode(encoding or "ascii", "replace") for name in names], io.BytesIO()
    stand_ins = [letter * len(name) for letter, name in zip("QZ", stored, strict=True)]
    with zipfile.ZipFile(file, "w") as archive:
        for name, raw, stand_in in zip(names, stored, stand_ins, strict=True):
            member, field = (
                zipfile.ZipInfo(stand_in),
                struct.pack("<BL", 1, zlib.crc32(raw)) + name.encode(),
            )
            member.extra = b"" if encoding else struct.pack("<HH", 0x7075, len(field)) + field
            archive.writestr(member, "red fox")
    content = file.getvalue()
    for raw, stand_in in zip(stored, stand_ins, strict=True):
        content = content.replace(stand_in.encode(), raw)
    assert list(read(tmp_path, "a.zip", content).ids) == names


def test_duplicates(here, tmp_path):
    texts = ["red fox", "", "blue owl", "", *["red fox"] * 6, "green frog"]
    pd.DataFrame({"text": texts, "n": range(11)}).to_csv("copies.csv", index=False)
    assert ladle.Corpus.from_texts(texts).summary()["duplicates"] == 6
    assert "6 copies" in here("train copies.csv -k 2 --sweeps 5 --drop-duplicates -o out").err
    table = pd.read_csv("out/documents.csv")
    assert list(table.id) == list(table.n) == [0, 1, 2, 3, 10]
    assert list(ladle.Corpus.from_texts(texts, drop_duplicates=True).ids) == [0, 1, 2, 3, 10]


@pytest.mark.parametrize("name", ["wos-tab.txt", "qualtrics.csv", "orange.tab"])
def test_a_title_and_blank_rows_around_a_known_header(name, tmp_path):
    text = "My export\n\n" + SAMPLES[name].replace("\n", "\n\n")
    assert read(tmp_path, name, text).excerpts == ladle.Corpus.read(INPUTS / name).excerpts


@pytest.mark.parametrize("name", ["r-dtm.csv", "pandas-index.csv"])
def test_row_names_under_a_title_and_with_a_last_separator(name, tmp_path):
    text = "My export\n" + (INPUTS / name).read_text().replace("\n", ",\n")
    np.testing.assert_array_equal(
        read(tmp_path, name, text).words, ladle.Corpus.read(INPUTS / name).words
    )


def test_a_row_with_an_empty_first_cell_is_no_header(tmp_path):
    corpus = read(
        tmp_path,
        "a.csv",
        "group,answer\n" + "".join(map("{},{}\n".format, ["a", "", "c"], ANSWERS)),
    )
    assert corpus.excerpts == ANSWERS
