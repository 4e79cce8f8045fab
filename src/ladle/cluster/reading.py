"""Workers read and cut their own files. The client keeps the words on disk."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ladle.activity import activity
from ladle.cluster.connection import usable_workers
from ladle.corpus import Corpus
from ladle.ingest import building
from ladle.ingest.helpers import Helpers
from ladle.ingest.parts import read_in_parts
from ladle.ingest.readers.common import Findings, ReadOptions
from ladle.ingest.readers.inputs import Paths, list_entries, listed_paths, read_entries
from ladle.ingest.text.cutting import Cutter
from ladle.ingest.text.options import TextOptions, text_options
from ladle.memory import spooled
from ladle.platforms import scratch_folder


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
    helpers = Helpers(
        partial(client.submit, workers=workers, allow_other_workers=True, pure=False), len(workers)
    )
    sizes = [entry.path.stat().st_size for entry in entries]
    cutter, on_disk = (
        partial(Cutter, checked.terms, checked.tokenizer),
        partial(spooled, dtype=np.int32),
    )
    with activity("Reading", "documents"):
        intake = read_in_parts(
            entries, sizes, options, checked, split, findings, helpers, cutter, on_disk
        )
    return building.from_reading(intake, checked, findings, split, on_disk)
