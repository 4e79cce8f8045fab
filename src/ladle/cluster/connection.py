"""Reaching a cluster, and making sure that its workers can do the job."""

import logging
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from ladle.errors import LadleError, missing_extra
from ladle.sampling.threads import count_threads

CONNECT_SECONDS = 10  # for the scheduler to answer
WORKER_SECONDS = 20  # for a first worker to appear
_LOOPBACK = "127.0.0.1"


@contextmanager
def connect(address: str, n_jobs: int) -> Iterator[Any]:
    """A client of the scheduler at `address`; "local" starts a worker per job, on loopback."""
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        raise missing_extra("Training on a cluster", "cluster") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        target: Any = address
        if address == "local":
            # Workers inherit this, so Ctrl-C leaves them alive to hand over their shards.
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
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
                signal.signal(signal.SIGINT, handler)
            stack.callback(_close, target)
        try:
            client = Client(target, timeout=CONNECT_SECONDS)
        except (OSError, ValueError, RuntimeError) as error:
            raise LadleError(
                f"No Dask scheduler answered at {address} within {CONNECT_SECONDS} seconds. "
                f"Check the address, such as tcp://127.0.0.1:8786, and that it runs. ({error})"
            ) from None
        stack.callback(_close, client)
        yield client


def _close(connection: Any) -> None:
    with suppress(OSError):  # the other end may be gone
        connection.close(timeout=CONNECT_SECONDS)


def live_workers(client: Any) -> dict[str, int]:
    """Each worker's address and threads."""
    try:
        if client.status == "running":
            return dict(client.nthreads(callback_timeout=CONNECT_SECONDS))
    except (OSError, AttributeError, RuntimeError):
        pass
    raise LadleError("The connection to the Dask scheduler is lost or closed.")


def usable_workers(client: Any) -> dict[str, int]:
    """The workers, once there is at least one and all run this very Ladle."""
    if not hasattr(client, "nthreads"):
        raise LadleError(f"client must be a dask.distributed.Client, not {type(client).__name__}.")

    # Defined here so that Dask sends the code itself: a worker may have no Ladle to find it in.
    def version() -> str:
        try:
            import ladle
            from ladle._kernels.compiler import source_digest
        except ImportError:
            return "no Ladle"
        return f"Ladle {ladle.__version__} with kernels {source_digest()[:8]}"

    deadline = time.monotonic() + WORKER_SECONDS
    while True:
        if workers := live_workers(client):
            with suppress(OSError):  # one has just died; ask again
                versions = client.run(
                    version, workers=list(workers), callback_timeout=3 * WORKER_SECONDS
                )
                break
        if time.monotonic() > deadline:
            raise LadleError(
                f"The Dask scheduler had no workers that answered within {WORKER_SECONDS} seconds. "
                "Start some with: dask worker ADDRESS"
            )
        time.sleep(0.2)
    for worker, theirs in versions.items():
        if theirs != version():
            raise LadleError(
                f"The worker {worker} has {theirs}, and this machine has {version()}. "
                "Install the same version of Ladle on all of them."
            )
    return dict(sorted(workers.items()))
