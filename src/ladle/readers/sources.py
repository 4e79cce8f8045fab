"""The first half of reading: from files, tables or strings to cut texts. No word is removed yet."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tokens import Join
from ladle.locales import say
from ladle.options.reading import ReadOptions
from ladle.options.text import TextOptions
from ladle.readers import worker_pool
from ladle.readers.common import Document, Findings
from ladle.readers.containers import documents_of
from ladle.readers.file_groups import (
    N_FIRST,
    OPENING_BYTES,
    counts_or_documents,
    read_in_groups,
    rules_for,
)
from ladle.readers.formats import grid
from ladle.readers.formats.counts import Counts
from ladle.readers.formats.surveys import rows_of
from ladle.readers.inputs import Paths, list_entries, listed_paths, read_entries
from ladle.readers.intake import Intake, take_in
from ladle.readers.text_batches import cached_cutter
from ladle.readers.worker_pool import WorkerPool, local_pool
from ladle.runtime.memory import spooled
from ladle.runtime.platforms import scratch_folder
from ladle.runtime.progress import activity
from ladle.runtime.threads import count_threads
from ladle.text.cells import well_formed
from ladle.text.cutting import Cutter

_MOST_FED = 6  # workers that one process can keep busy with the rows of a table
_PACKED = (".gz", ".xlsx", ".parquet")  # these hold about three times their size in text


class Content(NamedTuple):
    """What `building.build` takes."""

    rows: Counts | Intake
    source: dict[str, Any]  # as `facts.Source`
    findings: Findings | None = None  # None for strings, whose `ids` and `metadata` are given
    ids: Any = None
    metadata: Any = None
    join: Join | None = None  # puts the words of a corpus together, if not in memory


@activity("Reading", "documents")
def of_files(
    paths: Paths,
    reading: ReadOptions,
    options: TextOptions,
    n_jobs: int | None,
    cluster: WorkerPool | None = None,
) -> Content:
    """Read files and folders. The workers of a `cluster` read their own, if there are several."""
    paths, findings = listed_paths(paths), Findings()
    source, most = source_of(paths, reading), count_threads(n_jobs)
    most = most if options.tokenizer is None else 1
    with scratch_folder() as scratch:
        entries = list_entries(paths, reading, findings, Path(scratch))
        sizes = [entry.path.stat().st_size for entry in entries]
        in_groups = partial(read_in_groups, entries, sizes, reading, options, findings)
        is_unpacked = any(entry.path.is_relative_to(scratch) for entry in entries)
        if cluster and len(entries) > 1 and not is_unpacked:
            on_disk = partial(spooled, dtype=np.int32)
            intake = in_groups(cluster, partial(Cutter, options.terms, options.tokenizer), on_disk)
            return Content(intake, source, findings, join=on_disk)
        work = sum(
            OPENING_BYTES + size * (3 if entry.name.lower().endswith(_PACKED) else 1)
            for entry, size in zip(entries, sizes, strict=True)
        )
        # Workers read whole files if there are many. Otherwise they only cut the texts.
        are_many = 0 < 4 * max(sizes, default=0) <= sum(sizes)
        with local_pool(work, most if are_many else min(most, _MOST_FED)) as pool:
            if pool and are_many:
                intake = in_groups(pool, partial(cached_cutter, options.terms), _in_memory)
                return Content(intake, source, findings)
            items = read_entries(entries, reading, findings)
            return Content(taken_in(items, options, reading.split, pool), source, findings)


def of_frame(frame: pd.DataFrame, reading: ReadOptions, options: TextOptions) -> Content:
    """Read a table as a file of it would be read. An index with a name is one of its columns."""
    findings = Findings(["data frame"])
    rows = rows_of(frame.reset_index() if any(frame.index.names) else frame)
    documents = grid.documents(rows, say("The data frame"), reading, findings, is_named=True)
    source = source_of([], reading) | {"kind": "memory"}
    return Content(taken_in(documents, options, reading.split), source, findings)


@activity("Reading", "documents")
def of_texts(
    texts: Iterable[Any], ids: Any, metadata: Any, options: TextOptions, n_jobs: int | None
) -> Content:
    documents, most = documents_of(texts), min(count_threads(n_jobs), _MOST_FED)
    # An iterator can be read only once, so the first texts are kept while they are measured.
    first, size = [], 0
    for document in documents if options.tokenizer is None else ():
        first.append(document)
        if (size := size + len(document.text) + 50) >= most * worker_pool.BYTES_PER_WORKER:
            break
    with local_pool(size, most) as pool:
        rows = taken_in(chain(first, documents), options, None, pool)
    return Content(rows, {"kind": "memory"}, None, ids, metadata)


@activity("Reading", "documents")
def taken_in(
    items: Iterator[Document | Counts],
    options: TextOptions,
    split: int | None,
    pool: WorkerPool | None = None,
) -> Counts | Intake:
    """Cut documents into words. A file of counts is returned as it is."""
    if isinstance(documents := counts_or_documents(items), Counts):
        return documents
    first = list(islice(documents, N_FIRST))
    rules = rules_for([document.text for document in first], options)
    cutter = Cutter(options.terms, options.tokenizer, rules)
    return take_in(chain(first, documents), cutter, split, pool)


def source_of(paths: Sequence[str], reading: ReadOptions) -> dict[str, Any]:
    """Say where documents came from, for the record of a fit."""
    given = {name: getattr(reading, name) for name in ("id", "sheet", "format", "encoding")}
    vocabulary = reading.vocabulary
    is_file = isinstance(vocabulary, str | PathLike)
    return {
        "kind": "files" if is_file or vocabulary is None else "memory",
        "paths": list(map(well_formed, paths)),
        "text": list(reading.text),
        "header": reading.header,
        "separate": reading.separate,
        "vocabulary": well_formed(str(vocabulary)) if is_file else None,
    } | {name: None if value is None else str(value) for name, value in given.items()}


def _in_memory(parts: Iterable[NDArray[np.int32]]) -> NDArray[np.int32]:
    return np.concatenate(list(parts))
