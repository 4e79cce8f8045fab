"""A comparison finds nothing where there is nothing, and says what it can't tell."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from invented import fit, on_themes

import ladle
from ladle.errors import LadleWarning

N = 900


def with_first_theme_at(chances, metadata):
    """A model of two topics, and the number of the first theme's."""
    random = np.random.default_rng(99)  # not the callers' stream
    themes = (random.random(len(chances)) >= chances).astype(int)
    lda = fit(on_themes(random, themes, purity=1), 2, metadata)
    return lda, int(lda.doc_topic_[themes == 0].mean(axis=0).argmax())


def page_data(lda, tmp_path, **options):
    lda.report(tmp_path / "report.html", **options)
    page = (tmp_path / "report.html").read_text("utf-8")
    return json.loads(re.search(r'id="data" type="application/json">(.*?)</script>', page)[1])


def headlines(data, by):
    (difference,) = (each for each in data["differences"] if each["by"] == by)
    return {each["term"]: each["headline"][0] for each in difference["terms"]}


@pytest.mark.parametrize("controls", [["year"], []])
def test_an_interaction_with_time_still_holds_times_curve_equal(controls):
    random = np.random.default_rng(0)
    years = random.integers(2000, 2021, N)
    is_middle = np.exp(-np.square((years - 2010) / 4))
    side = np.where(random.random(N) < 0.15 + 0.7 * is_middle, "a", "b")
    lda, _ = with_first_theme_at(0.1 + 0.8 * is_middle, {"year": years, "side": side})
    assert lda.effects("side").q_value.min() < 1e-9
    assert lda.effects("side", controls=controls, interaction="year").q_value.min() > 0.05


@pytest.mark.parametrize("n_regions", [3, 31])
def test_a_control_of_numbered_regions_is_the_same_as_one_of_named_regions(n_regions):
    random = np.random.default_rng(0)
    region = random.integers(1, n_regions + 1, N)
    chances = np.where(region % 2, 0.15, 0.85)
    metadata = {
        "side": np.where(random.random(N) < chances, "a", "b"),
        "number": region,
        "name": [f"region {n}" for n in region],
        "income": random.normal(size=N),
    }
    lda, _ = with_first_theme_at(chances, metadata)
    numbered, named = (lda.effects("side", controls=[name]) for name in ("number", "name"))
    pd.testing.assert_frame_equal(numbered, named)
    assert lda.effects("side").q_value.max() < 1e-9 and numbered.q_value.min() > 0.01
    by_site = lda.effects("side", controls="number", cluster=np.arange(N) % 5)
    assert "number (as levels)" in by_site.attrs["description"]
    assert "income (as a line)" in lda.effects("side", controls="income").attrs["description"]


def test_a_weighted_interaction_holds_at_the_weighted_mean():
    random = np.random.default_rng(0)
    age, is_b = random.random(N), random.random(N) < 0.4
    weights = np.exp(4 * age)
    metadata = {"side": np.where(is_b, "b", "a"), "age": age, "weight": weights}
    lda, topic = with_first_theme_at(np.where(is_b, age, 0.55), metadata)
    table = lda.effects("side", weights="weight", interaction="age")
    estimate = table.query(f"topic == {topic} and term == 'b'").estimate.item()
    mean_age, shares = np.average(age, weights=weights), lda.doc_topic_[:, topic]
    at_mean = [
        np.polyval(np.polyfit(age[rows], shares[rows], 1, w=weights[rows] ** 0.5), mean_age)
        for rows in (is_b, ~is_b)
    ]
    assert estimate == pytest.approx(at_mean[0] - at_mean[1]) and estimate > 0.1


@pytest.fixture(scope="module")
def by_authors():
    """Each of 14 authors has a mix of their own, and a party and a score that say nothing."""
    authors = np.arange(N) % 14
    chances = np.array([0.9, 0.1, 0.8, 0.5, 0.1, 0.7, 0.9, 0.2, 0.3, 0.6, 0.9, 0.2, 0.4, 0.6])
    metadata = {
        "author": [f"author {n}" for n in authors],
        "party": np.where(authors % 2, "left", "right"),
        "score": np.sin(np.arange(14) ** 2)[authors],
    }
    return with_first_theme_at(chances[authors], metadata)[0]


def test_every_comparison_takes_the_same_clusters_by_default(by_authors, tmp_path):
    lda = by_authors
    assert lda.effects("party", cluster="none").q_value.max() < 1e-6
    for compare in lda.effects, lda.prevalence, lda.words_by:
        pd.testing.assert_frame_equal(compare("party"), compare("party", cluster="author"))
        assert "values of author" in compare("party").attrs["description"]
    assert "14 values of author" in lda.effects("score").attrs["description"]
    for options in {}, {"by": "party"}:
        (headline,) = headlines(page_data(lda, tmp_path, **options), "party").values()
        assert "too few values of author to tell" in headline and "No topic" not in headline


