import json
import re
from dataclasses import replace
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
import samples

import ladle
from ladle.cli.values import topic_counts
from ladle.evaluate.effects import effects
from ladle.evaluate.reliability import reliability
from ladle.model.run import OtherFits
from ladle.options.groups import Question
from ladle.runs.folder import locked
from ladle.studies.recommending import recommend
from ladle.studies.refits import with_holds


def fit(texts, n_topics=3, **options):
    return ladle.LDA(n_topics, **{"random_state": 0} | options).fit(texts)


def test_reliability_is_the_mean_overlap_with_one_match_in_each_other_fit(tmp_path):
    lda = fit(samples.texts(), n_starts=4)
    own = [tuple(lda.vocabulary_.get_indexer(words).tolist()) for words in lda.topics().words]
    fits = (own, own[::-1], [own[0], own[0], own[1]], [own[0], own[1][:3], ()])
    run = replace(lda.model_.run, other_fits=OtherFits("starts", fits))
    ladle.LDA.from_model(replace(lda.model_, run=run)).save(tmp_path / "m.ladle", documents=False)
    table = ladle.load(tmp_path / "m.ladle").diagnostics()
    assert list(table.reliability) == [1, 0.825, 0.5]
    assert "short starts of the search (n = 4)" in table.attrs["description"]
    assert fit(samples.texts(), n_starts=1).diagnostics().reliability.isna().all()


def test_the_overlap_with_starts_that_saw_only_a_part_is_raised():
    lda = fit(ladle.simulate(20, 2000, 4, length=1000, alpha=1, eta=0.5).corpus, 4)
    assert lda.model_.run.other_fits.source == "partial starts"
    as_whole = replace(lda.model_.run.other_fits, source="starts")
    raw = reliability(replace(lda.model_, run=replace(lda.model_.run, other_fits=as_whole)))
    np.testing.assert_allclose(lda.diagnostics().reliability ** 2, raw, atol=1e-8)
    assert raw.min() < 0.95


def test_whole_refits_become_the_reliability_of_every_output(here):
    noise = np.random.default_rng(0).choice(" ".join(samples.THEMES.values()).split(), (90, 8))
    pd.DataFrame({"text": map(" ".join, noise)}).to_csv("noise.csv", index=False)
    here("train noise.csv -k 4 --starts 0 --sweeps 40 -o out")
    assert "Reliability" not in Path("out/report.html").read_text("utf-8").partition("<script")[0]
    in_python = ladle.load("out/model.ladle")
    overlap = in_python.stability(2).overlap
    assert 0 < overlap.mean() < 0.9
    found = json.loads(here("evaluate out/model.ladle --seeds 2 --json").out)
    here("evaluate out/model.ladle --seeds 1")  # fewer refits replace nothing
    stored = ladle.load("out/model.ladle")
    for lda in in_python, stored:
        np.testing.assert_allclose(lda.diagnostics().reliability, overlap)
    np.testing.assert_allclose([row["reliability"] for row in found["diagnostics"]], overlap)

    source, figures = "whole refits with other seeds (n = 2)", [f"{x:.2f}" for x in overlap]
    page = Path("out/report.html").read_text("utf-8")
    assert (
        source in page
        and re.findall(r'"figure":"([^"]*)","level":"\w+","nearest"', page) == figures
    )
    stored.export("t.xlsx")
    np.testing.assert_allclose(pd.read_excel("t.xlsx", engine="calamine").reliability, overlap)
    stored.export("t.docx")
    paper = docx.Document("t.docx")
    assert [cell.text.split()[0] for cell in paper.tables[1].columns[4].cells[1:]] == figures
    assert source in " ".join(paragraph.text for paragraph in paper.paragraphs)

    assert source in stored.resume(5).diagnostics().attrs["description"]
    for changed in stored.refine(merge=[0, 1]), stored.resume(add=samples.texts(6)):
        assert "before the model last changed" in changed.diagnostics().attrs["description"]


def test_refits_of_a_model_in_a_folder_that_is_in_use_are_still_printed(here, fitted, tmp_path):
    fitted.save("model.ladle")
    with locked(tmp_path / "model.ladle"):
        printed = here("evaluate model.ladle --seeds 1")
    assert "1.00 high" in printed.out and "was not stored" in printed.err


@pytest.mark.slow
def test_real_topics_recur_and_those_of_noise_do_not(tmp_path):
    lda = fit(samples.texts()).rename({0: "Mine"})
    before, table = lda.assignments_.copy(), lda.stability(2)
    assert list(table) == ["topic", "name", "recurs", "overlap"]
    assert (table.name[0], list(table.recurs), list(table.overlap)) == ("Mine", [1] * 3, [1] * 3)
    np.testing.assert_array_equal(lda.assignments_, before)
    noise = np.random.default_rng(0).poisson(0.1, (100, 400))
    priors = {"doc_topic_prior": 0.1, "topic_word_prior": 0.01}
    assert fit(noise, 6, **priors).stability(2).recurs.mean() < 0.2
    lda.save(tmp_path / "model.ladle", documents=False)
    with pytest.raises(ladle.LadleError, match="without its documents"):
        ladle.load(tmp_path / "model.ladle").stability()
    with pytest.raises(ladle.LadleError, match="number of seeds"):
        lda.stability(0)


