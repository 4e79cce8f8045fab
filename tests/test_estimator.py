import pickle

import numpy as np
import pandas as pd
import pytest
import samples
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


@pytest.mark.filterwarnings("ignore")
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