def test_a_cluster_is_found_though_some_rows_lack_it_or_cross_the_groups(by_authors):
    metadata = by_authors.corpus_.metadata
    party = metadata.party.mask(metadata.index < 6, "left")
    author = metadata.author.mask(metadata.index >= N - 10)
    lda = fit(by_authors.corpus_.texts_at(range(N)), 2, {"party": party, "author": author})
    said = lda.effects("party").attrs["description"]
    assert "24 values of author" in said and f"{N:,} documents were used." in said


def test_five_questions_are_no_clusters(tmp_path):
    question = np.arange(N) % 5
    metadata = {"question": [f"Q{n}" for n in question], "trust": np.where(question < 2, "A", "B")}
    lda, _ = with_first_theme_at(np.array([0.9, 0.5, 0.1, 0.5, 0.3])[question], metadata)
    with pytest.warns(LadleWarning, match="may as well be one between the values of 'question'"):
        assert lda.effects("trust").q_value.max() < 1e-6
    assert "2 of 2 topics differ" in headlines(page_data(lda, tmp_path), "trust")["A"]


def test_a_headline_names_its_pair_and_the_clearest_pair_comes_first(tmp_path):
    group = np.repeat(["a", "b", "c"], [450, 350, 100])
    lda, _ = with_first_theme_at(np.where(group == "c", 0.9, 0.5), {"group": group})
    found = headlines(page_data(lda, tmp_path), "group")
    assert list(found) == ["c", "b"] and found["c"].startswith("c against a: 2 of 2 topics differ")
    assert found["b"].startswith("b against a: No topic differs")
    assert found["b"].endswith("But these groups do differ from a: c.")


@pytest.mark.parametrize(
    ("untreated", "treated"), [(0, 1), (False, True), ("No", "Yes"), ("control", "drug")]
)
def test_a_treatment_stands_against_its_absence(untreated, treated, tmp_path):
    is_treated = np.arange(300) >= 100
    metadata = {"arm": [treated if each else untreated for each in is_treated]}
    lda, topic = with_first_theme_at(np.where(is_treated, 0.8, 0.3), metadata)
    assert lda.effects("arm").estimate[topic] > 0.3
    (difference,) = page_data(lda, tmp_path)["differences"]
    (only,) = difference["terms"]
    assert (only["term"], difference["reference"]) == (str(treated), str(untreated))
    assert only["tests"][topic][0] > 0.3


@pytest.mark.parametrize("is_real", [False, True])
def test_a_trend_that_is_only_a_change_of_source_is_marked(is_real, tmp_path):
    random = np.random.default_rng(0)
    years = random.integers(2000, 2020, N)
    is_blog = random.random(N) < (years - 1999) / 21
    metadata = {
        "year": years,
        "source": np.where(is_blog, "blog", "paper"),
        "editor": [f"editor {year // 3}" for year in years],
    }
    chances = 0.9 - (years - 2000) / 25 if is_real else np.where(is_blog, 0.1, 0.9)
    lda, topic = with_first_theme_at(chances, metadata)
    caution = "" if is_real else "This trend vanishes with source held equal."
    trend = page_data(lda, tmp_path)["trend"]
    assert trend["falling"] == [[topic, [caution]]]
    assert trend["checked"][0].endswith("held equal: source.")  # editors only name eras


@pytest.mark.parametrize("has_vectors", [False, True])
def test_shares_and_effects_count_the_same_rows(has_vectors):
    """Group b has 100 blank rows, and 50 of only stop words, which a vector can place."""
    random, themes = np.random.default_rng(0), (np.arange(450) % 4 == 0).astype(int)
    texts = on_themes(random, themes[:300], purity=1) + ["It is"] * 50 + [""] * 100
    vectors = (np.eye(2, 8)[themes] + random.normal(0, 0.1, (450, 8))) * (np.arange(450) < 350)[
        :, None
    ]
    side = np.repeat(["a", "b", "only blanks"], [150, 290, 10])
    corpus = ladle.Corpus.from_texts(texts, metadata={"side": side}, max_df=1.0)
    lda = fit(corpus, 2, vectors=vectors if has_vectors else None)
    shares, effects = lda.prevalence("side"), lda.effects("side", reference="a")
    n_used = 350 if has_vectors else 300
    assert list(shares.documents) == [150, 150, n_used - 150, n_used - 150]
    np.testing.assert_allclose(shares.share[2:].to_numpy() - shares.share[:2], effects.estimate)
    for table in shares, effects:
        said = f"Of 450 rows: 100 blank, 0 no answer, 350 answered. {n_used} documents were used"
        said += "." if has_vectors else "; left out were 50 with no words"
        assert said in table.attrs["description"]
