"""Workers read and cut their own files. The client keeps the words on disk."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ladle.corpus import Corpus
from ladle.readers import building
from ladle.readers.common import Findings, ReadOptions
from ladle.readers.file_groups import read_in_groups
from ladle.readers.inputs import Paths, list_entries, listed_paths, read_entries
from ladle.readers.text_options import text_options
from ladle.readers.worker_pool import WorkerPool
from ladle.runtime.memory import spooled
from ladle.runtime.platforms import scratch_folder
from ladle.runtime.progress import activity
from ladle.sampling.cluster.connection import usable_workers
from ladle.text.cutting import Cutter
from ladle.text.options import TextOptions


def read(
    client: Any, paths: Paths, options: ReadOptions, split: int | None, given: Mapping[str, Any]
) -> Corpus:
    """The same corpus as `Corpus.read` gives. One file, a zip file or a pipe is read here."""
    paths = listed_paths(paths)
    made = _read(client, paths, options, text_options(given), building.check_split(split))
    return Corpus.of(building.with_source(made, building.source_of(paths, options)))


def _read(
    client: Any, paths: Paths, options: ReadOptions, checked: TextOptions, split: int | None
) -> building.Ingested:
    findings = Findings()
    workers = list(usable_workers(client))
    with scratch_folder() as scratch:
        entries = list_entries(paths, options, findings, Path(scratch))
        if len(entries) < 2 or any(entry.path.is_relative_to(scratch) for entry in entries):
            return building.from_items(
                read_entries(entries, options, findings), checked, split, findings
            )
    pool = WorkerPool(
        partial(client.submit, workers=workers, allow_other_workers=True, pure=False), len(workers)
    )
    sizes = [entry.path.stat().st_size for entry in entries]
    cutter, on_disk = (
        partial(Cutter, checked.terms, checked.tokenizer),
        partial(spooled, dtype=np.int32),
    )
    with activity("Reading", "documents"):
        intake = read_in_groups(
            entries, sizes, options, checked, split, findings, pool, cutter, on_disk
        )
    return building.from_reading(intake, checked, findings, split, on_disk)
