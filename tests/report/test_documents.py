import re

import numpy as np
import pandas as pd
import pytest
import samples
from playwright.sync_api import expect
from samples import downloaded

import ladle

ENDING = "A concatenated&nbsp;zebra ends it."


@pytest.fixture
def long_texts():
    texts = [f"{text} {text}\n{text}" for text in samples.texts()]
    texts[5] += f" {ENDING}"
    texts[6] += " The cat sat."
    metadata = {"shelf": ["top"] * 90, "Title": [f"Piece {n}" for n in range(90)]}
    corpus = ladle.Corpus.from_texts(texts, metadata=metadata | {"year": 1900 + np.arange(90)})
    return texts, ladle.LDA(3, max_iter=40, random_state=0).fit(corpus)


def test_a_top_document_opens_whole_with_its_metadata(show, long_texts):
    texts, lda = long_texts
    page, top = show(lda, show="shelf"), lda.top_documents(0)
    assert list(top.text) == [texts[row] for row in top.index]
    assert page.locator("#top-documents h5").all_inner_texts() == list(top.Title)
    first = page.locator("#top-documents article").first
    expect(first).to_contain_text(f"year: {top.year.iloc[0]} · shelf: top")
    first.locator("button").click()
    assert first.locator(".text").text_content() == top.text.iloc[0]
    assert first.locator("mark").count() == top.tokens.iloc[0]


def test_search_finds_whole_words_anywhere_and_pages_on(show, long_texts):
    texts, lda = long_texts
    page = show(lda)
    titles = page.locator("#document-list h5")
    for query, rows in {"ZEBRA": [5], "cat": [6], "concat*": [5], '"cat sat"': [6]}.items():
        page.fill("#document-search", query)
        assert titles.all_inner_texts() == [f"Piece {row}" for row in rows]
        expect(page.locator("#document-list mark")).to_have_count(1)
        assert "&nbsp" not in page.locator("#document-list").inner_text()
    page.fill("#document-search", '"sat cat"')
    expect(page.locator("#document-count")).to_have_text("No document matches.")
    page.fill("#document-search", "orbit")
    rows = [row for row, text in enumerate(texts) if "orbit" in text]
    expect(titles).to_have_count(20)
    page.click("#more-documents")
    assert titles.all_inner_texts() == [f"Piece {row}" for row in rows]
    expect(page.locator("#more-documents")).to_be_hidden()
    table = pd.read_csv(downloaded(page, page.locator("#save-documents")))
    assert list(table.text) == [texts[row] for row in rows]
    assert list(table.top_share) == pytest.approx(lda.doc_topic_[rows].max(axis=1), abs=1e-4)


def test_a_mix_accounts_for_every_topic(show):
    corpus = ladle.simulate(60, 200, 30, length=200, alpha=0.5, seed=0).corpus
    lda = ladle.LDA(30, doc_topic_prior=0.5, max_iter=20, random_state=0).fit(corpus)
    mix, shares = show(lda).locator("#document-list .mix").first, lda.doc_topic_[0]
    named = [int(text.split()[0]) for text in mix.locator("a").all_inner_texts()]
    assert len(named) > 8 and named == sorted(
        np.flatnonzero(shares >= 0.01), key=lambda k: -shares[k]
    )
    n_others, rest = re.search(r"(\d+) other topics: (.*)%", mix.inner_text()).groups()
    assert int(n_others) == 30 - len(named)
    assert float(rest) == pytest.approx(100 * shares[shares < 0.01].sum(), abs=0.1)


@pytest.mark.parametrize(
    ("room", "said"),
    [(48_000, r"^Of each text it holds only the first \d+ "), (25_000, "only \\d+ of the 90 doc")],
)
def test_a_page_with_part_of_the_texts_says_what_part(show, long_texts, monkeypatch, room, said):
    monkeypatch.setattr("ladle.report.page._PAGE_BYTES", 0)
    monkeypatch.setattr("ladle.report.page._LEAST_FOR_DOCUMENTS", room)
    texts, lda = long_texts
    page = show(lda)
    expect(page.locator("#document-part")).to_contain_text(re.compile(said))
    assert 0.75 * room < len(page.locator("#rows").text_content()) <= room
    assert page.locator("#top-documents h5").all_inner_texts() == list(lda.top_documents(0).Title)
    table = pd.read_csv(downloaded(page, page.locator("#save-documents")))
    cut = table[~table.text_is_whole].iloc[0]
    assert texts[cut.id].startswith(cut.text)
    page.fill("#document-search", f'"Piece {cut.id}"')
    page.locator("#document-list button", has_text="Read on").click()
    expect(page.locator("#document-list")).to_contain_text(
        f"of its {len(texts[cut.id])} characters"
    )


def test_inflected_words_are_marked_and_found(show):
    texts = ["The batteries were charging.", "Two mice ran home.", "A battery charges."] * 10
    corpus = ladle.Corpus.from_texts(texts, lemmatize=True, synonyms={"home": "house"})
    lda = ladle.LDA(1, max_iter=5).fit(corpus)
    page = show(lda)
    marks = set(page.locator("#top-documents mark").all_inner_texts())
    assert marks >= {"batteries", "charging", "mice", "home", "battery"}
    for word in "batteries", "Mice", "home":
        page.fill("#topic-search", word)
        expect(page.locator("#topic-count")).to_have_text("1 of 1 topics match.")
    page = show(lda, documents=False)
    page.fill("#topic-search", "mice")
    expect(page.locator("#topic-count")).to_contain_text("base form")


def test_search_takes_each_spelling_of_a_character_for_the_others(show):
    texts = [*samples.texts(9), "I don't know, in 2006", "I don’t know, in ２００６"]
    page = show(ladle.LDA(2, max_iter=5).fit(texts))
    for query in "don't", "DON’T", "2006", "２００６":
        page.fill("#document-search", query)
        expect(page.locator("#document-list article")).to_have_count(2)
        expect(page.locator("#document-list mark")).to_have_count(2)


def test_a_page_of_counts_speaks_of_no_texts(show):
    page = show(ladle.LDA(2, max_iter=5).fit(ladle.simulate(20, 30, 2).corpus.to_matrix()))
    assert not re.findall(r"\btexts?\b|are marked", page.locator("main").inner_text())
    assert "text" not in pd.read_csv(downloaded(page, page.locator("#save-documents")))


def test_shares_are_rounded_once(show):
    corpus = ladle.simulate(200, 200, 8, length=50, alpha=1, seed=0).corpus
    lda = ladle.LDA(8, doc_topic_prior=1.0, max_iter=40, random_state=0).fit(corpus)
    page = show(lda)
    for _ in range(10):
        page.click("#more-documents")
    shares = -np.sort(-lda.doc_topic_)
    expected = [f"{share:.1%}" for share in shares[shares >= 0.01]]
    shown = page.locator("#document-list .mix span b").all_inner_texts()
    assert [text.strip() for text in shown] == expected
