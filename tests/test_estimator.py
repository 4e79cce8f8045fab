import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import samples
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import ladle


class WholeNumberLDA(ladle.LDA):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True  # makes the checks feed whole numbers
        return tags


@parametrize_with_checks([WholeNumberLDA(3, max_iter=20)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_pipeline_grid_search_and_pandas_output():
    lda = ladle.LDA(max_iter=100, random_state=0).set_output(transform="pandas")
    search = GridSearchCV(
        make_pipeline(CountVectorizer(), lda), {"lda__n_components": [1, 3]}, cv=2
    )
    mixes = search.fit(samples.texts()).transform(samples.texts(4))
    assert list(mixes) == ["topic_0", "topic_1", "topic_2"]


def test_topics_are_the_themes(fitted):
    found = {frozenset(words) for words in fitted.topics().words}
    assert found == {frozenset(words.split()) for words in samples.THEMES.values()}
    assert fitted.top_documents(0, 5).theme.nunique() == 1
    assert "<b>" not in fitted.rename({0: "<b>"})._repr_html_()


def test_every_kind_of_input_gives_the_same_mix(fitted):
    expected = fitted.transform(["The ORBIT of the comet's rocket"])
    words = ["rocket", "orbit", "comet"]
    counts = pd.DataFrame([[1, 1, 1]], columns=words)
    for data in (
        [words],
        counts,
        [fitted.vocabulary_.isin(words) * 1],
        (t for t in [" ".join(words)]),
    ):
        np.testing.assert_array_equal(fitted.transform(data), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).transform([words]), expected)


def test_a_new_corpus_goes_through_the_training_steps(fitted):
    texts = samples.texts(6, seed=1)
    cut_otherwise = ladle.Corpus.from_texts(texts, max_features=2)
    np.testing.assert_array_equal(fitted.transform(cut_otherwise), fitted.transform(texts))


def test_fit_transform_reads_its_input_once():
    lda = ladle.LDA(3, max_iter=60, random_state=0)
    np.testing.assert_array_equal(
        lda.fit_transform(iter(samples.texts())), lda.transform(samples.texts())
    )


def test_unknown_words_are_counted_and_leave_the_prior(fitted):
    assert fitted.count_unknown(["the zebra orbit", None]).tolist() == [1, 0]
    with pytest.warns(match="Most words are unknown"):
        mix = fitted.transform(["zebra quagga"])[0]
    np.testing.assert_allclose(mix, fitted.doc_topic_prior_ / fitted.doc_topic_prior_.sum())


@pytest.mark.parametrize(
    ("data", "cause"), [("orbit", "single string"), (np.ones((2, 4)), "has 4 features")]
)
def test_bad_new_input(fitted, data, cause):
    with pytest.raises(ladle.LadleError, match=cause):
        fitted.transform(data)


def test_a_table_of_counts_names_the_features(tmp_path):
    counts = pd.DataFrame([[3, 0, 1], [0, 2, 2]], columns=["orbit", "flour", "derby"], index=[7, 9])
    lda = ladle.LDA(2, max_iter=5).set_output(transform="pandas")
    mixes = lda.fit_transform(counts)
    assert (list(mixes.index), list(mixes)) == ([7, 9], ["topic_0", "topic_1"])
    lda.save(tmp_path / "model.ladle")
    for same in lda, ladle.load(tmp_path / "model.ladle"), pickle.loads(pickle.dumps(lda)):
        assert list(same.feature_names_in_) == list(counts)
    with pytest.raises(ValueError, match="feature_names_in_"):
        lda.get_feature_names_out(["a", "b", "c"])
    assert not hasattr(lda.fit(counts.to_numpy()), "feature_names_in_")


@pytest.mark.parametrize("columns", ["body", ["body"], ["orbit", "flour"]], ids=str)
def test_inside_a_column_transformer(columns):
    frame = pd.DataFrame({"body": samples.texts(9), "stars": range(9)}, index=range(10, 19))
    frame = frame.assign(orbit=frame.body.str.count("orbit"), flour=frame.body.str.count("flour"))
    lda = ladle.LDA(2, max_iter=30, random_state=0)
    both = ColumnTransformer([("lda", lda, columns), ("kept", "passthrough", ["stars"])])
    table = both.set_output(transform="pandas").fit_transform(frame)
    assert (
        list(table)
        == list(both.get_feature_names_out())
        == ["lda__topic_0", "lda__topic_1", "kept__stars"]
    )
    assert table.index.equals(frame.index)
    np.testing.assert_array_equal(table.iloc[:, :2], lda.fit_transform(frame[columns]))


def test_export_and_load_mallet(fitted, tmp_path):
    tables = fitted.export(tmp_path / "tables", to="csv").files
    np.testing.assert_allclose(pd.read_csv(tables[0], index_col="word").T, fitted.topic_word_)
    (state, _), commands = fitted.export(tmp_path / "new" / "mallet", to="mallet")
    assert commands[1].startswith("mallet train-topics")
    back = ladle.load_mallet(state)
    np.testing.assert_array_equal(back.assignments_, fitted.assignments_)
    np.testing.assert_array_equal(back.doc_topic_prior_, fitted.doc_topic_prior_)
    with pytest.raises(ladle.LadleError, match="csv, xlsx, docx or mallet"):
        fitted.export(tmp_path, to="stata")


def test_the_command_line_starts_without_the_slowest_imports():
    code = "import sys, ladle.cli.actions; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ladle.runs.jobs" in loaded and {"sklearn", "scipy.stats", "scipy.optimize"}.isdisjoint(
        loaded
    )
