"""Tells the files that Ladle wrote from a user's own, by the hashes in a folder's manifest."""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec

from ladle.readers.manifest import MANIFEST
from ladle.report.options import ReportOptions
from ladle.storage.atomic import WriteError, replacing


class Written(msgspec.Struct, omit_defaults=True):
    sha256: str
    model: str | None = None  # the SHA-256 of the model file that it shows
    report: ReportOptions | None = None


def read_manifest(folder: Path) -> dict[str, Written]:
    """Read the records by file name. A manifest that is missing or damaged lists nothing."""
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=dict[str, Written])
    except (OSError, ValueError, RecursionError):
        return {}


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record_of(path: Path) -> Written | None:
    """Return what Ladle last wrote under this name. The file may have changed since."""
    return read_manifest(path.parent).get(path.name)


def is_unchanged(path: Path) -> bool:
    """Tell whether Ladle wrote this file, and nobody has changed it."""
    written = record_of(path)
    try:
        return written is not None and written.sha256 == digest_of(path)
    except OSError:
        return False


def record(path: Path, model: str | None = None, report: ReportOptions | None = None) -> None:
    """Note that Ladle wrote this file, from the model that has this digest.

    If that fails, the file counts as the user's, so nothing can be lost.
    """
    with suppress(OSError, UnicodeError):  # the second, for a name that JSON can't hold
        files = read_manifest(path.parent) | {path.name: Written(digest_of(path), model, report)}
        try:
            with replacing(path.with_name(MANIFEST)) as file:
                file.write(msgspec.json.format(msgspec.json.encode(files, order="sorted")))
        except WriteError as error:
            if error.kept:
                error.kept.unlink()
