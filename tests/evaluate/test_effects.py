import json
import warnings

import numpy as np
import pandas as pd
import pytest
import samples
import scipy.linalg
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests

import ladle
from ladle import plot
from ladle.corpus.variables import as_numbers, variable_of
from ladle.errors import LadleWarning
from ladle.evaluate.comparisons import comparison_for
from ladle.evaluate.groups import groups_in
from ladle.evaluate.regression import curve
from ladle.evaluate.trends import trends
from ladle.options.groups import Question
from ladle.storage.migrations import _sources


@pytest.fixture(scope="module")
def lda():
    """Authors are in one party. Topic 0 rises and falls with the years, as does party c."""
    random = np.random.default_rng(0)
    author = np.repeat(np.arange(40), random.integers(1, 40, 40))
    n = len(author)
    year = (1960 + 1.2 * author + random.integers(0, 12, n)).astype(int)
    party = np.where((abs(author - 20) < 8) & (author % 4 > 0), "c", np.where(author % 3, "a", "b"))
    table = pd.DataFrame({"author": [f"p{a}" for a in author], "party": party, "year": year})
    table["stars"], table["region"] = random.integers(1, 6, n), random.choice(list("nsew"), n)
    hump = np.exp(-(((year - 1990) / 10) ** 2))
    alphas = np.column_stack([0.3 + 3 * hump, 0.4 * table.stars, np.full(n, 2), np.full(n, 2)])
    mixes = np.array([random.dirichlet(row) for row in alphas])
    counts = random.multinomial(80, mixes @ np.kron(np.eye(4), np.full(5, 0.2)))
    counts[:3] = 0
    table.loc[2:6, "region"] = None
    keywords = {f"t{k}": [str(5 * k)] for k in range(4)}
    corpus = ladle.Corpus.from_matrix(counts, metadata=table)
    return ladle.LDA(4, keywords=keywords, max_iter=100, random_state=0).fit(corpus)


def freedom_of(design, groups):
    """Bell and McCaffrey's, from each cluster's move as a linear function of the shares."""
    whole = np.linalg.pinv(design, 1e-10)
    moves = np.array(
        [whole - np.linalg.pinv(design * (groups != g)[:, None], 1e-10) for g in set(groups)]
    )
    covariances = (move @ move.T for move in moves.transpose(1, 0, 2))
    return [np.trace(each) ** 2 / np.square(each).sum() for each in covariances]


@pytest.mark.filterwarnings("ignore:Each value of", "ignore:These have fewer")
@pytest.mark.parametrize("cluster", ["author", "region", "none"])
def test_estimates_are_statsmodels_and_errors_those_of_refitting_without_each_cluster(lda, cluster):
    table = lda.effects(
        "party", controls=["year", "stars", "region"], cluster=cluster, reference="B"
    )
    data, shares = lda.corpus_.metadata[7:], lda.doc_topic_[7:]
    years = data.year.to_numpy(float)
    columns = data.party == "a", data.party == "c", curve(years)(years)
    levels = pd.get_dummies(data.stars), pd.get_dummies(data.region)
    design = np.column_stack([*columns, *levels]).astype(float)
    with warnings.catch_warnings(action="ignore"):  # the columns are not independent
        expected = [sm.OLS(shares[:, k], design).fit().params[:2] for k in range(4)]
    np.testing.assert_allclose(table.estimate, np.ravel(expected), atol=1e-10)
    groups = np.arange(len(data)) if cluster == "none" else data[cluster].to_numpy()
    refits = np.array(
        [
            np.linalg.lstsq(design[groups != g], shares[groups != g], 1e-10)[0][:2].T.ravel()
            for g in set(groups)
        ]
    )
    n = len(refits)
    np.testing.assert_allclose(table.std_error, refits.std(axis=0) * (n - 1) ** 0.5, rtol=1e-6)
    if cluster != "none":  # with over 300 clusters, the lightest are paired with none
        np.testing.assert_allclose(table.df[:2], freedom_of(design, groups)[:2], rtol=1e-6)
    np.testing.assert_allclose(table.df[:2], freedom_of(design, groups)[:2], rtol=0.01)
    student = stats.t(table.df, table.estimate, table.std_error)
    np.testing.assert_allclose([table.low, table.high], student.interval(0.95))
    np.testing.assert_allclose(table.p_value, 2 * np.minimum(student.cdf(0), student.sf(0)))
    np.testing.assert_allclose(table.q_value, multipletests(table.p_value, method="fdr_bh")[1])
    assert list(table.term[:2]) == ["a", "c"]
    assert f"treat the {n} " in table.attrs["description"]
    assert "3 with no words and 4 with a missing value" in table.attrs["description"]


def test_a_true_slope_is_found_and_a_difference_that_is_only_time_is_not(lda):
    slope = lda.effects("stars", cluster="author").iloc[1]
    assert slope.term == "stars (per unit)"
    assert slope.low > 0.02 and slope.q_value < 0.001
    raw, held = (
        lda.effects("party", controls=controls, cluster="author").query(
            "topic == 0 and term == 'c'"
        )
        for controls in ((), "year")
    )
    assert raw.q_value.item() < 0.001 and held.q_value.item() > 0.05


