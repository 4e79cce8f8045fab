"""The record of the files that Ladle wrote into a folder, so that they are not read as input."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec

MANIFEST = ".ladle-files.json"
MODEL = "model.ladle"
TOPICS = "topics.csv"
DOCUMENTS = "documents.csv"
REPORT = "report.html"
RESULTS = (TOPICS, DOCUMENTS, REPORT)


def results_among(names: Collection[str], folder: Path) -> set[str]:
    """Find which of a folder's files are results, edited or not.

    Earlier releases wrote no manifest, and a copy can lose it. So beside a model and its
    table of topics, the usual names count too.
    """
    try:
        listed = set(msgspec.json.decode((folder / MANIFEST).read_bytes(), type=dict[str, Any]))
    except (OSError, ValueError, RecursionError):
        listed = set()
    if MODEL in names and TOPICS in names:
        listed.update(RESULTS)
    return listed & set(names)
