"""With real worker processes, all on loopback."""

import os
import pickle
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import samples
from sklearn.base import clone

import ladle
from ladle.corpus.reading import read_corpus
from ladle.options.reading import ReadOptions
from ladle.readers.file_groups import read_group
from ladle.readers.inputs import Entry
from ladle.sampling.cluster import connection
from ladle.sampling.engine_chain import EngineChain
from ladle.training import loop

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:Going on from the last checkpoint"),
]

CORPUS = ladle.simulate(300, 400, 6, length=np.arange(300) % 70).corpus


def estimator(n_topics=6, **options):
    return ladle.LDA(n_topics, max_iter=60, n_averaged=5, partitions=5, random_state=0, **options)


@pytest.fixture(scope="module")
def client():
    with connection.connect("local", 3) as client:
        client.wait_for_workers(3)
        yield client


@pytest.mark.parametrize(("n_workers", "n_topics"), [(1, 6), (2, 6), (3, 6), (3, 300)])
def test_workers_give_what_threads_give(client, monkeypatch, n_workers, n_topics):
    some = dict(list(client.nthreads().items())[:n_workers])
    monkeypatch.setattr("ladle.sampling.cluster.engine.usable_workers", lambda _: some)
    lda, local = estimator(n_topics, client=client).fit(CORPUS), estimator(n_topics).fit(CORPUS)
    samples.assert_same_fit(lda, local)
    assert clone(lda).client is client
    moved = pickle.loads(pickle.dumps(lda))
    assert moved.client is None
    samples.assert_same_fit(moved.resume(12), local.set_params(client=client).resume(12))


def test_a_search_and_an_eta_for_each_word_give_what_threads_give(client):
    options = {"n_starts": 2, "topic_word_prior": "per_word"}
    samples.assert_same_fit(*(estimator(client=c, **options).fit(CORPUS) for c in (client, None)))


@pytest.mark.parametrize("sampler", ["dense", "sparse"])
def test_a_prior_for_each_document_gives_what_threads_give(client, sampler):
    given = {
        "vectors": CORPUS.to_matrix() @ np.random.default_rng(0).normal(size=(400, 8)),
        "labels": [*"abab" * 5, *[None] * 280],
        "covariates": [np.arange(300) % 7],
    }
    fits = [estimator(client=c, sampler=sampler).fit(CORPUS, **given) for c in (client, None)]
    samples.assert_same_fit(*fits)


@pytest.mark.parametrize("sampler", ["dense", "sparse"])
def test_keywords_and_refining_give_what_threads_give(client, sampler):
    common = list(map(str, np.argsort(-CORPUS.frequencies())))
    options = {"keywords": {"a": common[:8], "b": common[6:9]}, "sampler": sampler}
    fits = [estimator(client=c, **options).fit(CORPUS) for c in (client, None)]
    samples.assert_same_fit(*fits)
    samples.assert_same_fit(*(lda.refine([[0, 3]], [1], common[:1]) for lda in fits))


def test_nothing_listens_beyond_loopback(client):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    listening = {c.laddr.ip for p in processes for c in p.net_connections() if c.status == "LISTEN"}
    assert listening == {"127.0.0.1"}


def test_workers_read_their_own_files(client, tmp_path):
    for part in range(5):
        samples.write_table(tmp_path / f"part-{part}.csv", 20 + part)
    theirs, ours = (
        read_corpus(tmp_path, ReadOptions(), {}, 1, client),
        ladle.Corpus.read(tmp_path),
    )
    np.testing.assert_array_equal(theirs.words, ours.words)
    assert theirs.summary() == ours.summary()
    assert theirs.metadata.equals(ours.metadata)
    unseen = [Entry(tmp_path / "gone.csv", "gone.csv")]
    with pytest.raises(ladle.LadleError, match="worker can't see"):
        client.submit(read_group, unseen, [1], None, None).result()


def test_another_version_is_refused(client, monkeypatch):
    monkeypatch.setattr(ladle, "__version__", "0.0.0")
    with pytest.raises(ladle.LadleError, match="same version"):
        estimator(client=client).fit(CORPUS)