def test_dates_give_a_slope_for_each_year(lda):
    years = lda.corpus_.metadata.year
    dated = lda.effects(pd.Series([f"31/12/{year}" for year in years], name="day"))
    assert dated.term[0] == "day (per year)"
    np.testing.assert_allclose(dated.estimate, lda.effects("year").estimate, atol=1e-6)


def test_labels_drawn_for_each_cluster_are_called_different_as_often_as_they_should_be(lda):
    random, authors = np.random.default_rng(1), pd.factorize(lda.corpus_.metadata.author)[0]
    labels = [random.permutation(["x", "y"] * 20)[authors] for _ in range(150)]
    with warnings.catch_warnings(action="ignore"):
        right, wrong = (
            np.mean([lda.effects(by, cluster=cluster).p_value < 0.05 for by in labels])
            for cluster in ("author", None)
        )
    assert 0.025 < right < 0.075 < 0.15 < wrong


def test_a_nested_column_is_the_cluster_unless_another_is_asked_for(lda):
    for call in lda.effects, lda.prevalence:
        assert call("party").equals(call("party", cluster="author"))
        assert not call("party").equals(call("party", cluster="none"))
        assert call("region").equals(call("region", cluster="none"))


def test_a_level_with_one_cluster_is_not_tested(lda):
    data = lda.corpus_.metadata
    with pytest.warns(LadleWarning, match="can't be tested: alone"):
        table = lda.effects(data.party.where(data.author != "p5", "alone"), cluster="author")
    assert list(table.q_value.isna()) == list(table.term == "alone")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"by": "prty"}, "prty"),
        ({"controls": ["nope"]}, "nope"),
        ({"cluster": "nope"}, "nope"),
        ({"by": [1, 2]}, "a value for each"),
        ({"reference": "z"}, "no level 'z'"),
        ({"controls": ["stars", "author"]}, "control 'author' determines 'party'"),
        ({"by": "year", "controls": ["year"]}, "determines"),
        ({"cluster": "party"}, "too few clusters"),
    ],
)
def test_questions_that_have_no_answer(lda, options, cause):
    with pytest.raises(ladle.LadleError, match=cause):
        lda.effects(**{"by": "party"} | options)


def test_one_level_and_two_clusters(lda):
    n = len(lda.corpus_)
    with pytest.raises(ladle.LadleError, match="single level"):
        lda.effects(["same"] * n)
    with pytest.raises(ladle.LadleError, match="too few clusters: 2"):
        lda.effects("party", cluster=np.arange(n) % 2)


def test_prevalence_within_groups_by_the_same_jackknife(lda):
    table = lda.prevalence("year", within="party", cluster="author", period="decade")
    row = table.set_index(["year", "party", "topic"]).loc[1980, "a", 2]
    data = lda.corpus_.metadata.assign(share=lda.doc_topic_[:, 2]).query(
        "party == 'a' and 1980 <= year < 1990"
    )
    refits = np.array([data.share[data.author != author].mean() for author in set(data.author)])
    error = refits.std() * (len(refits) - 1) ** 0.5
    (freedom,) = freedom_of(np.ones((len(data), 1)), data.author.to_numpy())
    assert (row.share, row.documents) == (pytest.approx(data.share.mean()), len(data))
    assert (row.low, row.high) == pytest.approx(stats.t.interval(0.95, freedom, row.share, error))
    assert freedom < len(refits) - 2
    alone = lda.prevalence("author", cluster="author")
    assert alone.low.isna().all() and alone.high.isna().all()


