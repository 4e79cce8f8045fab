"""Documents that are added to a model follow the rules that its own were read by."""

import numpy as np
import pandas as pd
import pytest
import samples

import ladle
from ladle.errors import LadleWarning

MORE = ["comet zebra surname"] + ["comet zebra"] * 3 + ["comet yak"] * 8 + ["yak"] * 4


def fitted_with(**options):
    corpus = ladle.Corpus.from_texts(samples.texts(30), **options)
    return ladle.LDA(3, max_iter=20, random_state=0).fit(corpus)


@pytest.mark.parametrize(
    "added", [MORE, [text.split() for text in MORE], ladle.Corpus.from_texts(MORE)]
)
@pytest.mark.parametrize(
    ("options", "new"),
    [
        ({}, ["surname", "yak", "zebra"]),
        ({"min_df": 4}, ["yak", "zebra"]),
        ({"min_df": 0.1}, ["yak"]),
        ({"max_df": 10}, ["surname", "zebra"]),
        ({"max_features": 31}, ["yak"]),
    ],
)
def test_new_words_must_meet_the_models_pruning(options, new, added):
    lda = fitted_with(**options)
    n_words = len(lda.vocabulary_)
    assert sorted(lda.resume(2, add=added).vocabulary_[n_words:]) == new


def test_the_command_prunes_as_python_does(here):
    pd.DataFrame({"body": MORE}).to_csv("more.csv", index=False)
    here("train texts.csv -k 3 --sweeps 20 --min-df 10 -o out")
    here("resume out/model.ladle --add more.csv --sweeps 2")
    assert list(ladle.load("out/model.ladle").vocabulary_[30:]) == ["yak"]


@pytest.mark.parametrize("split", ["", "--split 14"])
def test_row_ids_go_on_after_dropped_copies(here, split, tmp_path):
    texts = samples.texts(10)
    (tmp_path / "first.txt").write_text("\n".join(texts[:3] + texts + texts[:2]))
    (tmp_path / "more.txt").write_text("\n".join(samples.texts(2, seed=1)))
    here(f"train first.txt -k 3 --sweeps 20 --drop-duplicates {split} -o out")
    here("resume out/model.ladle --add more.txt --sweeps 2")
    ids = ladle.load("out/model.ladle").resume(1, add=["comet"]).corpus_.ids
    assert ids.is_unique
    assert [*dict.fromkeys(str(id).split("#")[0] for id in ids)][-3:] == ["15", "16", "17"]


@pytest.mark.parametrize(
    ("first", "later", "expected"),
    [
        ([1, 2], [None, [1, 2]], [1, 2, "(missing)"]),
        ([1, 2], [None, ["1", "many"]], ["1", "2", "many", "(missing)"]),
        ([1.0, 2.5], [["1", "many"]], ["1", "2.5", "many"]),
        ([2**53 + 1, 2], [None], [2, 2**53 + 1, "(missing)"]),
        (pd.Categorical([2, 1], [2, 1]), [["1", "0"], None], [2, 1, "0", "(missing)"]),
    ],
)
def test_a_value_keeps_one_spelling(first, later, expected):
    def corpus(values, seed):
        return ladle.Corpus.from_texts(
            samples.texts(2, seed), metadata=None if values is None else {"n": values}
        )

    lda = ladle.LDA(2, max_iter=4).fit(corpus(first, 0))
    for seed, values in enumerate(later, 1):
        lda.resume(1, add=corpus(values, seed))
    assert list(map(repr, lda.prevalence("n").query("topic == 0").n)) == list(map(repr, expected))


def test_a_named_topic_that_added_documents_take_over_is_named(recwarn):
    lda = fitted_with().rename({0: "First", 1: "Second", 2: "Third"})
    lda.resume(add=samples.texts(9, seed=1))
    assert not [warning for warning in recwarn if "changed much" in str(warning.message)]
    novel, random = [f"novel{letter}" for letter in "abcdefghij" * 3], np.random.default_rng(0)
    others = [" ".join(random.permutation(novel)) for _ in range(100)]
    with pytest.warns(LadleWarning, match=r"changed much.*\((First|Second|Third)\)"):
        lda.resume(add=others)
