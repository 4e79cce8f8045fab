"""Mail, TEI, JATS, Twitter, OpenAlex, NoteExpress and dates, as their programs write them."""

import datetime
import json
import shutil
from pathlib import Path

import pytest

from ladle import Corpus
from ladle.readers.months import written_date

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
HEADERS = b"From: a@example.org\nTo: b@example.org\nDate: Mon, 3 May 2021 10:00:00 +0000\n"


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Corpus.read(tmp_path / name)


def test_mailboxes_as_mail_programs_keep_them(tmp_path):
    apple = Corpus.read(INPUTS / "Inbox.mbox")
    assert len(apple) == 6 and "message" not in apple.vocabulary
    box = (INPUTS / "Inbox.mbox/mbox").read_bytes()
    (tmp_path / "Inbox").write_bytes(box.replace(b"From:", b"X-Mozilla-Status: 0009\nFrom:", 1))
    assert Corpus.read(tmp_path).excerpts == apple.excerpts[1:]
    for name in "Inbox.msf", "Trash", "Trash.msf", "msgFilterRules.dat":
        (tmp_path / name).touch()
    assert Corpus.read(tmp_path).excerpts == apple.excerpts[1:]
    message = HEADERS + b"\nlunar orbit\n"
    stored = b"%d   \n%s<plist>flags</plist>" % (len(message), message)
    assert read(tmp_path, "1.emlx", stored).excerpts == ["lunar orbit"]


def test_all_of_a_messages_own_text_is_read(tmp_path):
    found = set(Corpus.read(INPUTS / "mail-bodies").vocabulary)
    assert {"charger", "newsletter", "harvest"} <= found and "budget" not in found
    subject, body = "会议通知", "下周一上午召开部门会议，请大家准时参加。"
    source = HEADERS + f"Subject: {subject}\n\n{body}\n".encode("gbk")
    assert read(tmp_path, "a.eml", source).excerpts == [f"{subject} {body}"]


def test_editors_readings_and_formulas(tmp_path):
    assert Corpus.read(INPUTS / "tei-choices").excerpts[0] == (
        "Boats lay in the harbour while the government slept."
    )
    formula = r"<inline-formula><tex-math>\documentclass{minimal}</tex-math></inline-formula>"
    article = f"<?xml version='1.0'?><article><body><p>Mass {formula} grows</p></body></article>"
    assert read(tmp_path, "a.nxml", article).excerpts == ["Mass grows"]


def test_twitters_long_posts_are_whole(tmp_path):
    whole = "Comets & planets " + "circle the sun " * 30 + "telescope"
    short = "@friend " + whole[:250].replace("&", "&amp;") + "… https://t.co/abc"
    (data := tmp_path / "archive/data").mkdir(parents=True)
    posts = [{"tweet": {"full_text": text}} for text in (short, "Comets & planets circle the sun")]
    (data / "tweets.js").write_text(f"window.YTD.tweets.part0 = {json.dumps(posts)}")
    notes = [{"noteTweet": {"core": {"text": whole}}}]
    (data / "note-tweet.js").write_text(f"window.YTD.note_tweet.part0 = {json.dumps(notes)}")
    for path in (
        data / "tweets.js",
        data.parent,
        shutil.make_archive(tmp_path / "a", "zip", data.parent),
    ):
        assert Corpus.read(path).texts_at([0, 1]) == [whole, "Comets & planets circle the sun"]


def test_openalex_has_its_authors_and_keywords(tmp_path):
    work = {
        "title": "Comets",
        "abstract_inverted_index": {"Icy": [0], "bodies": [1]},
        "authorships": [{"author": {"display_name": name}} for name in ("A. One", "B. Two")],
        "keywords": [{"display_name": "Ice", "score": 0.5}],
    }
    found = read(tmp_path, "a.json", json.dumps({"results": [work]})).metadata.iloc[0]
    assert (found.authors, found.keywords) == ("A. One; B. Two", "Ice")


@pytest.mark.parametrize("first", ["{Reference Type}: Journal Article\n", ""])
def test_noteexpress(first, tmp_path):
    records = [
        f"{first}{{Title}}: {title}\n{{Author}}: 甲;乙;\n"
        f"{{Year}}: 2021\n{{Abstract}}: 研究{title}。\n"
        for title in ("主题模型", "社会网络")
    ]
    corpus = read(tmp_path, "a.net", "\n".join(records))
    assert corpus.excerpts == ["主题模型 研究主题模型。", "社会网络 研究社会网络。"]
    assert (corpus.metadata.year[1], corpus.metadata.authors[1]) == (2021, "甲;乙")


@pytest.mark.parametrize(
    "text",
    ["ngày 3 tháng 11 năm 2021", "3 thg 11, 2021", "Thứ Tư, 03 Tháng Mười Một 2021"],
)
def test_vietnamese_dates(text):
    assert written_date(text) == datetime.date(2021, 11, 3)
