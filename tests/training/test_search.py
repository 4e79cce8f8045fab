import signal

import numpy as np
import pytest
import reference
import samples
from scipy.optimize import linear_sum_assignment

import ladle
from ladle.core.priors import Alpha, SharedEta
from ladle.options.fitting import FitOptions
from ladle.sampling.merging import MergingChain
from ladle.training.search.parts import Parts
from ladle.training.search.sample import draw_sample
from ladle.training.starting import Recipe

# Large enough for each start to see its own part of the documents, and for several partitions.
CORPUS = ladle.simulate(1500, 300, 5, length=np.arange(1500) % 100, eta=0.05).corpus
SMALL = ladle.simulate(60, 80, 4, length=30).corpus


def estimator(n_topics=5, **options):
    return ladle.LDA(n_topics, **{"max_iter": 20, "n_starts": 4, "random_state": 0} | options)


def planted(n_topics, seed):
    alpha = np.arange(1, n_topics + 1) ** -0.9
    return ladle.simulate(
        1500, 1500, n_topics, length=80, alpha=2 * alpha / alpha.sum(), eta=0.02, seed=seed
    )


def n_found(truth, lda):
    alike = np.sqrt(truth.topic_word) @ np.sqrt(lda.topic_word_).T
    return (alike[linear_sum_assignment(alike, maximize=True)] > 0.8).sum()


def test_gains_are_the_change_in_the_log_joint_and_a_merged_chain_counts_right():
    corpus = ladle.simulate(400, 60, 4, length=[3, 10, 700, 0] * 100, alpha=0.3).corpus
    alpha = np.linspace(0.05, 0.9, 18)
    chain = MergingChain(corpus, Alpha(alpha), SharedEta(0.07, 60), 0, 2)
    chain.advance(5)
    assert chain.plan.partitions > 1
    before, tally = chain.assignments(), chain.tally()
    gains, was = chain.merge_gains(tally), chain.log_joint(tally)
    for kept, gone in (0, 1), (3, 17), (8, 16):
        into = np.unique(np.where(np.arange(18) == gone, kept, range(18)), return_inverse=True)[1]
        merged = reference.log_joint(corpus, into[before], 17, np.bincount(into, alpha), 0.07)
        assert gains[[kept, gone], [gone, kept]] == pytest.approx(merged - was, abs=0.01)
    into = np.arange(18) % 7  # fewer vectors a row, too
    chain.merge(into)
    np.testing.assert_array_equal(chain.assignments(), into[before])
    chain.advance(8)
    expected = reference.log_joint(corpus, chain.assignments(), 7, np.bincount(into, alpha), 0.07)
    assert chain.log_joint(chain.tally()) == pytest.approx(expected)


def test_losses_are_those_of_leaving_each_token_out_and_dropping_moves_only_those_tokens():
    alpha, eta = np.linspace(0.05, 0.9, 18), 0.07
    chain = MergingChain(CORPUS, Alpha(alpha), SharedEta(eta, 300), 0, 2)
    chain.advance(30)
    assert chain.plan.partitions > 1
    before, (losses, heirs) = chain.assignments(), chain.drop_losses()
    (by_document, by_word), own = reference.counts(CORPUS, before, 18), np.eye(18)[before]
    mixes = by_document[reference.documents_of(CORPUS)] - own + alpha
    words = (by_word.T[CORPUS.words] - own + eta) / (by_word.sum(axis=1) + 300 * eta)

    def predicted(kept):
        return np.log((mixes * words)[:, kept].sum(axis=1) / mixes[:, kept].sum(axis=1)).sum()

    expected = [predicted(slice(None)) - predicted(np.arange(18) != k) for k in range(18)]
    np.testing.assert_allclose(losses, expected, rtol=1e-3, atol=0.1)
    chances = mixes * words / (mixes * words).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(heirs, own.T @ chances, rtol=1e-3, atol=0.01)

    chain.drop(kept := np.arange(18) % 5 > 0)
    after, stays = np.flatnonzero(kept)[chain.assignments()], kept[before]
    np.testing.assert_array_equal(after[stays], before[stays])
    assert np.mean(chances[~stays, after[~stays]]) > 2 * chances[~stays][:, kept].mean()
    expected = reference.log_joint(CORPUS, chain.assignments(), 14, alpha[kept], eta)
    assert chain.log_joint(chain.tally()) == pytest.approx(expected)


