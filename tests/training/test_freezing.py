"""Adding documents while the earlier ones stay as they are."""

import itertools
import pickle
import shlex

import numpy as np
import pytest
import reference
import samples

import ladle
from ladle.report import commands, methods

NEW = [f"{text} quasar" for text in samples.texts(30, seed=1)]


@pytest.mark.parametrize("sampler", ["dense", "sparse"])
@pytest.mark.parametrize("keywords", [None, {"first": ["a", "d"]}])
def test_the_new_tokens_follow_their_exact_posterior(sampler, keywords):
    old, new = [list("aabd"), list("bcde"), list("dde")], [list("ab"), list("bf")]
    alpha, eta, n_states = np.array([0.3, 0.9]), 0.4, 4000
    lda = ladle.LDA(2, doc_topic_prior=alpha, topic_word_prior=eta, keywords=keywords)
    lda.set_params(sampler=sampler, max_iter=2 * n_states, n_averaged=n_states, tol=0, n_starts=0)
    fixed = lda.set_params(random_state=0).fit(old).assignments_
    lda.resume(3 * n_states, new, freeze=True)

    corpus, priors = lda.corpus_, np.full((2, 6), eta)
    for word in keywords["first"] if keywords else ():
        place = corpus.vocabulary.get_loc(word)
        priors[0, place] += corpus.frequencies()[place]
    states = [np.array([*fixed, *topics]) for topics in itertools.product(range(2), repeat=4)]
    weights = np.exp([reference.log_joint(corpus, state, 2, alpha, priors) for state in states])
    counts = np.average([reference.counts(corpus, state, 2)[0] for state in states], 0, weights)
    np.testing.assert_allclose(lda.doc_topic_[3:], (counts[3:] + alpha) / (2 + 1.2), atol=0.012)


@pytest.mark.parametrize("kind", ["plain", "merged", "vectors", "merged vectors", "codes", "eta"])
def test_earlier_mixes_stay_on_any_threads_and_after_saving(kind, tmp_path):
    old, new, themes = {}, {}, np.arange(90) % 3
    if "vectors" in kind:
        old, new = {"vectors": np.eye(3)[themes]}, {"vectors": np.eye(3)[themes[:30]]}
    if kind == "codes":
        old, new = {"labels": ["a", "b", "c"] * 30}, {"labels": ["b", None, None] * 10}
    lda = ladle.LDA(4, topic_word_prior="per_word" if kind == "eta" else None, random_state=0)
    lda.fit(samples.texts(), **old)
    if "merged" in kind:
        lda = lda.refine(
            merge=[int(lda.doc_topic_[0].argmax()), int(lda.doc_topic_.sum(0).argmin())]
        )
    lda.save(tmp_path / "before.ladle")
    mixes, topics = lda.doc_topic_, lda.assignments_
    lda.set_params(n_jobs=2, checkpoint=tmp_path / "after.ladle").resume(
        add=NEW, freeze=True, **new
    )
    np.testing.assert_array_equal(lda.doc_topic_[:90], mixes)
    np.testing.assert_array_equal(lda.assignments_[: len(topics)], topics)
    nearest = (lda.doc_topic_[90:] @ mixes.T).argmax(axis=1)
    if kind == "codes":  # the first of every three is coded against its words
        assert not lda.doc_topic_[90::3, [0, 2]].any()
        assert (themes[nearest][1::3] == 1).all()
    else:
        assert (themes[nearest] == themes[:30]).all()
    assert "quasar" in lda.vocabulary_

    other = ladle.load(tmp_path / "before.ladle").set_params(n_jobs=1)
    samples.assert_same_fit(other.resume(add=NEW, freeze=True, **new), lda)
    samples.assert_same_fit(pickle.loads(pickle.dumps(lda)), lda)
    samples.assert_same_fit(ladle.load(tmp_path / "after.ladle").resume(5), lda.resume(5))


def test_documents_with_no_word_keep_their_places(fitted):
    before = fitted.topic_word_
    assert len(fitted.resume(add=["", "the"], freeze=True).doc_topic_) == 92
    np.testing.assert_array_equal(fitted.topic_word_, before)


def test_the_commands_and_the_methods_say_so(here):
    here("train texts.csv -k 3 -o out")
    assert "Give --add" in here("resume out/model.ladle --freeze", 2).err
    samples.write_table("later.csv", seed=1)
    here("resume out/model.ladle --add later.csv --freeze --sweeps 7")
    here("resume out/model.ladle --sweeps 3")
    model = (lda := ladle.load("out/model.ladle")).model_
    assert "alone for 7 sweeps" in methods.paragraph(model, model.history, lda.corpus_.summary())
    for line in commands.repeating(model, model.history).lines:
        here(shlex.split(line)[1:])
    samples.assert_same_fit(ladle.load("again/model.ladle"), lda)
