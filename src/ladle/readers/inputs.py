"""From the paths that a user gives to the files in them, and from each file to its documents."""

import io
import os
import shutil
import sys
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from ladle.errors import LadleError
from ladle.locales import say
from ladle.options.reading import ReadOptions
from ladle.readers import folders
from ladle.readers.common import Document, File, Findings, UnreadableError
from ladle.readers.formats import framing, literature, mail, news, prose, tweets
from ladle.readers.formats.archives import unpack_gzip, unpack_zip
from ladle.readers.formats.columns import RESPONDENT
from ladle.readers.formats.counts import Counts
from ladle.readers.formats.registry import (
    COUNT_READERS,
    TABLES,
    TEXT_READERS,
    WHOLE_TEXT,
    format_of,
    named_format,
)
from ladle.runtime.platforms import scratch_folder
from ladle.text.cells import well_formed

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
STANDARD_INPUT = "-"
_AMONG_OTHERS = {
    "document": say("a table among documents; see the option {option[format]}"),
    "table": say("a document among tables; see the option {option[format]}"),
}


@dataclass(frozen=True)
class Entry:
    """A file to read. `inside` is its path within a folder or an archive."""

    path: Path
    name: str
    inside: str | None = None
    is_document: bool = False
    is_one_of_many: bool = False
    beside: tuple[Path, ...] = ()  # as in `File`


def listed_paths(paths: Paths) -> list[str]:
    listed = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not all(isinstance(path, str | os.PathLike) for path in listed):
        raise LadleError("Corpus.read takes a path or a list of paths. For texts, use from_texts.")
    return [os.fspath(path) for path in listed]


def list_entries(
    paths: Paths, options: ReadOptions, findings: Findings, scratch: Path
) -> list[Entry]:
    """List the files to read. Archives are unpacked into `scratch`, which must outlive them."""
    entries = [
        e for path in listed_paths(paths) for e in _entries(path, options, findings, scratch)
    ]
    if len(entries) == 1:
        return entries
    return [replace(entry, is_one_of_many=True) for entry in entries]


def _entries(given: str, options: ReadOptions, findings: Findings, scratch: Path) -> list[Entry]:
    path, name = Path(os.path.expanduser(given)), well_formed(given)
    if given != STANDARD_INPUT and not os.path.exists(path):
        raise LadleError("There is no file or folder {name}.", name=name[:300])
    if given != STANDARD_INPUT and path.is_dir():
        return _sorted_out(dict(folders.walk(path, findings)), name, options, findings)
    if given == STANDARD_INPUT or not path.is_file():  # a pipe can be read only once
        source = sys.stdin.buffer if given == STANDARD_INPUT else path.open("rb")
        path = Path(tempfile.mkdtemp(dir=scratch), "input")
        name = "standard input" if given == STANDARD_INPUT else name
        with path.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    if not name.lower().endswith(".zip"):
        others = sorted(path.parent.iterdir()) if tweets.POSTS.search(path.name) else []
        return [
            Entry(path, name, beside=tuple(p for p in others if tweets.LONG_POSTS.search(p.name)))
        ]
    members = unpack_zip(path, name, Path(tempfile.mkdtemp(dir=scratch)))
    members = {
        inner: place
        for inner, place in members.items()
        if not any(map(folders.is_hidden, inner.split("/")))
    }
    if len(members) == 1:
        return [Entry(place, inner) for inner, place in members.items()]
    return _sorted_out(members, name, options, findings)


def _sorted_out(
    files: dict[str, Path], name: str, options: ReadOptions, findings: Findings
) -> list[Entry]:
    """Keep documents or tables, whichever fill more of the folder, so a README adds no row."""
    format = None if options.format is None else named_format(options.format)
    files = folders.without_results(files, findings)
    beside = tuple(files.pop(n) for n in sorted(files) if tweets.LONG_POSTS.search(n))
    kinds = folders.kinds_of(files)
    sizes = {
        kind: sum(files[inside].stat().st_size for inside in files if kinds[inside] == kind)
        for kind in ("document", "table")
    }
    if format is None:
        wanted = max(sizes, key=sizes.__getitem__)
    else:
        wanted = "table" if format in TABLES and sizes["table"] else "document"
    are_documents = wanted == "document" and format in (None, "document", "mail")
    entries = []
    # By code point and in one Unicode form, which is the same on every system.
    for inside in sorted(files, key=lambda inside: unicodedata.normalize("NFC", inside)):
        if kinds[inside] == wanted or (format and not sizes[wanted]):
            known = unicodedata.normalize("NFC", inside)
            entries.append(
                Entry(
                    files[inside],
                    f"{name.rstrip('/')}/{known}",
                    known,
                    are_documents,
                    beside=beside,
                )
            )
        elif kinds[inside]:
            findings.skip(
                inside,
                _AMONG_OTHERS[wanted],
            )
        else:
            findings.skip(inside, say("not a type of file that Ladle reads from a folder"))
    return entries


