import pickle

import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st

import ladle
from ladle.corpus.variables import ranks_of
from ladle.readers import stored_texts as kept
from ladle.readers.stored_texts import Block, Texts, excerpt


@given(st.lists(st.lists(st.text(max_size=9), max_size=4), max_size=5), st.integers(0, 60))
@pytest.mark.slow
def test_the_limit_keeps_the_same_texts_in_any_blocks(blocks, limit):
    texts = [text for block in blocks for text in block]
    expected = [
        text if len("".join(texts[: n + 1])) <= limit else None for n, text in enumerate(texts)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kept, "MOST_CHARACTERS", limit)
        parts = [Texts.joined([Block.of(block)]) for block in blocks]
        whole = Texts.joined(block for part in parts for block in part.blocks)
        found = list(whole.at(range(len(texts))))
    assert [text or None for text in found] == [text or None for text in expected]


def test_whole_texts_follow_their_documents(tmp_path):
    texts = [f"{text}\n{text} {n}" * 2 for n, text in enumerate(samples.texts())]
    corpus = ladle.Corpus.from_texts([texts[0], *texts[:80]], drop_duplicates=True)
    lda = ladle.LDA(3, max_iter=10, keywords={"A": ["orbit rocket"]}).fit(corpus)
    lda.resume(5, add=texts[80:]).refine(drop_words=["onion"]).save(tmp_path / "model.ladle")
    top = pickle.loads(pickle.dumps(ladle.load(tmp_path / "model.ladle"))).top_documents(1, 100)
    assert list(top.sort_index().text) == texts


def test_past_the_limit_a_document_keeps_its_opening(tmp_path, monkeypatch):
    texts = [text * 3 for text in samples.texts()]
    monkeypatch.setattr(kept, "MOST_CHARACTERS", len("".join(texts[:50])))
    lda = ladle.LDA(2, max_iter=5).fit(texts)
    assert list(lda.top_documents(0, 90).sort_index().text) == [
        *texts[:50],
        *map(excerpt, texts[50:]),
    ]
    lda.report(tmp_path / "report.html")
    assert "first 300 characters of 40 documents" in (tmp_path / "report.html").read_text("utf-8")


def test_an_excerpt_spells_entities_out():
    assert (
        excerpt("a&nbspb &amp;nbsp; &#20013;&lt; x?a=1&copy=2 AT&T") == "a b 中< x?a=1&copy=2 AT&T"
    )


def test_uci_documents_keep_their_files_numbers(tmp_path):
    (tmp_path / "docword.a.txt").write_text("3\n2\n2\n1 1 4\n3 2 5\n")
    corpus = ladle.Corpus.read(tmp_path / "docword.a.txt")
    assert dict(zip(corpus.ids, corpus.to_matrix().sum(axis=1), strict=True)) == {1: 4, 2: 0, 3: 5}


@pytest.mark.parametrize(
    "ordered",
    [
        ["一星", "二星", "三星", "五星"],
        ["★☆☆", "★★☆", "★★★"],
        ["2", "4,5", "10", "n/a"],
        ["One star", "Two stars", "Five stars"],
    ],
)
def test_ratings_have_an_order(ordered):
    ranks = ranks_of(ordered)
    assert ranks == sorted(set(ranks)) and ranks_of([*ordered, "good"]) is None
