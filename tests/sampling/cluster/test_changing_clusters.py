"""Clusters that shut down when idle, grow, or stall. All on loopback."""

import os
import signal
import sys
import threading
import time

import numpy as np
import pytest
import samples
from distributed import Client, LocalCluster

import ladle
from ladle.sampling.cluster import connection
from ladle.training import loop

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:Going on from the last checkpoint"),
]

CORPUS = ladle.simulate(300, 400, 6, length=np.arange(300) % 70).corpus


def fit(**options):
    lda = ladle.LDA(6, max_iter=80, n_averaged=3, partitions=4, random_state=0, **options)
    return lda.fit(CORPUS)


def local_cluster(n_workers, **options):
    private = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    private["worker_dashboard_address"] = "127.0.0.1:0"
    return LocalCluster(
        n_workers=n_workers, threads_per_worker=1, memory_limit=0, **private, **options
    )


def at_sweep(sweep, act):
    return lambda progress: progress.done == sweep and act()


def holders(client):
    actors = client.run(lambda dask_worker: len(dask_worker.state.actors))
    return {worker for worker, n in actors.items() if n}


def test_a_run_keeps_an_adaptive_cluster_from_idling_and_needs_no_default_client():
    with local_cluster(0) as cluster, Client(cluster, set_as_default=False) as client:
        cluster.adapt(minimum=0, maximum=1, interval="100ms", wait_count=2)
        seen = []

        def linger():
            before = set(cluster.scheduler.workers)
            time.sleep(1.5)
            seen.extend([set(cluster.scheduler.workers) == before, cluster.scheduler.check_idle()])
            seen.append(cluster.scheduler.check_idle())

        samples.assert_same_fit(fit(client=client, verbose=at_sweep(20, linger)), fit())
        assert seen == [True, None, None]
        deadline = time.monotonic() + 30
        while cluster.scheduler.workers and time.monotonic() < deadline:
            time.sleep(0.1)
        assert not cluster.scheduler.workers  # and it lets go afterwards


def test_late_workers_join_and_paused_ones_are_left_out(monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop, "_CHECKPOINT_SPACING", 0)
    with local_cluster(1) as cluster, Client(cluster) as client:
        seen = []

        def watch(progress):
            if progress.done == 20:
                cluster.scale(2)
                client.wait_for_workers(2)
            seen.append(len(holders(client)))

        samples.assert_same_fit(fit(client=client, verbose=watch), fit())
        assert (seen[0], seen[-1]) == (1, 2)

        def pause(dask_worker):
            dask_worker.status = type(dask_worker.status).paused

        monkeypatch.setattr(connection, "STALL_SECONDS", 3)
        client.run(pause, workers=list(client.nthreads())[:1])
        samples.assert_same_fit(fit(client=client), fit())


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_stopped_worker_is_left_behind_and_ctrl_c_still_works(monkeypatch, tmp_path):
    with local_cluster(2) as cluster, Client(cluster) as client:
        victim, stops = min(client.run(os.getpid).values()), iter([True])

        def stall():
            if next(stops, False):
                os.kill(victim, signal.SIGSTOP)

        def stall_and_interrupt():
            os.kill(victim, signal.SIGSTOP)
            threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()

        try:
            monkeypatch.setattr(connection, "STALL_SECONDS", 3600)
            with pytest.raises(KeyboardInterrupt):
                fit(client=client, verbose=at_sweep(20, stall_and_interrupt))
            os.kill(victim, signal.SIGCONT)
            monkeypatch.setattr(connection, "STALL_SECONDS", 4)
            while len(connection.live_workers(client)) < 2:
                time.sleep(0.1)
            with pytest.warns(UserWarning, match="stopped answering"):
                samples.assert_same_fit(fit(client=client, verbose=at_sweep(20, stall)), fit())
        finally:
            os.kill(victim, signal.SIGCONT)
