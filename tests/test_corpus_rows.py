import numpy as np
import pandas as pd
import pytest
import samples
from sklearn.model_selection import GridSearchCV, train_test_split

import ladle

IS_SPACE = np.arange(90) % 3 == 1


@pytest.mark.parametrize(
    "rows", [slice(5, 50, 7), [80, 3, 3, -1], IS_SPACE, pd.Series(IS_SPACE), []], ids=range(5)
)
def test_everything_follows_its_row(table, fitted, rows):
    corpus = ladle.Corpus.read(table)
    part, places = corpus[rows], np.arange(90)[rows]
    assert part.shape == (len(places), 30) and part.vocabulary.equals(corpus.vocabulary)
    assert list(part.ids) == list(corpus.ids[places])
    assert list(part.metadata.theme) == list(corpus.metadata.theme[places])
    assert part.texts_at(range(len(part))) == [samples.texts()[place] for place in places]
    assert (part.to_matrix() != corpus.to_matrix()[places]).nnz == 0
    np.testing.assert_array_equal(fitted.transform(part), fitted.transform(corpus)[places])


@pytest.mark.parametrize("rows", [3, "a", [0.5], [90], [True, False], (1, 2)], ids=repr)
def test_what_names_no_rows(table, rows):
    with pytest.raises(ladle.LadleError):
        ladle.Corpus.read(table)[rows]


def test_a_model_of_some_rows_is_whole(tmp_path):
    corpus = ladle.Corpus.from_texts(samples.texts())
    lda = ladle.LDA(3, keywords={"Space": ["comet orbit", "lunar"]}, max_iter=20).fit(corpus[45:])
    lda.save(tmp_path / "model.ladle")
    lda = ladle.load(tmp_path / "model.ladle").resume(2, add=["comet"])
    assert list(lda.corpus_.ids) == list(range(45, 91))
    lda.report(tmp_path / "report.html")


def test_scikit_learn_splits_a_corpus(table):
    corpus = ladle.Corpus.read(table)
    train, test = train_test_split(corpus, test_size=10, random_state=0)
    assert (len(train), len({*train.ids, *test.ids})) == (80, 90)
    search = GridSearchCV(ladle.LDA(max_iter=40, random_state=0), {"n_components": [1, 3]}, cv=2)
    assert search.fit(corpus).best_params_ == {"n_components": 3}
