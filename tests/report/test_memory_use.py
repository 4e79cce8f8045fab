import json
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pytest
import samples

import ladle
from ladle.cli.commands import app
from ladle.report.memory_use import peak_bytes


@pytest.mark.parametrize(
    ("n_documents", "n_words", "n_topics", "length"), [(6000, 500, 60, 10), (200, 3000, 300, 200)]
)
@pytest.mark.slow
def test_the_estimate_covers_the_peak_of_writing_the_page(
    tmp_path, n_documents, n_words, n_topics, length
):
    made = ladle.simulate(n_documents, n_words, 20, length=length).corpus
    groups = {"group": np.array(list("abcde"))[np.arange(n_documents) % 5]}
    corpus = ladle.Corpus(made.words, made.offsets, made.vocabulary, metadata=groups)
    ladle.LDA(2, max_iter=2).fit(corpus).report(tmp_path / "imports.html")
    lda = ladle.LDA(n_topics, max_iter=10, random_state=0).fit(corpus)
    tracemalloc.start()
    lda.report(tmp_path / "report.html")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < peak_bytes(n_documents, len(corpus.words), n_words, n_topics) < 4 * peak


def test_a_job_whose_report_would_not_fit_is_refused_before_training(table, tmp_path, monkeypatch):
    monkeypatch.setattr("ladle.runtime.memory.available_bytes", lambda: 4_000_000)
    with pytest.raises(ladle.LadleError, match="The report on 3 topics needs about"):
        app(["train", str(table), "-k", "3", "-o", str(tmp_path / "out")], standalone_mode=False)
    assert not (tmp_path / "out" / "model.ladle").exists()


def test_a_very_wide_table_is_examined_in_part_and_the_page_says_so(tmp_path):
    metadata = {f"c{n}": ["a", "b"] * 15 for n in range(300)}
    corpus = ladle.Corpus.from_texts(samples.texts(30), metadata=metadata)
    ladle.LDA(3, max_iter=10).fit(corpus).report(tmp_path / "report.html", by="c299")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Only the first 200 of the 300 columns" in page and "--by c299" in page
    assert "and 178 more are left out for room" in page


@pytest.mark.parametrize("has_covariate", [False, True])
def test_comparing_a_few_topics_at_a_time_changes_nothing(has_covariate, monkeypatch):
    corpus = ladle.simulate(300, 200, 5, length=np.arange(300) % 30).corpus
    groups, vectors = list("abc") * 100, np.random.default_rng(0).normal(size=(300, 4))
    given = {"covariates": pd.DataFrame(vectors)} if has_covariate else {}
    lda = ladle.LDA(20, max_iter=20, n_starts=0, random_state=0).fit(corpus, **given)
    whole = lda.prevalence(groups), lda.effects(groups)
    monkeypatch.setattr("ladle.evaluate.regression._CELLS_IN_CACHE", 1)
    monkeypatch.setattr("ladle.evaluate.regression._CELLS_AT_ONCE", 900)
    for ours, theirs in zip((lda.prevalence(groups), lda.effects(groups)), whole, strict=True):
        pd.testing.assert_frame_equal(ours, theirs)


@pytest.mark.parametrize(("length", "dtype"), [(655, np.int16), (656, np.int32)])
def test_short_documents_have_small_sums_that_never_overflow(length, dtype, tmp_path):
    lda = ladle.LDA(1, max_iter=300, random_state=0).fit([[length - 1, 1], [1, 1]])
    lda.save(tmp_path / "a.ladle")
    lda = ladle.load(tmp_path / "a.ladle")
    sums = lda.model_.documents.sums
    assert (sums.dtype, sums.tolist()) == (dtype, [[50 * length], [100]])
    for freeze in True, False:
        longer = ladle.load(tmp_path / "a.ladle").resume(300, add=[[5000, 1]], freeze=freeze)
        assert longer.model_.documents.sums[-1, 0] == 50 * 5001


def test_long_lists_are_saved_in_parts(fitted, tmp_path, monkeypatch):
    fitted.save(tmp_path / "whole.ladle")
    monkeypatch.setattr("ladle.storage.container._ITEMS_AT_ONCE", 7)
    fitted.save(tmp_path / "parts.ladle")
    whole, parts = (zipfile.ZipFile(tmp_path / f"{name}.ladle") for name in ("whole", "parts"))
    assert parts.read("manifest.json") == whole.read("manifest.json")  # it has every checksum
    assert json.loads(parts.read("documents.json"))["excerpts"] == fitted.corpus_.excerpts


def test_a_page_does_without_regressions_that_would_not_fit_and_says_so(tmp_path, monkeypatch):
    made = ladle.simulate(6000, 100, 3, length=5).corpus
    metadata = {"group": list("abc") * 2000, "year": 2000 + np.arange(6000) % 10}
    corpus = ladle.Corpus(made.words, made.offsets, made.vocabulary, metadata=metadata)
    lda = ladle.LDA(3, max_iter=10, random_state=0).fit(corpus)
    monkeypatch.setattr("ladle.report.page.require_room", lambda *_: None)
    monkeypatch.setattr("ladle.runtime.memory.available_bytes", lambda: 3_000_000)
    lda.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    for name in metadata:
        assert f"Differences by {name} are not shown. This regression needs" in page


def test_the_pages_memory_does_not_grow_with_documents_times_topics():
    few, many = (peak_bytes(10**8, 10**10, 500_000, n_topics) for n_topics in (10, 1000))
    assert many < 2 * few < 60e9
