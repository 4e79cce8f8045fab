"""Reaching a cluster, and making sure that its workers can do the job."""

import logging
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ladle.errors import LadleError, missing_extra
from ladle.runtime.signals import STOPS
from ladle.runtime.threads import count_threads

CONNECT_SECONDS = 10  # for the scheduler to answer
WORKER_SECONDS = 20  # for a first worker to appear
STALL_SECONDS = 30  # for a worker that is silent or paused, before the run goes on without it
_LOOPBACK = "127.0.0.1"
_clock_leads: WeakKeyDictionary[Any, float] = WeakKeyDictionary()


@contextmanager
def connect(address: str, n_jobs: int) -> Iterator[Any]:
    """Yield a client of the scheduler at `address`. "local" starts workers, on loopback."""
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        raise missing_extra("cluster") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        target: Any = address
        if address == "local":
            # Workers inherit this, so Ctrl-C leaves them alive to hand over their shards.
            handlers = {s: signal.signal(s, signal.SIG_IGN) for s in STOPS if s != signal.SIGTERM}
            try:
                target = LocalCluster(
                    n_workers=count_threads(n_jobs),
                    threads_per_worker=1,
                    memory_limit=0,
                    host=_LOOPBACK,
                    dashboard_address=f"{_LOOPBACK}:0",
                    worker_dashboard_address=f"{_LOOPBACK}:0",
                    silence_logs=logging.CRITICAL,
                )
            finally:
                for stop, handler in handlers.items():
                    signal.signal(stop, handler)
            stack.callback(_close, target)
        try:
            client = Client(target, timeout=CONNECT_SECONDS)
        except (OSError, ValueError, RuntimeError) as error:
            raise LadleError(
                "No Dask scheduler answered at {address} within {connect_seconds} seconds. Check "
                "the address, such as tcp://127.0.0.1:8786, and that it runs. ({error})",
                address=address,
                connect_seconds=CONNECT_SECONDS,
                error=error,
            ) from None
        stack.callback(_close, client)
        stack.callback(keep_busy(client).release)  # while the input is read, too
        yield client


def _close(connection: Any) -> None:
    with suppress(OSError):  # the other end may be gone
        connection.close(timeout=CONNECT_SECONDS)


class WorkerState(NamedTuple):
    n_threads: int
    is_running: bool  # not paused for memory, nor closing
    silence: float  # seconds since its last heartbeat


def worker_states(client: Any) -> dict[str, WorkerState]:
    try:
        if client.status == "running":
            if client not in _clock_leads:  # heartbeats are timed by the scheduler's clock
                theirs = client.sync(
                    client.run_on_scheduler, time.time, callback_timeout=CONNECT_SECONDS
                )
                _clock_leads[client] = theirs - time.time()
            now = time.time() + _clock_leads[client]
            found = client.sync(
                client.scheduler.identity, n_workers=-1, callback_timeout=CONNECT_SECONDS
            )
            return {
                address: WorkerState(w["nthreads"], w["status"] == "running", now - w["last_seen"])
                for address, w in found["workers"].items()
            }
    except (OSError, AttributeError, RuntimeError):
        pass
    raise LadleError("The connection to the Dask scheduler is lost or closed.")


def live_workers(client: Any) -> dict[str, int]:
    """Return the address and threads of each worker that could take work now."""
    states = worker_states(client).items()
    return {a: s.n_threads for a, s in states if s.is_running and s.silence < STALL_SECONDS}


def keep_busy(client: Any, worker: str | None = None) -> Any:
    """Start a task that lasts while its future is held, and takes no other task's thread."""
    if not hasattr(client, "nthreads"):
        raise LadleError(
            "client must be a dask.distributed.Client, not {kind}.", kind=type(client).__name__
        )
    live_workers(client)  # raises if it is closed

    # Defined here so that Dask sends the code itself: a worker may have no Ladle to find it in.
    def ladle_running() -> None:
        from distributed import get_worker, secede

        here = get_worker()
        task = here.state.tasks[here.get_current_task()]
        secede()
        while task.state in ("executing", "long-running") and here.status.name in (
            "running",
            "paused",
        ):
            time.sleep(0.2)

    return client.submit(ladle_running, workers=worker and [worker], pure=False)


def usable_workers(client: Any) -> dict[str, int]:
    """Return the workers, once there is at least one and all run this very Ladle."""

    def version() -> str:  # sent as code, like the task above
        try:
            import ladle
            from ladle._kernels.compiler import source_digest
        except ImportError:
            return "no Ladle"
        return f"Ladle {ladle.__version__} with kernels {source_digest()[:8]}"

    deadline = time.monotonic() + WORKER_SECONDS
    while True:
        if workers := live_workers(client):
            try:
                versions = client.run(
                    version, workers=list(workers), callback_timeout=STALL_SECONDS
                )
                break
            except OSError:  # one has just died or stalled; ask the others
                if live_workers(client).keys() < workers.keys():
                    continue
        if time.monotonic() > deadline:
            raise LadleError(
                "The Dask scheduler had no workers that answered within {worker_seconds} seconds. "
                "Start some with: dask worker ADDRESS",
                worker_seconds=WORKER_SECONDS,
            )
        time.sleep(0.2)
    for worker, theirs in versions.items():
        if theirs != version():
            raise LadleError(
                "The worker {worker} has {theirs}, and this machine has {version}. Install the "
                "same version of Ladle on all of them.",
                worker=worker,
                theirs=theirs,
                version=version(),
            )
    return dict(sorted(workers.items()))
