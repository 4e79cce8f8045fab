import itertools
import signal

import numpy as np
import pytest
import reference
import samples

import ladle
from ladle.model import Run, Settings, schedule
from ladle.model.run import StartPlan
from ladle.sampling.engine_chain import EngineChain

ALPHA = np.array([0.8, 0.4, 0.2, 0.1, 0.05])
TRUTH = ladle.simulate(800, 300, 5, length=60, alpha=ALPHA, eta=0.05, seed=1)
SMALL = ladle.simulate(60, 80, 4, length=30).corpus
FIXED = {"doc_topic_prior": 0.3, "topic_word_prior": 0.02, "tol": 0, "random_state": 2}


def test_priors_are_learned_and_a_level_run_stops():
    lda = ladle.LDA(5, random_state=0).fit(TRUTH.corpus)
    np.testing.assert_allclose(np.sort(lda.doc_topic_prior_)[::-1], ALPHA, rtol=0.25)
    assert lda.topic_word_prior_ == pytest.approx(0.05, rel=0.25)
    assert lda.converged_
    assert lda.trace_.index[-1] == lda.n_iter_ < 1000
    samples.assert_same_fit(
        *(ladle.LDA(5, partitions=4, n_jobs=n, random_state=0).fit(SMALL) for n in (1, 3))
    )


@pytest.mark.parametrize("counts", [[[1]], np.eye(30), [[5, 0], [0, 0]]])
def test_learning_stays_finite_on_tiny_corpora_and_dead_topics(counts):
    lda = ladle.LDA(20, random_state=0).fit(counts)
    for values in lda.doc_topic_prior_, lda.topic_word_prior_, lda.topic_word_, lda.doc_topic_:
        assert np.all(np.isfinite(values) & (values > 0))
    assert lda.diagnostics().notna().all(axis=None)


@pytest.mark.parametrize(("n_averaged", "sweeps"), [(1, [60]), (3, [48, 54, 60])])
def test_estimates_average_the_chain_and_given_priors_stay(n_averaged, sweeps):
    lda = ladle.LDA(4, max_iter=60, n_averaged=n_averaged, **FIXED).fit(SMALL)
    chain = ladle.Chain(SMALL, 4, 0.3, 0.02, seed=2)
    states = [
        reference.counts(SMALL, chain.sweep(n - chain.n_sweeps).assignments, 4) for n in sweeps
    ]
    by_document, by_word = (np.mean(tables, axis=0) for tables in zip(*states, strict=True))
    np.testing.assert_allclose(lda.components_, by_word + 0.02)
    np.testing.assert_allclose(lda.doc_topic_, (by_document + 0.3) / 31.2)
    assert lda.trace_[60] == chain.log_joint()
    assert (lda.n_iter_, lda.converged_) == (60, False)
    np.testing.assert_array_equal(lda.resume(15).assignments_, chain.sweep(15).assignments)


def test_too_few_sweeps_warn():
    with pytest.warns(match="still improving"):
        ladle.LDA(5, max_iter=10).fit(TRUTH.corpus)


@pytest.mark.parametrize("sampler", ["dense", "sparse"])
def test_an_interrupted_run_ends_identically_wherever_it_stopped(sampler, monkeypatch, tmp_path):
    def estimator():
        return ladle.LDA(
            20, sampler=sampler, max_iter=33, n_averaged=4, partitions=2, random_state=0
        )

    expected, advance = estimator().fit(SMALL), EngineChain.advance
    monkeypatch.setattr("ladle.sampling.engine_chain._WORK_PER_CALL", 1)
    for stop in range(1, 34):

        def interrupting(chain, end, stop=stop):
            advance(chain, end)
            if chain.n_sweeps == stop:
                signal.raise_signal(signal.SIGINT)

        monkeypatch.setattr(EngineChain, "advance", interrupting)
        lda = estimator().set_params(checkpoint=tmp_path / "model.ladle")
        with pytest.raises(KeyboardInterrupt):
            lda.fit(SMALL)
        assert (lda.n_iter_, lda.model_.settings.sampler) == (stop, sampler)
        samples.assert_same_fit(ladle.load(tmp_path / "model.ladle").resume(), expected)