@pytest.mark.parametrize("seed", [0, 1])
def test_it_finds_small_planted_topics_that_a_random_start_misses(seed):
    truth = planted(25, seed)
    searched, plain = (
        ladle.LDA(25, n_starts=n, random_state=seed).fit(truth.corpus) for n in ("auto", 0)
    )
    assert n_found(truth, searched) >= 24 > n_found(truth, plain)


def test_it_keeps_the_smallest_of_many_topics_in_documents_that_mix_them():
    alpha = np.arange(1, 61) ** -0.9
    alpha *= 6 / alpha.sum()
    truth = ladle.simulate(4000, 3000, 60, length=100, alpha=alpha, eta=0.02, seed=4)
    assert n_found(truth, ladle.LDA(60, random_state=4).fit(truth.corpus.to_matrix())) >= 59


def test_an_evened_alpha_keeps_its_sum():
    alpha = Alpha(np.array([9.0, 1.0, 4.0]), is_learned=True)
    assert alpha.evened(0.5).values == pytest.approx([7, 7 / 3, 14 / 3])


def test_a_sample_gives_topics_to_the_whole_corpus(monkeypatch):
    truth = planted(10, 0)
    monkeypatch.setattr("ladle.training.search.plan.MOST_SEEN_TOKENS", 40_000)
    one, three = (estimator(10, max_iter=1, n_jobs=n).fit(truth.corpus) for n in (1, 3))
    samples.assert_same_fit(one, three)
    assert n_found(truth, one) == 10


@pytest.mark.parametrize(
    "lengths", [[0, 5, 40] * 3000, [20_000, 3, 0, 30_000]], ids=["many", "long"]
)
def test_the_sample_has_a_bound_and_holds_only_the_documents_own_words(lengths):
    words = np.repeat(np.arange(len(lengths)), lengths)  # each document has a word of its own
    corpus = ladle.Corpus(words, np.cumsum([0, *lengths]), len(lengths))
    sample = draw_sample(corpus, 10_000, np.random.default_rng(0))
    assert 9000 < len(sample.corpus.words) <= 10_000 + len(sample.corpus)
    np.testing.assert_array_equal(sample.corpus.words, reference.documents_of(sample.corpus))
    assert (np.array(lengths)[sample.words] >= np.diff(sample.corpus.offsets)).all()


@pytest.mark.parametrize(("n_topics", "size"), [(2, 20_000), (30, 30_000), (90, 40_000)])
def test_fewer_topics_take_a_smaller_sample(n_topics, size, monkeypatch):
    monkeypatch.setattr("ladle.training.search.plan.MOST_SEEN_TOKENS", 40_000)
    monkeypatch.setattr("ladle.training.search.plan.SAMPLE_TOKENS_A_TOPIC", 1000)
    corpus = ladle.Corpus(np.zeros(100_000), np.arange(0, 100_001, 5), 1)
    assert Recipe(n_topics).start(corpus).run.plan.sample_tokens == size


def numbered(lengths):
    """Each token is a word of its own."""
    return ladle.Corpus(np.arange(sum(lengths)), np.cumsum([0, *lengths]), sum(lengths))


