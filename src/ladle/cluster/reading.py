"""Workers read and cut their own files. The client keeps the words on disk."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ladle.cluster.connection import usable_workers
from ladle.corpus import Corpus
from ladle.errors import LadleError
from ladle.ingest import building
from ladle.ingest.intake import Intake, joined, take_in
from ladle.ingest.readers.common import Findings, ReadOptions
from ladle.ingest.readers.counts import Counts
from ladle.ingest.readers.inputs import Entry, Paths, list_entries, listed_paths, read_entries
from ladle.ingest.text.cutting import Cutter, Rules
from ladle.ingest.text.options import TextOptions, text_options
from ladle.memory import spooled
from ladle.platforms import scratch_folder

_TASK_BYTES = 1 << 25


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
    n_workers = len(workers)
    with scratch_folder() as scratch:
        entries = list_entries(paths, options, findings, Path(scratch))
        if len(entries) < 2 or any(entry.path.is_relative_to(scratch) for entry in entries):
            return building.from_items(
                read_entries(entries, options, findings), checked, split, findings
            )
    content = building.counts_or_documents(read_entries(entries, options, Findings()))
    rules = building.rules_for(
        [] if isinstance(content, Counts) else list(islice(content, building.N_FIRST)), checked
    )
    entries = [replace(entry, path=entry.path.absolute()) for entry in entries]
    sizes = np.array([entry.path.stat().st_size for entry in entries])
    tasks = (np.cumsum(sizes) - sizes) // max(1, min(_TASK_BYTES, sizes.sum() // n_workers))
    cuts = [0, *(np.flatnonzero(np.diff(tasks)) + 1), len(entries)]

    def parts() -> Iterator[Intake]:
        running: deque[Any] = deque()
        for part in map(slice, cuts[:-1], cuts[1:]):
            task = partial(
                _read_part, entries[part], sizes[part].tolist(), options, checked, split, rules
            )
            running.append(
                client.submit(task, workers=workers, allow_other_workers=True, pure=False)
            )
            # A few ahead of the one being taken in, so that finished parts don't pile up.
            while len(running) > (2 * n_workers if part.stop < len(entries) else 0):
                intake, found = running.popleft().result()
                findings.extend(found)
                yield intake

    on_disk = partial(spooled, dtype=np.int32)
    intake = joined(parts(), on_disk)
    return building.from_reading(intake, checked, findings, split, on_disk)


def _read_part(
    entries: Sequence[Entry],
    sizes: list[int],
    options: ReadOptions,
    text: TextOptions,
    split: int | None,
    rules: Rules | None = None,
) -> tuple[Intake, Findings]:
    for entry, size in zip(entries, sizes, strict=True):
        if not entry.path.is_file() or entry.path.stat().st_size != size:
            raise LadleError(
                f"A worker can't see {entry.path}, or sees another file there. "
                "Put the input on storage that every worker has at the same path."
            )
    findings = Findings()
    content = building.counts_or_documents(read_entries(entries, options, findings))
    if isinstance(content, Counts):
        raise LadleError(f"{entries[0].name} is a count file, which must be read alone.")
    return take_in(content, Cutter(text.terms, text.tokenizer, rules), split), findings
