"""Reads files into a corpus, on this machine or on a cluster."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ladle.corpus import Corpus
from ladle.options.reading import ReadOptions
from ladle.readers import sources
from ladle.readers.building import build
from ladle.readers.inputs import Paths
from ladle.readers.text_options import text_options
from ladle.readers.worker_pool import WorkerPool
from ladle.sampling.cluster.connection import usable_workers


def read_corpus(
    paths: Paths, reading: ReadOptions, given: Mapping[str, Any], n_jobs: int, client: Any = None
) -> Corpus:
    """Give the same corpus as `Corpus.read`. With a Dask `client`, its words stay on disk."""
    options, cluster = text_options(given), None
    if client is not None:
        workers = list(usable_workers(client))
        submit = partial(client.submit, workers=workers, allow_other_workers=True, pure=False)
        cluster = WorkerPool(submit, len(workers))
    content = sources.of_files(paths, reading, options, n_jobs, cluster)
    return Corpus.of(build(content, options, reading.split))
