"""Each kernel draws from the right distribution, and these tests can tell when one doesn't."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
import reference
from scipy.optimize import linear_sum_assignment
from scipy.stats import ks_2samp

import ladle
from ladle.core.document_prior import shortened
from ladle.core.keywords import Keywords
from ladle.core.priors import Alpha, Eta
from ladle.core.word_languages import WordLanguages
from ladle.sampling.engine import ThreadEngine
from ladle.sampling.engine_chain import EngineChain
from ladle.sampling.layouts import layout_for
from ladle.sampling.plan import make_plan

SAMPLERS = ["dense", "sparse"]
TINY = ladle.Corpus.from_tokens([["a", "a"], ["b", "c"], ["d"], ["c"]])
PRIORS = {"scalar": (0.4, 0.15), "vector": (np.array([0.2, 0.9]), np.array([0.05, 0.3, 0.1, 0.2]))}
# Independent draws lie about 0.02 from the posterior in total variation.
N_DRAWS, CLOSE = 20_000, 0.035


def distance(states, *priors):
    seen = np.bincount([z @ 2 ** np.arange(6)[::-1] for z in states], minlength=64)
    return np.abs(seen / seen.sum() - reference.posterior(TINY, 2, *priors)).sum() / 2


def chain_distance(sampler, alpha, eta):
    chain = ladle.Chain(TINY, 2, alpha, eta, seed=1, sampler=sampler, n_jobs=1)
    return distance((chain.sweep(4).assignments for _ in range(N_DRAWS)), alpha, eta)


@pytest.mark.parametrize("priors", PRIORS)
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_long_run_matches_the_enumerated_posterior(sampler, priors):
    assert chain_distance(sampler, *PRIORS[priors]) < CLOSE


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_with_keywords_the_long_run_matches_the_posterior_under_their_prior(sampler):
    plan = make_plan(TINY, 2, sampler, 1, Keywords({0: (0, 2), 1: (2, 3)}, weight=0.5))
    eta = 0.15 + np.array([[1, 0, 1, 0], [0, 0, 1, 1]])
    chain = EngineChain(TINY, plan, Alpha.checked(0.4, 2), Eta.checked(0.15, 4), 1, ThreadEngine(1))
    states = [chain.sweep(4) or chain.assignments() for _ in range(N_DRAWS)]
    assert distance(states, 0.4, eta) < CLOSE < distance(states, 0.4, 0.15)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_with_each_documents_own_alpha_the_long_run_matches_the_posterior(sampler):
    alpha = np.array([[0.125, 2], [0.75, 0.25], [0, 0.5], [1.5, 0.0625]], np.float32)
    priors = Alpha.checked(0.4, 2), Eta.checked(0.15, 4)
    start = np.ones(6, int)
    chain = EngineChain(TINY, make_plan(TINY, 2, sampler, 1), *priors, 1, ThreadEngine(1), start)
    chain.set_document_alpha(alpha)
    states = [chain.sweep(4) or chain.assignments() for _ in range(N_DRAWS)]
    assert distance(states, alpha, 0.15) < CLOSE < distance(states, alpha[[1, 0, 2, 3]], 0.15)
    assert all(state[4] == 1 for state in states)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_with_two_languages_the_long_run_matches_the_posterior_of_their_model(sampler):
    of_word, (alpha, eta) = np.array([0, 0, 1, 1], np.uint8), PRIORS["vector"]
    plan = make_plan(TINY, 2, sampler, 1, languages=WordLanguages(("en", "zh"), of_word))
    chain = EngineChain(
        TINY, plan, Alpha.checked(alpha, 2), Eta.checked(eta, 4), 1, ThreadEngine(1)
    )
    states = [chain.sweep(4) or chain.assignments() for _ in range(N_DRAWS)]
    assert distance(states, alpha, eta, of_word) < CLOSE < distance(states, alpha, eta)


@pytest.mark.parametrize(("leave_out", "is_right"), [(1, True), (0, False)])
def test_enumeration_passes_the_reference_and_fails_a_broken_one(leave_out, is_right):
    random, z = np.random.default_rng(0), np.zeros(6, int)
    sweeps = (
        reference.sweep(TINY, z, 2, 0.4, 0.15, random, leave_out) or z for _ in range(N_DRAWS)
    )
    assert (distance(sweeps, 0.4, 0.15) < CLOSE) == is_right


@pytest.mark.slow
def test_a_kernel_without_its_acceptance_test_fails_and_is_not_served_from_the_cache(tmp_path):
    ladle.Chain(TINY, 2, sampler="dense").sweep()  # the cache now holds the right kernel
    # Every coin becomes 0. The file that changes is one that the kernel only imports.
    fault = "draws.py", "bits & 0xFFFFFF", "bits & 0"
    assert with_fault(tmp_path, *fault, "chain_distance('dense', 0.4, 0.15)") > CLOSE


def with_fault(folder, kernel, right, wrong, expression):
    """The value of an expression in this module, on a copy of Ladle with one kernel changed."""
    shutil.copytree(Path(ladle.__file__).parent, folder / "ladle")
    source = folder / "ladle" / "_kernels" / kernel
    assert source.read_text().count(right) == 1
    source.write_text(source.read_text().replace(right, wrong))
    paths = os.pathsep.join(map(str, [folder, Path(__file__).parent, Path(__file__).parents[1]]))
    code = f"from test_exactness import *; print({expression})"
    environment = os.environ | {"PYTHONPATH": paths}
    return float(subprocess.check_output([sys.executable, "-c", code], env=environment))


def replay_error(n_topics, sampler="dense", repeats=1, own_alpha=False, lengths=None):
    """Replays a sweep token by token, and sets each draw beside its exact conditional.

    Topics hold over a thousand tokens, so most dense groups are full and accepted whole. For the
    sparse kernel some documents' rows outgrow a vector. The result is the largest z-score of: each
    topic's draws, draws that stay, and how likely the draws were.
    """
    alpha, eta = np.linspace(0.2, 1, n_topics), np.linspace(0.05, 0.5, 600)
    lengths = lengths or (
        [8] * min(500 * n_topics, 18_500) if sampler == "dense" else [5, 5, 5, 60] * 20 * n_topics
    )
    corpus, _, _, before = ladle.simulate(
        len(lengths), 600, n_topics, length=lengths, alpha=alpha, eta=eta
    )
    if repeats > 1:
        texts = np.split(corpus.words.repeat(repeats).astype(str), corpus.offsets[1:-1] * repeats)
        corpus, before = ladle.Corpus.from_tokens(map(list, texts)), before.repeat(repeats)
        eta = eta[: len(corpus.vocabulary)]
    chain = ladle.Chain(corpus, n_topics, alpha, eta, 1, sampler, 1, assignments=before)
    alpha = np.broadcast_to(alpha, (len(corpus), n_topics))
    if own_alpha:  # unequal, and zero for half of the topics that a document lacks
        random = np.random.default_rng(0)
        is_used = reference.counts(corpus, before, n_topics)[0] > 0
        alpha = (
            alpha
            * random.lognormal(size=alpha.shape)
            * (is_used | (random.random(alpha.shape) < 0.5))
        )
        chain._chain.set_document_alpha(shortened(alpha))
        alpha = shortened(alpha).astype(float)
    after, documents = chain.sweep().assignments, reference.documents_of(corpus)
    assert chain.log_joint() == pytest.approx(
        reference.log_joint(corpus, after, n_topics, alpha, eta), abs=1e-4
    )
    order = layout_for(make_plan(corpus, n_topics, sampler, 1)).order(corpus.words, corpus.offsets)
    by_document, by_word = reference.counts(corpus, before, n_topics)
    totals, chances = by_word.sum(axis=1) + eta.sum(), np.empty((len(order), n_topics))
    for token in order:
        in_document, of_word = by_document[documents[token]], by_word[:, corpus.words[token]]
        for counts in in_document, of_word, totals:
            counts[before[token]] -= 1
        prior = alpha[documents[token]]
        chances[token] = (of_word + eta[corpus.words[token]]) / totals * (in_document + prior)
        for counts in in_document, of_word, totals:
            counts[after[token]] += 1
    chances /= chances.sum(axis=1, keepdims=True)
    each = np.eye(n_topics)

    def z_score(values):
        values = np.broadcast_to(values, chances.shape)
        means = (chances * values).sum(axis=1)
        variance = ((chances * values**2).sum(axis=1) - means**2).sum()
        return abs((values[np.arange(len(after)), after] - means).sum()) / variance**0.5

    return max(map(z_score, [*each, each[before], np.log(chances + 1e-300)]))


@pytest.mark.parametrize("n_topics", [5, 37, 64, 90])
def test_full_groups_draw_from_the_conditional(n_topics):
    assert replay_error(n_topics) < 4


def shared_replay_error(n_topics, length, own_alpha=False):
    """Six documents have groups of their own, beside some short ones."""
    with patch("ladle.sampling.layouts._LONG_DOCUMENT", 1):
        return replay_error(n_topics, own_alpha=own_alpha, lengths=[length, 8, 8] * 6)


# With few tokens for each topic most proposals are rejected, and with many few are.
@pytest.mark.parametrize("own_alpha", [False, True])
@pytest.mark.parametrize(("n_topics", "length"), [(90, 600), (20, 2000), (5, 10_000)])
@pytest.mark.slow
def test_groups_from_one_document_draw_from_the_conditional(n_topics, length, own_alpha):
    assert shared_replay_error(n_topics, length, own_alpha) < 4


@pytest.mark.parametrize("priors", PRIORS)
def test_with_groups_from_one_document_the_long_run_matches_the_posterior(priors, monkeypatch):
    monkeypatch.setattr("ladle.sampling.layouts._LONG_DOCUMENT", 2)
    assert chain_distance("dense", *PRIORS[priors]) < CLOSE


@pytest.mark.slow
def test_the_replay_fails_a_kernel_that_ignores_a_shared_documents_true_counts(tmp_path):
    fault = "bar *= (document[topic] + alpha_k)", "bar *= (counted[t] + slack + alpha_k)"
    assert with_fault(tmp_path, "dense.py", *fault, "shared_replay_error(90, 600)") > 5


def test_sparse_rows_of_several_vectors_draw_from_the_conditional():
    assert replay_error(90, "sparse") < 4


@pytest.mark.parametrize(("n_topics", "sampler"), [(5, "dense"), (90, "dense"), (90, "sparse")])
@pytest.mark.slow
def test_draws_follow_each_documents_own_alpha(n_topics, sampler):
    assert replay_error(n_topics, sampler, own_alpha=True) < 4


@pytest.mark.slow
def test_the_replay_fails_a_kernel_that_rounds_own_alphas_wrongly(tmp_path):
    # One bit of the exponent is lost, so some alphas are a quarter of their value. Zeros stay.
    right = "return builder.bitcast(bits, context"
    wrong = "return builder.bitcast(builder.and_(bits, constant([0x7EFFFFFF] * LANES)), context"
    assert (
        with_fault(tmp_path, "short_floats.py", right, wrong, "replay_error(37, own_alpha=True)")
        > 5
    )


def test_repeats_of_a_word_that_share_weights_draw_from_the_conditional():
    assert replay_error(40, "sparse", repeats=4) < 4


@pytest.mark.slow
def test_the_replay_fails_a_sparse_kernel_that_forgets_a_move(tmp_path):
    fault = "factor[old], factor[new] = without_token, new_factor", "factor[old] = 0"
    assert with_fault(tmp_path, "sparse.py", *fault, "replay_error(90, 'sparse')") > 5


@pytest.mark.slow
def test_the_replay_fails_a_fault_in_the_branch_for_full_groups(tmp_path):
    right = "            store(topics, first, convert(new, np.uint16))\n"
    # One lane keeps its topic. Counts stay right and the posterior is left as it is.
    wrong = (
        "            kept = topics[first + 5]\n"
        f"{right}"
        "            topics[first + 5] = chosen[5] = kept\n"
        "            places[5], places[LANES + 5] = rows[5] + kept, rows[LANES + 5] + kept\n"
    )
    assert with_fault(tmp_path, "dense.py", right, wrong, "replay_error(5)") > 5


def geweke_p_value(move, n_topics, n_draws):
    """A draw from the generative process, moved by a right sampler, is still such a draw."""
    alpha, eta = np.linspace(0.5, 5, n_topics) / n_topics, np.linspace(0.02, 0.2, 40)
    moved, drawn = [], []
    for seed in range(2 * n_draws):
        lengths = [2, 3, 9] * 8
        corpus, _, _, z = ladle.simulate(
            24, 40, n_topics, length=lengths, alpha=alpha, eta=eta, seed=seed
        )
        z = move(corpus, z, alpha, eta, seed) if seed % 2 else z
        by_document, by_word = reference.counts(corpus, z, n_topics)
        statistics = z.mean(), (z % 16).mean(), (by_document > 0).sum(), (by_word > 0).sum()
        (moved if seed % 2 else drawn).append([*statistics, (by_word.sum(axis=1) ** 2).sum()])
    return ks_2samp(np.array(moved), np.array(drawn), method="asymp").pvalue.min()


@pytest.mark.parametrize("n_topics", [21, 37, 100])
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_geweke(sampler, n_topics):
    def move(corpus, z, alpha, eta, seed):
        chain = ladle.Chain(corpus, n_topics, alpha, eta, seed, sampler, n_jobs=1, assignments=z)
        return chain.sweep(20).assignments

    assert geweke_p_value(move, n_topics, 600) > 1e-3


def test_geweke_fails_a_sampler_with_the_wrong_eta():
    def move(corpus, z, alpha, eta, seed):
        return ladle.Chain(corpus, 21, alpha, 1.3 * eta, seed, assignments=z).sweep(20).assignments

    assert geweke_p_value(move, 21, 600) < 1e-3


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_planted_topics_are_recovered(sampler):
    truth = ladle.simulate(600, 400, 6, length=80, alpha=0.2, eta=0.02, seed=3)
    chains = [
        ladle.Chain(truth.corpus, 6, 0.2, 0.02, seed, sampler).sweep(200) for seed in range(3)
    ]
    found = reference.counts(truth.corpus, max(chains, key=ladle.Chain.log_joint).assignments, 6)[1]
    errors = (
        np.abs(truth.topic_word[:, None] - found / found.sum(axis=1, keepdims=True)).sum(axis=2) / 2
    )
    assert errors[linear_sum_assignment(errors)].max() < 0.08


@pytest.mark.parametrize("n_topics", [20, 400])
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_eight_partitions_fit_as_well_as_one(sampler, n_topics):
    corpus = ladle.simulate(1500, 2000, 150, length=80, alpha=0.03, eta=0.02).corpus
    fits = [
        np.mean(
            [
                ladle.Chain(corpus, n_topics, 0.1, 0.01, s, sampler, p).sweep(40).log_joint()
                for s in range(2)
            ]
        )
        for p in (1, 8)
    ]
    assert abs(fits[0] - fits[1]) / len(corpus.words) < 0.04
