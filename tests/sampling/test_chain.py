import os
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

import ladle

SAMPLERS = ["dense", "sparse"]
CORPUS = ladle.simulate(300, 500, 10, length=np.arange(300) % 90).corpus


def chain(sampler, **options):
    return ladle.Chain(CORPUS, 37, seed=5, sampler=sampler, partitions=6, **options)


def assert_counts_agree(chain):
    by_document, by_word = reference.counts(chain.corpus, chain.assignments, chain.n_topics)
    documents, words = chain._chain.sums()
    np.testing.assert_array_equal(documents, by_document)
    np.testing.assert_array_equal(words.T, by_word)
    np.testing.assert_array_equal(chain._chain.tally().totals, by_word.sum(axis=1))


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_one_answer_however_it_is_run(sampler, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    expected = chain(sampler, n_jobs=1).sweep(10).assignments
    stepped = chain(sampler)
    for _ in range(10):
        stepped.sweep(1)
    halfway = chain(sampler).sweep(4)
    others = [
        *(chain(sampler, n_jobs=n).sweep(10) for n in (2, 5)),
        stepped,
        chain(sampler, assignments=halfway.assignments, n_sweeps=4).sweep(6),
        pickle.loads(pickle.dumps(halfway)).sweep(6),
    ]
    for other in others:
        np.testing.assert_array_equal(other.assignments, expected)
    assert (halfway.assignments != expected).any()


def test_one_answer_with_a_long_document(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    corpus = ladle.simulate(41, 500, 10, length=[60_000, *[500] * 40]).corpus
    whole = ladle.Chain(corpus, 37, partitions=3, n_jobs=1).sweep(6)
    halfway = ladle.Chain(corpus, 37, partitions=3, n_jobs=3).sweep(3)
    resumed = pickle.loads(pickle.dumps(halfway)).sweep(3)
    np.testing.assert_array_equal(resumed.assignments, whole.assignments)
    assert_counts_agree(whole)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_one_answer_with_the_wide_types_of_a_huge_corpus(sampler, monkeypatch):
    narrow = chain(sampler).sweep(10)
    layout = f"ladle.sampling.layouts.{sampler.title()}Layout"
    monkeypatch.setattr(f"{layout}._fits_narrow_types", lambda _: False)
    np.testing.assert_array_equal(chain(sampler).sweep(10).assignments, narrow.assignments)


@pytest.mark.parametrize("partitions", [1, 3, 40])
def test_the_order_of_sparse_rows_is_no_part_of_the_state(partitions):
    """Documents are short and long, and rows of both kinds outgrow one vector."""
    corpus = ladle.simulate(400, 300, 50, length=np.arange(400) % 130, alpha=1).corpus
    options = {"alpha": 0.5, "sampler": "sparse", "partitions": partitions}
    running = ladle.Chain(corpus, 700, **options).sweep(3)
    rebuilt = ladle.Chain(corpus, 700, **options, assignments=running.assignments, n_sweeps=3)
    np.testing.assert_array_equal(running.sweep(5).assignments, rebuilt.sweep(5).assignments)
    assert_counts_agree(running)


def test_no_more_threads_sample_than_there_are_cores(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    before = set(threading.enumerate())
    running = chain("dense", n_jobs=6).sweep(20)
    assert running.n_sweeps == 20 and 0 < len(set(threading.enumerate()) - before) <= 2


@pytest.mark.slow
def test_one_answer_without_vector_instructions_or_a_cache(tmp_path):
    code = """
import hashlib, ladle
corpus = ladle.simulate(200, 300, 8, length=60).corpus
lda = ladle.LDA(37, max_iter=30, partitions=3, random_state=0).fit(corpus)
sparse = ladle.Chain(corpus, 37, sampler="sparse", partitions=3).sweep(20)
for array in lda.assignments_, lda.topic_word_, lda.transform(corpus), sparse.assignments:
    print(hashlib.sha256(array).hexdigest())
"""
    (tmp_path / "file").touch()
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path / "file" / "unwritable")}
    runs = [
        subprocess.Popen(
            [sys.executable, "-Wignore", "-c", code], env=os.environ | extra, stdout=-1
        )
        for extra in ({}, plain)
    ]
    usual, generic = (run.communicate()[0].split() for run in runs)
    assert len(usual) == 4
    assert usual == generic


@given(
    documents=st.lists(
        st.lists(st.sampled_from("abcdefg"), max_size=90), min_size=1, max_size=25
    ).filter(any),
    n_topics=st.sampled_from([1, 2, 8, 16, 17, 32, 50]),
    sampler=st.sampled_from(SAMPLERS),
    partitions=st.integers(1, 9),
    alpha=st.sampled_from([1e-10, 1e-6, 0.1, 1e3]),
    eta=st.sampled_from([1e-10, 1e-6, 0.01, 1e3]),
    by_word=st.booleans(),
)
def test_counts_and_log_joint_follow_from_the_assignments(
    documents, n_topics, sampler, partitions, alpha, eta, by_word
):
    corpus = ladle.Corpus.from_tokens(documents)
    eta = eta * np.arange(1, len(corpus.vocabulary) + 1) if by_word else eta
    chain = ladle.Chain(corpus, n_topics, alpha, eta, 0, sampler, partitions).sweep(3)
    assert 0 <= chain.assignments.min() <= chain.assignments.max() < n_topics
    assert_counts_agree(chain)
    expected = reference.log_joint(corpus, chain.assignments, n_topics, alpha, eta)
    assert chain.log_joint() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize(
    ("counts", "n_topics"),
    [
        (np.full((100, 1), 1000), 1),
        (np.full((1, 50), 20_000), 3),
        (np.full((20, 20), 42_000), 1),
        ([[2**24 + 5], [0]], 1),
        ([[2**16 - 1]], 1),
        ([[255]], 1),
        ([[256]], 1),
    ],
    ids=[
        "common word",
        "long document",
        "large topic",
        "huge count",
        "two bytes",
        "a byte",
        "more",
    ],
)
def test_large_counts(sampler, counts, n_topics):
    assert_counts_agree(
        ladle.Chain(ladle.Corpus.from_matrix(counts), n_topics, sampler=sampler).sweep()
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_topics": 0}, "number of topics"),
        ({"alpha": [0.1, 0.2]}, "wrong length"),
        ({"alpha": 0}, "positive and finite"),
        ({"eta": np.nan}, "positive and finite"),
        ({"sampler": "alias"}, "sampler must be"),
        ({"partitions": 0}, "partitions"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"assignments": np.full(len(CORPUS.words), 3)}, "from 0 to 2"),
    ],
)
def test_bad_arguments(options, cause):
    with pytest.raises(ladle.LadleError, match=cause):
        ladle.Chain(CORPUS, **{"n_topics": 3} | options)


def test_a_job_too_large_for_memory_is_refused_with_its_estimate(monkeypatch):
    monkeypatch.setattr("ladle.runtime.memory.available_bytes", lambda: 10**8)
    with pytest.raises(ladle.LadleError, match=r"needs about 0\.\d GB"):
        ladle.LDA(50_000).fit(CORPUS)


def test_changes_to_a_users_memory_map_survive(tmp_path):
    corpus = ladle.Corpus.from_matrix(np.full((3, 4), 2))
    np.save(tmp_path / "topics.npy", np.zeros(24, np.uint16))
    topics = np.load(tmp_path / "topics.npy", mmap_mode="c")
    topics[:] = 1
    chain = ladle.Chain(corpus, 2, assignments=topics)
    assert topics.tolist() == chain.assignments.tolist() == [1] * 24
