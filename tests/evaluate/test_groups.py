"""Words by group, survey weights, interactions and added metadata."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import ladle
from ladle import LadleError
from ladle.errors import LadleWarning

N = 240


@pytest.fixture(scope="module")
def fitted():
    """Side b says t0_b within theme 0. A few authors each repeat a word of their own."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "author": np.arange(N) // 6,
            "side": np.array(["a", "b"])[np.arange(N) // 6 % 2],
            "sex": random.choice(["f", "m"], N, p=[0.6, 0.4]),
            "age": random.uniform(20, 80, N),
            "weight": random.lognormal(0, 0.8, N),
        }
    )
    documents = []
    for row in table.itertuples():
        theme = random.integers(3)
        words = [f"t{theme}_{n}" for n in random.integers(12, size=20)]
        words += ["t0_b"] * 2 if theme == 0 and row.side == "b" else []
        documents.append(words + [f"t{theme}_pet{row.author}"] * 8 * (row.author < 6))
    corpus = ladle.Corpus.from_tokens(documents, ids=[f"d{n}" for n in range(N)], metadata=table)
    return ladle.LDA(3, random_state=0).fit(corpus)


@pytest.fixture
def lda(fitted):
    return ladle.LDA.from_model(fitted.model_)


def test_the_planted_word_is_the_only_finding(lda):
    table = lda.words_by("side", cluster="author")
    assert list(table) == ["topic", "name", "group", "word", "count", "log_odds", "q_value"]
    (row,) = table[table.q_value < 0.05].to_dict("records")
    word = lda.vocabulary_.get_loc("t0_b")
    assert (row["group"], row["word"]) == ("b", "t0_b") and row["log_odds"] > 1
    assert row["count"] == np.sum(lda.assignments_[lda.corpus_.words == word] == row["topic"])
    assert lda.words_by("side", 2, cluster="author").groupby(["topic", "group"]).size().max() == 2


