import csv
import gzip
import json
import re
import zipfile
from unittest import mock

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import ladle
from ladle import Corpus, LadleError

TEXTS = [f'{text} A "café" wasn\'t; open' for text in samples.texts(12)]
FRAME = pd.DataFrame({"id": [f"{n:03}" for n in range(12)], "stars": range(12), "body": TEXTS})
CSV = FRAME.to_csv(index=False, lineterminator="\n")


def words(corpus):
    return [list(corpus.vocabulary[part]) for part in np.split(corpus.words, corpus.offsets[1:-1])]


def read(folder, name, content, **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Corpus.read(folder / name, **options)


SAVED = {
    "clean.csv": CSV,
    "semicolons.csv": FRAME.to_csv(index=False, sep=";"),
    "tabs.txt": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "bare.tsv": "id\tstars\tbody\n" + "".join(f"{i}\t{s}\t{b}\n" for i, s, b in FRAME.to_numpy()),
    "single.csv": FRAME.to_csv(index=False, quotechar="'", quoting=csv.QUOTE_ALL),
    "declared.csv": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "titles.csv": "Survey of 2020\nExported,3 May\n\n" + CSV,
    "gaps.csv": CSV.replace("\n", ",,\r\n\n,,,,\r"),
    "breaks.csv": CSV.replace(", and", ",\nand"),
    "marked.csv": CSV.upper().encode("utf-8-sig"),
    "windows.csv": CSV.encode("cp1252"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True),
    "array.json": FRAME.to_json(orient="records", indent=2),
    "columns.json": FRAME.to_json(),
    "wrapped.json": json.dumps({"count": 12, "data": FRAME.to_dict("records")}),
    "table.parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_however_it_was_saved(tmp_path, name):
    corpus = read(tmp_path, name, SAVED[name])
    assert words(corpus) == words(Corpus.from_texts(TEXTS))
    assert list(corpus.ids) == list(FRAME.id)
    assert corpus.metadata.to_numpy().tolist() == FRAME[["stars"]].to_numpy().tolist()


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(index=False, header=False),
        FRAME[["body"]].to_csv(index=False),
        FRAME[["body"]].to_csv(index=False, header=False),
        "\n".join(["Remarks", *TEXTS]),
        "\n".join(TEXTS),
        "\n".join(["text", *(f'"{text[:3]}" {text[4:]}' for text in TEXTS)]),
    ],
    ids=[
        "no header",
        "one column",
        "and no header",
        "unquoted",
        "unquoted, no header",
        "stray quotes",
    ],
)
def test_one_column_and_no_header(tmp_path, content):
    assert words(read(tmp_path, "texts.csv", content)) == words(Corpus.from_texts(TEXTS))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gb18030", "互联网改变了我们的生活，也改变了经济。"),
        ("big5", "半導體產業是台灣經濟的重要支柱。"),
        ("shift_jis", "東京の大学で経済を研究しています。"),
    ],
)
def test_east_asian_encodings(tmp_path, encoding, text):
    content = "id,text\n" + "".join(f"{n},{text}\n" for n in range(9))
    assert words(read(tmp_path, "a.csv", content.encode(encoding))) == words(
        Corpus.from_texts([text] * 9)
    )


def test_a_huge_cell_and_blank_rows(tmp_path):
    assert (
        len(
            read(
                tmp_path, "a.csv", 'id,text\n1,"' + "orbit, comet " * 800_000 + '"\n2,lunar\n'
            ).words
        )
        == 1_600_001
    )
    assert words(read(tmp_path, "b.csv", "text\nred fox\n\nblue jay\n\n")) == [
        ["red", "fox"],
        [],
        ["blue", "jay"],
    ]
    assert (
        read(tmp_path, "c.csv", "id,text\n1,red fox\n\n2,blue jay\n").summary()["blank_rows"] == 1
    )