def test_a_lost_message_costs_only_time(client):
    def lose_one():
        from ladle.sampling.cluster import worker

        usual = worker.ShardActor.deliver, worker._PATIENCE_SECONDS, worker.STALL_SECONDS
        worker._PATIENCE_SECONDS, worker.STALL_SECONDS = 0.2, 1

        async def deliver(actor, stamp, message):
            if stamp != 30:
                return await usual[0](actor, stamp, message)
            worker.ShardActor.deliver = usual[0]

        worker.ShardActor.deliver, worker.usual = deliver, usual

    def restore():
        from ladle.sampling.cluster import worker

        worker.ShardActor.deliver, worker._PATIENCE_SECONDS, worker.STALL_SECONDS = worker.usual

    victim = list(client.nthreads())[:1]
    client.run(lose_one, workers=victim)
    try:
        with pytest.warns(UserWarning, match="Going on from the last checkpoint"):
            samples.assert_same_fit(estimator(client=client).fit(CORPUS), estimator().fit(CORPUS))
    finally:
        client.run(restore, workers=victim)


def test_a_killed_worker_costs_only_time(client, monkeypatch):
    expected, victims, advance = (
        estimator().fit(CORPUS),
        list(client.run(os.getpid).values())[:1],
        EngineChain.advance,
    )

    def killing(chain, end):
        if chain.n_sweeps >= 40 and victims:
            os.kill(victims.pop(), signal.SIGKILL)
        advance(chain, end)

    monkeypatch.setattr(EngineChain, "advance", killing)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    samples.assert_same_fit(estimator(client=client).fit(CORPUS), expected)
    assert not victims


@pytest.mark.parametrize("victim", ["scheduler", "client"])
def test_losing_the_scheduler_or_the_client_leaves_a_checkpoint(
    table, tmp_path, monkeypatch, victim
):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    address, model = f"tcp://127.0.0.1:{port}", tmp_path / "out" / "model.ladle"
    private = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
    code = (
        "import ladle.cli, ladle.training.loop as t; t.CHECKPOINT_SECONDS = 0.05; ladle.cli.main()"
    )
    processes = {}

    def start(name, *arguments):
        processes[name] = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stderr=-1 if name == "client" else -3, text=True
        )

    try:
        start("scheduler", "-m", "dask", "scheduler", "--port", port, *private)
        with connection.connect(address, 1) as client, monkeypatch.context() as patch:
            patch.setattr(connection, "WORKER_SECONDS", 0.2)
            with pytest.raises(ladle.LadleError, match="no workers"):
                estimator(client=client).fit(CORPUS)
        start("worker", "-m", "dask", "worker", address, "--no-nanny", *private)
        start(
            "client",
            "-c",
            code,
            "train",
            table,
            "-k",
            3,
            "--sweeps",
            2000,
            "--partitions",
            2,
            "-o",
            model.parent,
            "--cluster",
            address,
        )
        while not model.exists() and processes["client"].poll() is None:
            time.sleep(0.005)
        processes[victim].kill()
        assert ("ladle resume" in processes["client"].communicate(timeout=120)[1]) == (
            victim == "scheduler"
        )
        assert ladle.load(model).n_iter_ < 2000
        samples.run("resume", model, *["--cluster", address] * (victim == "client"))
    finally:
        for process in processes.values():
            process.kill()
            process.wait()
    expected = ladle.LDA(3, max_iter=2000, tol=0, partitions=2, random_state=0).fit(
        ladle.Corpus.read(table)
    )
    samples.assert_same_fit(ladle.load(model), expected)


def test_an_unreachable_address(monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 1)
    with socket.socket() as closed, pytest.raises(ladle.LadleError, match="No Dask scheduler"):
        closed.bind(("127.0.0.1", 0))
        with connection.connect(f"tcp://127.0.0.1:{closed.getsockname()[1]}", 1):
            pass


def test_copies_merged_topics_and_themes_stay_on_disk(client, monkeypatch):
    monkeypatch.setattr("ladle.runtime.memory._PIECE_BYTES", 200)
    pasted = ["Butter your rocket and tackle the comet with garlic"] * 20
    corpus = ladle.Corpus.from_texts([*pasted, *samples.texts(60), *pasted], max_df=1.0)
    fits = [estimator(4, client=each).fit(corpus) for each in (client, None)]
    for remote, local in fits, [fit.refine(merge=[(0, 1)], n_iter=20) for fit in fits]:
        samples.assert_same_fit(remote, local)
        assert not remote.model_.documents.sums.flags.writeable
        assert not remote.coarser(2).model_.documents.sums.flags.writeable
        np.testing.assert_array_equal(remote.coarser(2).doc_topic_, local.coarser(2).doc_topic_)
