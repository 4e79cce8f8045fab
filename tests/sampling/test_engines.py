"""One contract for every engine. Dask's workers are real processes, on loopback."""

import numpy as np
import pytest
import reference
from distributed import Client, LocalCluster

import ladle
from ladle.core.priors import Alpha, Eta
from ladle.core.word_languages import WordLanguages
from ladle.sampling.cluster import engine_for
from ladle.sampling.engine_chain import EngineChain
from ladle.sampling.plan import make_plan

K, PARTITIONS = 7, 5
CORPUS, _, _, START = ladle.simulate(120, 150, K, length=np.arange(120) % 40)
ALPHA = np.linspace(0.05, 0.6, K)
ETAS = {"shared": 0.03, "by word": np.linspace(0.01, 0.2, 150)}


@pytest.fixture(
    scope="module", params=["one thread", "three threads", "two workers of two threads"]
)
def new_engine(request):
    if "workers" not in request.param:
        yield lambda: engine_for(None, 1 if "one" in request.param else 3)
        return
    private = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", **private) as cluster,
        Client(cluster) as client,
    ):
        client.wait_for_workers(2)
        yield lambda: engine_for(client, 1)


@pytest.fixture(params=[(sampler, eta) for sampler in ("dense", "sparse") for eta in ETAS], ids=str)
def chain(request, new_engine):
    sampler, eta = request.param
    plan, engine = make_plan(CORPUS, K, sampler, PARTITIONS), new_engine()
    priors = Alpha.checked(ALPHA, K), Eta.checked(ETAS[eta], 150)
    yield EngineChain(CORPUS, plan, *priors, 3, engine, START)
    engine.close()
    engine.close()  # twice does no harm


def sweep(chain, n):
    end = chain.n_sweeps + n
    while chain.n_sweeps < end:
        chain.advance(end)
    return chain.assignments()


def assert_sums(chain, states):
    expected = zip(*(reference.counts(CORPUS, z, K) for z in states), strict=True)
    (by_document, by_word), (documents, words) = map(sum, expected), chain.sums()
    np.testing.assert_array_equal(documents, by_document)
    np.testing.assert_array_equal(words.T, by_word)


def test_it_holds_the_state_that_it_was_given(chain):
    np.testing.assert_array_equal(chain.assignments(), START)
    assert_sums(chain, [START])


def test_it_sweeps_as_one_thread_does_with_the_priors_last_set(chain):
    chain.set_priors(Alpha.checked(0.9, K), chain.eta)
    given = CORPUS, K, 0.9, chain.eta.plain(), 3, chain.plan.sampler, PARTITIONS, 1
    expected = ladle.Chain(*given, assignments=START).sweep(4).assignments
    np.testing.assert_array_equal(sweep(chain, 4), expected)
    assert (expected != START).any()


def test_its_tally_gives_the_log_joint(chain):
    expected = reference.log_joint(CORPUS, sweep(chain, 2), K, ALPHA, chain.eta.plain())
    assert chain.log_joint(chain.tally()) == pytest.approx(expected)


def test_it_adds_states_to_the_sums_that_it_was_given(chain):
    by_document, by_word = reference.counts(CORPUS, START, K)
    chain.set_sums(by_document, by_word.T)
    states = [START]
    for _ in range(2):
        states.append(sweep(chain, 1))
        chain.accumulate()
    sweep(chain, 1)
    assert_sums(chain, states)


@pytest.mark.parametrize("sampler", ["dense", "sparse"])
@pytest.mark.parametrize("eta", ETAS.values(), ids=ETAS)
def test_with_languages_it_sweeps_as_one_thread_does(new_engine, sampler, eta):
    of_word = np.array([0, 1, 0, 0, 3] * 30, np.uint8)  # one language has no word
    languages = WordLanguages(("en", "zh", "es", "fr"), of_word)
    plan = make_plan(CORPUS, K, sampler, PARTITIONS, languages=languages)
    priors, engine = (Alpha.checked(ALPHA, K), Eta.checked(eta, 150)), new_engine()
    ours, alone = (
        EngineChain(CORPUS, plan, *priors, 3, e, START) for e in (engine, engine_for(None, 1))
    )
    np.testing.assert_array_equal(state := sweep(ours, 4), sweep(alone, 4))
    expected = reference.log_joint(CORPUS, state, K, ALPHA, eta, of_word)
    assert ours.log_joint(ours.tally()) == pytest.approx(expected)
    engine.close()