def test_columns_are_named_in_any_case_and_joined(tmp_path):
    content = pd.DataFrame({"Question": TEXTS, "Answer": TEXTS[::-1]}).to_csv(index=False)
    with pytest.raises(LadleError, match="Question, Answer"):
        read(tmp_path, "a.csv", content)
    joined = read(tmp_path, "a.csv", content, text=["question", "ANSWER"])
    assert len(joined.words) == 2 * len(read(tmp_path, "a.csv", content, text="answer").words)


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.csv", CSV, {"text": "review"}, "columns are: id, stars, body"),
        ("a.csv", CSV + "012,5,two, cells\n", {}, "line 14: 4 cells"),
        ("a.csv", CSV + '012,5,"never closed\n013,1,swallowed\n', {}, "line 14: a quote"),
        (
            "a.csv",
            CSV + '012,5,"a" b\n013,1,"two\nlines"\n014,1,"open\n015,1,c\n',
            {},
            "line 17: a q",
        ),
        ("a.csv", CSV.encode("cp1252"), {"encoding": "utf-8"}, r"a\.csv.*the option encoding"),
        ("a.csv", "", {}, "no documents"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', {}, "line 2"),
        ("a.json", "[" * 100_000, {}, "nested"),
        ("a.xlsx", b"PK\x03\x04 no workbook", {}, "workbook"),
        ("a.gz", gzip.compress(CSV.encode())[:-20], {}, "damaged"),
        ("a.ldac", "1 0:1\n2 0:1\n", {}, "line 2"),
        ("a.ldac", "1 0:0.5\n", {}, "TF-IDF"),
        ("a.uci", "1999999999\n5\n1\n1 1 1\n", {}, "claims"),
        ("a.mm", "%%MatrixMarket matrix coordinate real general\n2 2 99999999999\n", {}, "claims"),
    ],
    ids=range(14),
)
def test_bad_files(tmp_path, name, content, options, cause):
    with pytest.raises(LadleError, match=cause):
        read(tmp_path, name, content, **options)