def test_long_documents_are_shared_evenly_among_parts_that_meet_last():
    lengths = [1, 127, 128, 255, 256, 512, 1001] * 20
    corpus = numbered(lengths)
    parts = Parts(corpus, 2, 16, np.random.default_rng(0))
    assert parts.count == 8
    owners, held = reference.documents_of(corpus), np.zeros((len(lengths), 8), int)
    selected = [parts.select(parts.of_start(number)).corpus for number in range(8)]
    for number, part in enumerate(selected):
        held[:, number] = np.bincount(owners[part.words], minlength=len(lengths))
        np.testing.assert_array_equal(np.diff(part.offsets), held[held[:, number] > 0, number])
    assert sorted(np.concatenate([part.words for part in selected])) == list(corpus.words)
    for row, n_pieces in zip(held, [1, 1, 2, 2, 4, 8, 8] * 20, strict=True):
        assert np.count_nonzero(row) == n_pieces
        assert np.ptp(row[row > 0]) <= 1
        assert set(np.diff(np.flatnonzero(row))) <= {8 // n_pieces}
    both = parts.select(0b101)
    np.testing.assert_array_equal(both.corpus.words[both.is_in(0b100)], selected[2].words)
    np.testing.assert_array_equal(parts.select(255).corpus.offsets, corpus.offsets)


@pytest.mark.parametrize(("n_documents", "n_pieces"), [(10_000, 1), (12_500, 1), (12_600, 2)])
def test_only_a_large_corpus_is_shared_in_short_pieces(n_documents, n_pieces):
    offsets = 100 * np.arange(n_documents + 1)
    parts = Parts(ladle.Corpus(np.zeros(offsets[-1]), offsets, 1), 2, 8, np.random.default_rng(0))
    assert set(np.diff(parts.select(1).corpus.offsets)) == {100 // n_pieces}


@pytest.mark.parametrize(
    ("lengths", "most", "count"),
    [
        ([10] * 900, 16, 8),
        ([10] * 900, 3, 2),
        ([10] * 300, 16, 2),
        ([9000] * 5, 16, 4),
        ([3], 8, 1),
    ],
)
def test_there_are_fewer_parts_where_one_would_be_too_small(lengths, most, count):
    parts = Parts(numbered(lengths), 2, most, np.random.default_rng(0))
    assert parts.count == count
    assert all(len(parts.select(parts.of_start(n)).corpus) for n in range(count))


@pytest.mark.parametrize(("length", "wanted"), [(63, [16] * 7), (500, [16, 16, 15, 12, 9, 8, 8])])
def test_auto_takes_fewer_starts_one_by_one_as_long_documents_grow_many(length, wanted):
    def n_starts(n_tokens):
        offsets = length * np.arange(n_tokens // length + 1)
        corpus = ladle.Corpus(np.arange(offsets[-1]) % 50, offsets, 50)
        return Recipe(5, FitOptions(random_state=0)).start(corpus).run.plan.n_starts

    thousands = 900, 1000, 1010, 1300, 1700, 2000, 3000
    assert [n_starts(1000 * n) for n in thousands] == wanted


@pytest.mark.parametrize(
    ("corpus", "options", "least_burn_in", "spacing"),
    [
        (CORPUS, {}, 40, 4),
        (CORPUS, {"n_starts": 0}, 200, 6),
        (CORPUS, {"keywords": {"first": list(CORPUS.vocabulary[CORPUS.words[:3]])}}, 100, 6),
        (SMALL, {}, 100, 6),
    ],
)
def test_a_searched_start_on_a_large_corpus_shortens_the_run(
    corpus, options, least_burn_in, spacing
):
    lda = estimator(max_iter=1000, tol=1, **options).fit(corpus)
    assert lda.n_iter_ == least_burn_in + 49 * spacing
    assert lda.model_.n_states == 50


def test_a_start_from_a_sample_does_not_shorten_the_burn_in(monkeypatch):
    monkeypatch.setattr("ladle.training.search.plan.MOST_SEEN_TOKENS", len(CORPUS.words) - 1)
    assert estimator(max_iter=1000, tol=1).fit(CORPUS).n_iter_ == 100 + 49 * 4


@pytest.mark.parametrize("n_starts", [1, 3, 8])
def test_threads_change_nothing_and_progress_adds_up(n_starts):
    seen = []
    lda = estimator(n_starts=n_starts, n_jobs=1, verbose=seen.append).fit(CORPUS)
    for n_jobs in 2, 5:
        other = estimator(n_starts=n_starts, n_jobs=n_jobs).fit(CORPUS)
        samples.assert_same_fit(other, lda)
        assert other.diagnostics().equals(lda.diagnostics())
    searching = [progress for progress in seen if progress.stage == "Searching"]
    assert searching[0].done < searching[-1].done == searching[-1].total
    assert (lda.n_iter_, list(lda.trace_.index)) == (20, [0, 10, 20])


@pytest.mark.parametrize("stop", [0, 30, -1])
@pytest.mark.filterwarnings("ignore:This model's run was stopped")
def test_a_run_stopped_in_the_search_resumes_to_the_same_model(stop, tmp_path):
    seen, path = [], tmp_path / "run.ladle"
    expected = estimator(n_jobs=1, verbose=seen.append).fit(SMALL)
    last = [progress.stage for progress in seen].index("Sampling") - 1
    steps = iter(range(len(seen)))

    def watch(_):
        if next(steps) == (last if stop < 0 else stop):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        estimator(n_jobs=1, verbose=watch, checkpoint=path).fit(SMALL)
    stopped = ladle.load(path)
    assert stopped.n_iter_ == 0
    assert stopped.diagnostics().reliability.isna().all() == (stop >= 0)
    samples.assert_same_fit(stopped.resume(), expected)
    assert stopped.diagnostics().equals(expected.diagnostics())
    more = ladle.simulate(20, 80, 4, length=30, seed=1).corpus
    assert ladle.load(path).resume(5, add=more).diagnostics().reliability.notna().all()


@pytest.mark.parametrize(
    ("options", "is_searched"),
    [
        ({}, True),
        ({"doc_topic_prior": 0.2, "topic_word_prior": np.linspace(0.01, 0.1, 80)}, True),
        ({"topic_word_prior": "per_word", "sampler": "sparse"}, True),
        ({"max_iter": 299}, False),
        ({"doc_topic_prior": [0.1, 0.2, 0.3, 0.4]}, False),
        ({"n_components": 201}, False),
        ({"n_components": 1}, False),
    ],
)
def test_when_auto_searches(options, is_searched):
    options = {"n_components": 4, "max_iter": 300, "random_state": 0} | options
    auto, plain = (ladle.LDA(n_starts=n, **options).fit(SMALL) for n in ("auto", 0))
    assert auto.diagnostics().reliability.notna().all() == is_searched
    assert np.array_equal(auto.assignments_, plain.assignments_) != is_searched
    for name in options.keys() & {"doc_topic_prior", "topic_word_prior"}:
        if not isinstance(options[name], str):
            np.testing.assert_array_equal(getattr(auto, f"{name}_"), options[name])


def test_the_largest_topic_gets_the_largest_given_alpha():
    truth = planted(5, 0)
    lda = estimator(doc_topic_prior=[0.1, 0.15, 0.9, 0.2, 0.3]).fit(truth.corpus)
    assert (np.sqrt(lda.topic_word_) @ np.sqrt(truth.topic_word[0])).argmax() == 2


@pytest.mark.parametrize("n_starts", [-1, 257, 2.5, True, "many", None])
def test_a_bad_number_of_starts(n_starts):
    with pytest.raises(ladle.LadleError, match="n_starts"):
        ladle.LDA(n_starts=n_starts).fit("not even read")


def test_the_memory_check_covers_the_search(monkeypatch):
    monkeypatch.setattr("ladle.runtime.memory.available_bytes", lambda: 20_000_000)
    assert estimator(400, n_starts=0).fit(SMALL).n_iter_ == 20
    with pytest.raises(ladle.LadleError, match="n_starts=0"):
        estimator(400).fit(SMALL)