def test_compare_across_vocabularies_and_numbers_of_topics():
    three = fit(samples.texts())
    two = fit(
        [f"{text} aardvark" * (n % 2 + 1) for n, text in enumerate(samples.texts()) if n % 3], 2
    )
    table = ladle.compare(three, two)
    assert list(table)[:5] == ["topic", "name", "match", "similarity", "overlap"]
    cooking = three.transform(["butter flour"]).argmax()
    assert list(table.topic[table.match.isna()]) == [cooking]
    for row in table.dropna().itertuples():
        ours, theirs = (
            pd.Series(m.topic_word_[k], m.vocabulary_)
            for m, k in ((three, row.topic), (two, row.match))
        )
        assert row.similarity == pytest.approx(np.sqrt(ours * theirs).sum())
        shared = set(three.topics().words[row.topic]) & set(two.topics().words[row.match])
        assert row.overlap == len(shared) / 10 >= 0.9
    assert ladle.compare(two, three).attrs["unmatched"] == [cooking]
    for other, cause in (
        (fit(np.eye(4)), "without a vocabulary"),
        (fit([["x"]]), "in common"),
        (3, "models"),
    ):
        with pytest.raises(ladle.LadleError, match=cause):
            ladle.compare(three, other)


def test_one_pair_of_seeds_has_no_spread():
    table = ladle.choose(samples.texts(), [2, 3], n_seeds=2, max_iter=40).table
    assert table.recurrence_std.isna().all()
    assert table.drop(columns="recurrence_std").notna().all(axis=None)


@pytest.mark.slow
def test_choose_finds_the_number_of_unequal_topics():
    alpha = np.arange(1, 13) ** -0.9
    corpus = ladle.simulate(800, 800, 12, length=60, alpha=alpha / 2, eta=0.02).corpus
    assert ladle.choose(corpus, [6, 12, 24], n_seeds=2).best == 12


@pytest.mark.parametrize(
    ("given", "span", "said"),
    [
        ({}, (40, 40), "No other measure"),
        (
            {"coherence": [0.21, 0.2, 0.1]},
            (20, 40),
            "prefers 20 or fewer. Any number from 20 to 40",
        ),
        ({"c_v": [0.7, 0.6, 0.5]}, (10, 40), "C_v coherence prefers 10"),
        ({"c_v": [0.7, 0.6, 0.5], "coherence": -0.2}, (40, 40), "No other measure"),
        ({"exclusivity": [0.9, 0.7, 0.5]}, (40, 40), "No other measure"),
        ({"recurrence": [1, 0.7, 0.5], "perplexity": [966, 750, 700]}, (20, 40), "from 20 to 40"),
    ],
)
def test_measures_that_disagree_give_a_range(given, span, said):
    measures = {"perplexity": [760, 750, 700], "coherence": [0.1, 0.11, 0.1]}
    measures |= dict.fromkeys(["c_v", "exclusivity", "recurrence"], 0.5) | given
    spreads = {f"{name}_std": 0.001 for name in measures}
    table = pd.DataFrame(
        {"n_topics": [10, 20, 40], "topics_in_use": [10, 20, 40]} | measures | spreads
    )
    found = recommend(table, table.perplexity.to_numpy(), 3)
    assert (found.best, found.range) == (40, span)
    assert said in found.reason


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("2-4", [2, 3, 4]),
        ("5-16:5", [5, 10, 15]),
        ("2, 4 - 5\uff0c9", [2, 4, 5, 9]),
        ("3 7", [3, 7]),
    ],
)
def test_ranges_of_topics(typed, expected):
    assert topic_counts(typed) == expected


@pytest.mark.parametrize("typed", ["5-2", "2-9:0", "1-100000", "2-", "2-3-4"])
def test_what_is_no_range(typed):
    with pytest.raises(ladle.LadleError, match="-k"):
        topic_counts(typed)


def test_holds_is_the_share_of_refits_with_the_same_finding(here):
    themes = np.arange(90) % 3
    corpus = ladle.Corpus.from_texts(samples.texts(), metadata={"is_space": themes == 1})
    lda = fit(corpus, max_iter=60, n_starts=2)
    table = lda.effects("is_space", n_seeds=2)
    assert list(table.holds) == [1, 1, 1]
    assert table.drop(columns="holds").equals(lda.effects("is_space"))
    assert table.attrs["description"]
    lda.save("m.ladle")
    printed = here("effects m.ladle --by is_space --seeds 2 --json")
    assert [row["holds"] for row in json.loads(printed.out)] == [1, 1, 1]
    assert "3 of those hold" in printed.err

    # With other values in that column, a fit of the same topics has none of the findings.
    others = ladle.Corpus.from_texts(samples.texts(), metadata={"is_space": np.arange(90) < 45})
    refitted = [fit(corpus, random_state=1).model_, fit(others).model_]
    found = effects(lda.model_, Question("is_space"))
    assert list(with_holds(found, lda.model_, refitted).tests.holds) == [0.5] * 3
    with pytest.raises(ladle.LadleError, match="n_seeds"):
        lda.effects("is_space", n_seeds=-1)
