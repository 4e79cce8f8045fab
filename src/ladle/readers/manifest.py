"""The record of the files that Ladle wrote into a folder, so that they are not read as input."""

from collections.abc import Collection
from pathlib import Path

import msgspec

MANIFEST = ".ladle-files.json"
MODEL, TOPICS, DOCUMENTS, REPORT = "model.ladle", "topics.csv", "documents.csv", "report.html"
RESULTS = (TOPICS, DOCUMENTS, REPORT)


class ReportOptions(msgspec.Struct, frozen=True):
    """The arguments of `LDA.report`, so that a report can be written again as it was."""

    documents: bool = True
    by: str | None = None
    controls: list[str] | None = None
    cluster: str = "auto"
    language: str | None = None
    show: tuple[str, ...] = ()


class Written(msgspec.Struct, omit_defaults=True):
    sha256: str
    model: str | None = None  # the SHA-256 of the model file that it shows
    report: ReportOptions | None = None


def read_manifest(folder: Path) -> dict[str, Written]:
    """By file name. A manifest that is missing or damaged lists nothing."""
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=dict[str, Written])
    except (OSError, ValueError, RecursionError):
        return {}


def results_among(names: Collection[str], folder: Path) -> set[str]:
    """Which of a folder's files are results, edited or not.

    Earlier releases wrote no manifest, and a copy can lose it. So beside a model and its
    table of topics, the usual names count too.
    """
    listed = set(read_manifest(folder))
    if MODEL in names and TOPICS in names:
        listed.update(RESULTS)
    return listed & set(names)