def test_added_documents_bring_new_words_and_topics_keep_their_places(fitted):
    space = int(fitted.transform(["orbit rocket"]).argmax())
    old_words = list(fitted.rename({space: "Space"}).vocabulary_)
    fitted.resume(add=["The quasar orbit, rocket comet and quasar planet."] * 10)
    assert list(fitted.vocabulary_) == [*old_words, "quasar"]
    assert fitted.doc_topic_.shape == (100, 3)
    assert fitted.topic_word_[:, -1].argmax() == space
    assert fitted.topics().name[space] == "Space"


def test_transform_matches_the_enumerated_posterior_mean():
    lda = ladle.LDA(3, max_iter=30, **FIXED | {"topic_word_prior": 30.0}).fit(SMALL)
    words = np.argsort(-lda.components_.sum(axis=0))[[0, 0, 1, 5]]
    mean = np.zeros(3)
    for z in itertools.product(range(3), repeat=4):
        counts = np.bincount(z, minlength=3) + 0.3
        mean += np.exp(reference.log_beta(counts)) * lda.topic_word_[z, words].prod() * counts
    found = lda.transform([np.bincount(words, minlength=80)])[0]
    np.testing.assert_allclose(found, mean / mean.sum(), atol=0.04)


def test_a_mix_depends_only_on_its_own_document():
    lda, counts = (
        ladle.LDA(21, max_iter=30, random_state=0).fit(TRUTH.corpus),
        TRUTH.corpus.to_matrix(),
    )
    together = lda.transform(counts)
    np.testing.assert_array_equal(lda.transform(TRUTH.corpus), together)
    np.testing.assert_array_equal(lda.set_params(n_jobs=1).transform(counts[::-1]), together[::-1])
    np.testing.assert_array_equal(lda.transform(counts[[7]]), together[[7]])


def test_a_checkpoint_is_kept_up_to_date_and_checked_first(monkeypatch, tmp_path):
    monkeypatch.setattr("ladle.training.loop.CHECKPOINT_SECONDS", 0)
    path, seen = tmp_path / "run.ladle", []

    def watch(progress):
        if path.exists():
            seen.append((ladle.load(path).n_iter_, progress.done))

    lda = ladle.LDA(4, max_iter=40, checkpoint=path, verbose=watch, **FIXED).fit(SMALL)
    assert seen[0] == (10, 20)
    samples.assert_same_fit(ladle.load(path), lda)
    for bad, cause in (tmp_path, "is a folder"), (path / "x", "can't be written"), (3, "path"):
        with pytest.raises(ladle.LadleError, match=cause):
            ladle.LDA(checkpoint=bad).fit("not even read")


def test_an_eta_is_learned_for_each_word(tmp_path):
    eta = np.repeat([0.02, 1.0], 100)
    corpus = ladle.simulate(1500, 200, 12, length=80, eta=eta).corpus
    lda = ladle.LDA(12, topic_word_prior="per_word", random_state=0).fit(corpus)
    np.testing.assert_allclose(
        lda.topic_word_prior_.reshape(2, -1).mean(axis=1), [0.02, 1], atol=0.01, rtol=0.2
    )
    lda.save(tmp_path / "model.ladle")
    loaded = ladle.load(tmp_path / "model.ladle")
    assert loaded.topic_word_prior == "per_word"
    samples.assert_same_fit(loaded.resume(30), lda.resume(30))
    with pytest.raises(ladle.LadleError, match="per_word"):
        ladle.LDA(topic_word_prior="each").fit("not even read")


@pytest.mark.parametrize(("slope", "has_levelled"), [(0, True), (1, False), (-1, False)])
@pytest.mark.parametrize("is_settled", [False, True])
def test_a_falling_log_joint_has_not_levelled_off(slope, has_levelled, is_settled):
    trace = tuple((sweep, slope * sweep) for sweep in range(0, 301, 10))
    run, settings = (
        Run(300, 0, 1000, True, trace=trace, plan=StartPlan(is_settled=is_settled)),
        Settings(tol=0.5, seed=0),
    )
    assert schedule.after_burn_in_step(run, settings, 1).converged == has_levelled