def test_a_trend_has_the_degrees_of_freedom_of_each_point(lda):
    corpus = lda.corpus_
    years, authors = corpus.metadata.year.to_numpy(float)[3:], corpus.metadata.author.to_numpy()[3:]
    along = variable_of(corpus.metadata.year)
    (trend,) = trends(
        lda.model_, along, comparison_for(lda.model_, Question(by="year", cluster="author"))
    )
    spline, point = curve(years, len(set(authors)) // 5), trend.points[30]
    # In this basis, the first coefficient is the curve's value at the point.
    change = np.linalg.inv([spline(point), *scipy.linalg.null_space([spline(point)]).T])
    design, shares = spline(years) @ change, lda.doc_topic_[3:, 2]
    refits = [
        np.linalg.lstsq(design[authors != g], shares[authors != g])[0][0] for g in set(authors)
    ]
    error = np.std(refits) * (len(refits) - 1) ** 0.5
    expected = stats.t.interval(0.95, freedom_of(design, authors)[0], trend.mean[30, 2], error)
    assert (trend.low[30, 2], trend.high[30, 2]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("values", "is_time"),
    [
        (["2003-04", "2004-05", "2005-06"], False),
        (["2010/11", "2011/12", "2009/10"], False),
        (["8.13.10", "8.14.11", "9.2.10"], False),
        (["1.2.10", "1.3.11", "1.4.12", "1.5.13", "1.6.0"], False),
        (pd.Categorical(["2003-04-01", "2003-05-01", "2003-06-01"]), False),
        (pd.Categorical([2001, 2002, 2003]), False),
        (["2003-04", "2003-05", "2004-05"], True),
        (["13.8.10", "14.8.11", "2.9.10"], True),
        (["08.13.10", "08.14.11", "09.02.10"], True),
        (["2001", "2002", "2003", "n/a"], True),
    ],
)
def test_prevalence_and_effects_type_a_column_alike(lda, values, is_time):
    column = pd.Series(values, name="when").take(np.arange(len(lda.corpus_)) % len(values))
    assert lda.effects(column).term[0].startswith("when (per") == is_time
    assert (groups_in(lda.model_.is_placed, column).positions is not None) == is_time
    if not is_time:
        assert set(lda.prevalence(column).when) == set(values)


def test_a_period_must_be_one_that_the_column_has(lda):
    with pytest.raises(ladle.LadleError, match="only years"):
        lda.prevalence("year", period="month")
    assert lda.prevalence("year", period="year").equals(lda.prevalence("year"))
    as_levels = lda.corpus_.metadata.year.astype("category")
    assert lda.prevalence(as_levels, period="decade").equals(
        lda.prevalence("year", period="decade")
    )


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["4,5", "n/a", "3", "1,5e0"], [4.5, np.nan, 3, 1.5]),
        (["1.234,5", " 2 ", "\u22121"], [1234.5, 2, -1]),
        (["1,234.50", "1,000", "1E3"], [1234.5, 1000, 1000]),
        (["1.10", "1.250", ""], [1.1, 1.25, np.nan]),
        (["007", "008"], None),
        (["1", "two"], None),
        (["1.2.3", "4"], None),
    ],
)
def test_numbers_as_people_type_them(typed, expected):
    found = as_numbers(pd.Series(typed, dtype=object))
    np.testing.assert_equal(None if found is None else list(found), expected)


def test_a_comma_that_could_mean_either():
    with pytest.raises(ladle.LadleError, match="ambiguous"):
        as_numbers(pd.Series(["1,234", "12"]))


def test_passages_are_clustered_by_their_source(table):
    lda = ladle.LDA(3, max_iter=30).fit(ladle.Corpus.read(table, split=14))
    assert list(lda.corpus_.metadata.source_id[:3]) == ["000", "000", "001"]
    assert "the 90 source documents" in lda.effects("theme").attrs["description"]
    assert lda.prevalence("theme").equals(lda.prevalence("theme", cluster="source_id"))
    assert not lda.prevalence("theme").equals(lda.prevalence("theme", cluster=None))
    lda.resume(1, add=samples.texts(2)).resume(1, add=[["oven"]])
    assert list(lda.corpus_.metadata.source_id[-6:]) == ["089", "90", "90", "91", "91", "92"]
    ids = ["a#1", "a#2", "a#1", "a#2", "a#3", "no#7", "b#1", 4]
    assert _sources(ids) == ["a"] * 5 + ["no#7", "b#1", "4"]


def test_figures_show_the_tables_numbers(lda):
    table = lda.effects("party", cluster="author")
    dots = plot.effects(table).axes[1].collections[1].get_offsets()[:, 0]
    np.testing.assert_allclose(dots, 100 * table.estimate[table.term == "c"])
    figure = plot.trends(lda, "year", [0], within="region", cluster="author")
    for line in figure.axes[0].lines[:4]:
        assert abs(line.get_xdata()[line.get_ydata().argmax()] - 1990) < 6


def test_the_commands(lda, here, tmp_path):
    lda.save("m.ladle")
    line = "effects m.ladle --by party --controls year,stars --cluster-by author"
    expected = lda.effects("party", controls=["year", "stars"], cluster="author")
    printed = here(f"{line} --json -o effects.csv")
    for table in pd.DataFrame(json.loads(printed.out)), pd.read_csv("effects.csv"):
        pd.testing.assert_frame_equal(table, expected, check_dtype=False)
    assert "year (as a smooth curve), stars (as levels)" in printed.err
    assert "3 with no words" in here(line).err
    assert "--force" in here(f"{line} -o effects.csv", 2).err
    here(f"{line} -o effects.svg")
    line = "prevalence m.ladle --by year --within party --cluster-by author"
    expected = lda.prevalence("year", within="party", cluster="author")
    pd.testing.assert_frame_equal(pd.DataFrame(json.loads(here(f"{line} --json").out)), expected)
    here(f"{line} -o trends.png")
    assert (tmp_path / "trends.png").read_bytes().startswith(b"\x89PNG")
    here("report m.ladle -o page.html --by stars --controls region --cluster-by author")
    assert "controls for region (as levels)" in (tmp_path / "page.html").read_text("utf-8")
    assert "nope" in here("report m.ladle -o other.html --controls nope", 2).err