def test_an_archive_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("ladle.readers.formats.archives._ALWAYS_ALLOWED", 1000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", "a" * 10**6)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"a" * 10**6))
    for name in "a.zip", "a.gz":
        with pytest.raises(LadleError, match="unpacks to more than"):
            Corpus.read(tmp_path / name)


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_workbooks(tmp_path, suffix):
    def save(**sheets):
        with pd.ExcelWriter(tmp_path / f"a.{suffix}") as book:
            for name, frame in sheets.items():
                frame.to_excel(book, sheet_name=name, index=False, startrow=2)
        return tmp_path / f"a.{suffix}"

    assert list(Corpus.read(save(About=pd.DataFrame({"by": ["us"]}), Data=FRAME)).ids) == list(
        FRAME.id
    )
    with pytest.raises(LadleError, match="Spring, Autumn"):
        Corpus.read(path := save(Spring=FRAME, Autumn=FRAME[:8]))
    assert len(Corpus.read(path, sheet="autumn")) == 8


def test_a_stray_cell_in_the_far_corner_is_an_error_and_no_crash(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "text"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(LadleError, match="limit exceeded"):
        Corpus.read(tmp_path / "a.xlsx")


def test_folders_and_zips(tmp_path):
    (folder := tmp_path / "in" / "sub").mkdir(parents=True)
    (folder / "b.html").write_text("<style>p {color: red}</style><p>lunar</p><p>or<b>bit</b></p>")
    (folder.parent / "A.md").write_text("# Comet\n[rocket](pictures/one.png)")
    for name in ".hidden.txt", "Thumbs.db", "photo.png", "broken.pdf":
        (folder / name).write_text("ignored")
    letter, figure = docx.Document(), Figure()
    letter.add_paragraph("garlic pastry")
    letter.save(folder / "c.docx")
    figure.text(0.5, 0.5, "penalty referee")
    figure.savefig(folder / "d.pdf")
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for path in folder.parent.rglob("*"):
            archive.write(path, path.relative_to(folder.parent))
    for corpus in Corpus.read(folder.parent), Corpus.read(tmp_path / "in.zip"):
        assert list(corpus.ids) == ["A.md", "sub/b.html", "sub/c.docx", "sub/d.pdf"]
        assert list(corpus.metadata.folder) == ["", "sub", "sub", "sub"]
        assert words(corpus) == [
            ["comet", "rocket"],
            ["lunar", "orbit"],
            ["garlic", "pastry"],
            ["penalty", "referee"],
        ]
        assert [entry["file"] for entry in corpus.summary()["skipped"]] == [
            "sub/photo.png",
            "sub/broken.pdf",
        ]


def test_passages_keep_their_words_and_metadata(table):
    whole, split = Corpus.read(table), Corpus.read(table, split=14)
    assert list(split.ids[:3]) == ["000#1", "000#2", "001#1"]
    assert list(split.metadata.theme[:3]) == ["cooking", "cooking", "space"]
    np.testing.assert_array_equal(split.words, whole.words)


COUNTS = {
    "a.dat": "2 0:2.0 2:1\n0\n1 1:3\n",
    "docword.a.txt": "3   \n3   \n3\n1 1 2\n1 3 1\n3 2 3\n",
    "a.mm": "%%MatrixMarket matrix coordinate integer general\n3 3 3\n1 1 2\n1 3 1\n3 2 3\n",
    "b.dat": "3\nant ant cat\n\nbee bee bee\n",
    "a.mallet": "d1 x ant ant cat\nd2 x\nd3\ty\tbee bee bee\n",
}


@pytest.mark.parametrize("name", COUNTS)
def test_the_formats_of_the_field(tmp_path, name):
    (tmp_path / "vocab.a.txt").write_text("ant\nbee\ncat\n")
    assert words(read(tmp_path, name, COUNTS[name])) == [["ant", "ant", "cat"], [], ["bee"] * 3]


@given(
    st.sampled_from(list(COUNTS)),
    st.lists(
        st.tuples(
            st.integers(0, 40),
            st.sampled_from(
                ["", "-1", "0", "7", "1e9", "9" * 25, "nan", ":", "\n", "\0", "²", "x"]
            ),
        ),
        min_size=1,
        max_size=3,
    ),
)
def test_a_damaged_count_file_is_read_or_refused(tmp_path_factory, name, edits):
    parts = re.split(r"(\s+|:)", COUNTS[name])
    for place, text in edits:
        parts[-place % len(parts)] = text
    try:
        # A count of 1e9 is sound, and a large machine would spell it out.
        with mock.patch("ladle.runtime.memory.available_bytes", return_value=10**8):
            corpus = read(tmp_path_factory.mktemp("counts"), name, "".join(parts), encoding="utf-8")
    except ladle.LadleError:
        return
    assert corpus.to_matrix().sum() == len(corpus.words)


def test_rows_after_a_stray_quote_are_read_once_each(tmp_path):
    rows = '012,5,"first\nsecond"\n013,5,"stray" quote\n014,1,"third\nfourth"\n015,1,last\n'
    corpus = read(tmp_path, "a.csv", CSV + rows)
    assert list(corpus.ids) == [f"{n:03}" for n in range(16)]
    assert corpus.texts_at(range(12, 16)) == [
        "first\nsecond",
        "stray quote",
        "third\nfourth",
        "last",
    ]


def test_quoted_speech_inside_a_cell_of_several_lines_does_not_part_it(tmp_path):
    texts = [
        f"Story {n} of the weather\n'Rain'\nrain, and more rain\n'Snow'\nend" for n in range(10)
    ]
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "long.csv", index=False)
    corpus = ladle.Corpus.read(tmp_path / "long.csv")
    assert corpus.texts_at(range(len(corpus))) == texts