def _unpacked(entry: Entry, scratch: Path) -> File:
    with entry.path.open("rb") as opened:
        is_gzip = opened.read(2) == b"\x1f\x8b"
    name = entry.name[:-3] if entry.name.lower().endswith(".gz") else entry.name
    if is_gzip:
        unpack_gzip(entry.path, entry.name, scratch / "unpacked")
    return File(scratch / "unpacked" if is_gzip else entry.path, name, entry.path, entry.beside)


def read_entries(
    entries: Sequence[Entry], options: ReadOptions, findings: Findings
) -> Iterator[Document | Counts]:
    with scratch_folder() as scratch:
        for entry in entries:
            try:
                yield from _read(entry, _unpacked(entry, Path(scratch)), options, findings)
            except UnreadableError as error:
                # A table is many documents, and some of them may have been read already.
                if not (entry.is_document and entry.inside):
                    raise
                findings.skip(entry.inside, say("it {problem}", problem=error.problem))
            except OSError as error:
                raise LadleError(
                    "{name} can't be read: {error}.", name=entry.name, error=error.strerror or error
                ) from None


def _read(
    entry: Entry, file: File, options: ReadOptions, findings: Findings
) -> Iterator[Document | Counts]:
    format = "folder" if entry.is_document else format_of(file, options)
    if format == "folder" and options.format != "document":
        format = mail.format_in_folder(file) or format
    text = prose.text_of(file, options, findings) if format in ("folder", *WHOLE_TEXT) else ""
    if format in ("folder", "document") and options.format is None:
        format = literature.format_of(text) or news.format_of(text) or format
    is_alone = format == "document" and not (
        entry.is_one_of_many or options.format or options.split
    )
    if is_alone and framing.without_speakers(text) == text and prose.looks_like_answers(file, text):
        format = "lines"
        findings.notes.append(
            say(
                "{name}: each paragraph is a document. If the file is one text, give "
                "{option[format='document']}",
                name=entry.name,
            )
        )
    findings.formats.append(format)
    if (format not in TABLES or format == "mbox") and (options.text or options.id):
        raise LadleError(
            "{name} is read as {format!r}, which has no columns for the options {option[text]} or "
            "{option[id]} to name.",
            name=entry.name,
            format=format,
        )
    folder = (entry.inside or "").rpartition("/")[0]
    if format in ("folder", "document", "mail"):
        if format == "mail":
            text, _, fields = mail.read_message(file, findings)
        else:
            text, fields = framing.without_speakers(framing.without_licence(text)), {}
        if entry.is_document:
            yield Document(text, entry.inside, {"folder": folder} | fields)
        else:
            yield Document(text, Path(file.name).name, fields)
    elif format in COUNT_READERS:
        yield COUNT_READERS[format](file, options, findings)
    else:
        source = {"file": entry.inside or entry.name} if entry.is_one_of_many else {}
        source |= _partitions(folder) if format == "parquet" else {}
        for item in _items(format, text, file, options, findings):
            yield (
                _from_file(item, source, options) if source and isinstance(item, Document) else item
            )


def _from_file(document: Document, source: dict[str, str], options: ReadOptions) -> Document:
    fields = source | document.fields
    is_numbered = (options.separate or options.usual_separate) and document.id is None
    if is_numbered and "file" in source and RESPONDENT in fields:  # each file counts from 0
        fields[RESPONDENT] = f"{source['file']}/{fields[RESPONDENT]}"
    return document._replace(fields=fields)


def _items(
    format: str, text: str, file: File, options: ReadOptions, findings: Findings
) -> Iterator[Document | Counts]:
    if format in literature.FORMATS:
        return literature.read(format, io.StringIO(text), file.name, options, findings)
    if format in news.FORMATS:
        return news.read(format, text, file.name, options, findings)
    return TEXT_READERS[format](file, options, findings)


def _partitions(folder: str) -> dict[str, str]:
    """Read the columns that Spark and Arrow keep in folders' names, as year=2020."""
    pairs = (map(unquote, part.split("=", 1)) for part in folder.split("/") if "=" in part)
    return {name: value.replace("__HIVE_DEFAULT_PARTITION__", "") for name, value in pairs}


def open_input(
    paths: Paths, options: ReadOptions, findings: Findings
) -> Iterator[Document | Counts]:
    """Yield the documents of these files one by one, uncut."""
    with scratch_folder() as scratch:
        entries = list_entries(paths, options, findings, Path(scratch))
        yield from read_entries(entries, options, findings)