@pytest.mark.parametrize("chance", [0.5, 0.1])
def test_random_groups_seldom_have_a_finding_though_words_come_in_bursts(lda, chance):
    draws = np.random.default_rng(1).random((40, N // 6)) < chance
    tables = [lda.words_by(d.repeat(6), cluster="author") for d in draws if d.any()]
    assert np.mean([(table.q_value < 0.05).any() for table in tables]) <= 0.1


def test_words_by_period(lda):
    years = np.where(lda.corpus_.metadata.side == "a", 1850, 1950) + np.arange(N) % 40
    for options, group in ({"period": "century"}, 1900), ({"periods": 2}, "1950-1989"):
        best = lda.words_by(years, **options).sort_values("q_value").iloc[0]
        assert (best.word, best.group) == ("t0_b", group)
    with pytest.raises(LadleError, match="period='decade'"):
        lda.words_by(years)
    with pytest.raises(LadleError, match="No document is in the period 1900"):
        lda.prevalence(years, periods="1800-1899,1900,1901-2000")


def test_a_corpus_with_no_word_to_test_gives_an_empty_table():
    lda = ladle.LDA(9, max_iter=2, tol=0).fit([["a", "b"], ["c"], [], ["a"]])
    table = lda.words_by([*"xyzx"])
    assert table.empty and "q_value" in table


def jackknifed(formula, data):
    """Estimates and errors by fitting statsmodels again without each author."""
    whole = smf.wls(formula, data, weights=data.weight).fit().params
    parts = [data[data.author != author] for author in data.author.unique()]
    moved = pd.DataFrame([smf.wls(formula, p, weights=p.weight).fit().params for p in parts])
    return whole, np.sqrt((len(parts) - 1) * moved.var(ddof=0))


@pytest.mark.parametrize(
    ("options", "formula", "terms"),
    [
        ({"controls": ["age"]}, "side + age", {"b": "side[T.b]"}),
        ({"interaction": "sex"}, "side * sex", {"b": "side[T.b]", "b × m": "side[T.b]:sex[T.m]"}),
        (
            {"interaction": "age"},
            "side * centred",
            {"b": "side[T.b]", "b × age (per unit)": "side[T.b]:centred"},
        ),
    ],
)
def test_weighted_effects_and_interactions_match_statsmodels(lda, options, formula, terms):
    data = lda.corpus_.metadata.assign(
        y=lda.doc_topic_[:, 1], centred=lambda d: d.age - np.average(d.age, weights=d.weight)
    )
    estimates, errors = jackknifed(f"y ~ {formula}", data)
    table = lda.effects("side", reference="a", cluster="author", weights="weight", **options)
    ours = table[table.topic == 1]
    assert ours.term.tolist() == list(terms)
    np.testing.assert_allclose(ours.estimate, estimates[list(terms.values())], rtol=1e-8)
    np.testing.assert_allclose(ours.std_error, errors[list(terms.values())], rtol=1e-8)
    assert "weighted by weight" in table.attrs["description"]


def test_weighted_degrees_of_freedom_follow_their_definition(lda):
    data = lda.corpus_.metadata
    x, w = np.column_stack([np.ones(N), data.side == "b"]), data.weight.to_numpy()

    def slope_weights(kept):
        return np.linalg.solve(x.T * (w * kept) @ x, x.T * (w * kept))[1]

    moves = np.array([slope_weights(data.author.to_numpy() != g) for g in range(N // 6)])
    moves -= slope_weights(1)
    covariances = moves @ moves.T
    table = lda.effects("side", cluster="author", weights="weight")
    assert table.df[0] == pytest.approx(covariances.trace() ** 2 / np.square(covariances).sum())


def test_weighted_prevalence_matches_statsmodels(lda):
    from scipy.stats import t

    data = lda.corpus_.metadata.assign(y=lda.doc_topic_[:, 0])
    estimates, errors = jackknifed("y ~ 1", data[data.side == "a"])
    row = lda.prevalence("side", cluster="author", weights="weight").iloc[0]
    assert row.share == pytest.approx(estimates.iloc[0]) and row.documents == N // 2
    assert t.ppf(0.975, 19) < (row.high - row.share) / errors.iloc[0] < t.ppf(0.975, 3)
    same = lda.prevalence("side", cluster="author", weights=np.full(N, 7))
    pd.testing.assert_frame_equal(same, lda.prevalence("side", cluster="author"))


def test_rows_without_a_weight_are_counted_and_bad_weights_refused(lda):
    weights = np.r_[0, np.nan, np.ones(N - 2)]
    assert "2 with a missing value" in lda.effects("sex", weights=weights).attrs["description"]
    with pytest.warns(LadleWarning, match="2 documents have no weight"):
        assert lda.prevalence("sex", weights=weights).documents.sum() == 3 * (N - 2)
    for bad in -np.ones(N), "side", np.zeros(N):
        with pytest.raises(LadleError, match="must be numbers above 0"):
            lda.effects("sex", weights=bad)
    with pytest.raises(LadleError, match="every combination"):
        lda.effects("side", interaction="side")


def test_metadata_is_joined_by_id_whatever_the_order_and_is_saved(lda, tmp_path):
    table = pd.DataFrame({"ID": [f"d{n}" for n in range(1, N + 2)], "score": range(1, N + 2)})
    with pytest.warns(LadleWarning) as caught:
        assert lda.add_metadata(table.sample(frac=1, random_state=0)) is lda
    assert str(caught[0].message).endswith("(1): d0.")
    assert f"d{N}" in str(caught[1].message) and "(2)" in str(caught[1].message)
    lda.save(tmp_path / "model.ladle")
    scores = ladle.load(tmp_path / "model.ladle").resume(2).corpus_.metadata.score
    assert scores.isna()[0] and scores[1:].tolist() == list(range(1, N))


def test_metadata_can_be_joined_on_a_column_and_to_passages(lda, fitted):
    lda.add_metadata({"author": np.arange(40.0), "town": [*"xy"] * 20}, on="author")
    assert (lda.corpus_.metadata.town == np.where(np.arange(N) // 6 % 2, "y", "x")).all()
    assert "town" not in fitted.corpus_.metadata
    texts = pd.DataFrame({"id": ["p", "q"], "text": ["Comets orbit stars. " * 30] * 2})
    corpus = ladle.Corpus.read(texts, split=20, min_df=1, max_df=1.0)
    split = ladle.LDA(2, max_iter=2, tol=0).fit(corpus)
    joined = split.add_metadata({"id": ["q", "p"], "kind": ["Q", "P"]}).corpus_.metadata
    assert len(joined) > 2 and joined.kind.tolist() == joined.source_id.str.upper().tolist()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"id": ["d1", "d1"], "x": [1, 2]}, "rows that differ for the same id: d1"),
        ({"id": ["e1"], "x": [1]}, "doesn't match"),
        ({"id": ["d1"], "side": ["c"]}, "no new column"),
        ({"key": ["d1"], "x": [1]}, "no column 'id'"),
        (3, "as a table"),
    ],
)
def test_bad_metadata_is_refused_and_changes_nothing(lda, table, message):
    with pytest.raises(LadleError, match=message):
        lda.add_metadata(table)
    assert lda.corpus_.metadata.shape == (N, 5)


def test_ids_from_1_are_not_joined_to_row_numbers_from_0():
    lda = ladle.LDA(2, max_iter=2, tol=0).fit([["a", "b"]] * 10)
    with pytest.raises(LadleError, match="row numbers from 0"):
        lda.add_metadata({"id": range(1, 11), "x": range(10)})


def test_the_commands_join_a_file_and_give_pythons_numbers(here, table, tmp_path):
    here(f"train {table} -k 3 -o {tmp_path}/out --sweeps 20")
    model = tmp_path / "out" / "model.ladle"
    rows = "".join(f"{id};{n % 4 + 1},5\n" for n, id in enumerate(ladle.load(model).corpus_.ids))
    (tmp_path / "more.csv").write_text(f"Survey weights\n\nId;weight\n{rows}")
    assert "weight" in here(f"metadata {model} {tmp_path}/more.csv").out
    assert "weight" in pd.read_csv(tmp_path / "out" / "documents.csv")
    lda = ladle.load(model)
    printed = json.loads(here(f"effects {model} --by theme --weights weight --json").out)
    expected = lda.effects("theme", weights=np.arange(90) % 4 + 1.5).estimate
    assert [row["estimate"] for row in printed] == expected.tolist()
    printed = json.loads(here(f"words {model} --by date --periods 2 --json").out)
    assert [row["word"] for row in printed] == lda.words_by("date", periods=2).word.tolist() != []
