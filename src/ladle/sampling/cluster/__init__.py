"""The same schedule and kernels, on a Dask cluster. Dask is imported only when one is used."""

from typing import Any

from ladle.sampling.engine import Engine, ThreadEngine


def engine_for(client: Any, n_jobs: int | None) -> Engine:
    if client is None:
        return ThreadEngine(n_jobs)
    from ladle.sampling.cluster.engine import ClusterEngine

    return ClusterEngine(client)
