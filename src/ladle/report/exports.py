"""A model in the formats of other tools."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ladle.errors import LadleError
from ladle.evaluate.language import checked_language, language_of
from ladle.evaluate.topics import names
from ladle.model import Model
from ladle.operations.inference import Reader
from ladle.report import evolution, workbook
from ladle.runtime.progress import activity
from ladle.storage import mallet, tables
from ladle.storage.atomic import writable
from ladle.storage.excel import write_workbook
from ladle.storage.sheets import Sheet
from ladle.studies.evolution import Timeline

_FILE_ENDING = re.compile(r"\.[a-z]{2,4}")  # not the .2 of a folder "run-1.2"
_ONE_FILE = {"xlsx": ".xlsx", "docx": ".docx", "mallet": ".gz"}


class Exported(NamedTuple):
    files: list[Path]
    commands: list[str]  # that make the other tool go on from the files


def _format(path: Path, to: object) -> str:
    usual = {".xlsx": "xlsx", ".docx": "docx"}.get(path.suffix.lower(), "csv")
    format = usual if to is None else str(to).lower()
    if format not in ("csv", *_ONE_FILE):
        raise LadleError("An export is to csv, xlsx, docx or mallet, not {to!r}.", to=to)
    ending = path.suffix.lower()
    is_known = ending in (*tables.SUFFIXES, *tables.UNWRITTEN)
    names_a_file = is_known or (to is None and _FILE_ENDING.fullmatch(ending))
    if names_a_file and ending != _ONE_FILE.get(format) and not path.is_dir():
        raise LadleError(
            "An export to {format} can't be called {name}. Name a folder, an .xlsx workbook or a "
            ".docx file. If that is the name of a folder, make the folder first.",
            format=format,
            name=path.name,
        )
    return format


def files_for(model: Model, path: Path, to: object) -> list[Path]:
    """Name the files of an export. `path` is a folder, a workbook, or a state.gz."""
    if (format := _format(path, to)) == "csv":
        files = ["topic_word.csv", "doc_topic.csv"][: 1 if model.documents is None else 2]
        return [path / name for name in files]
    if format in ("xlsx", "docx"):
        return [path if path.suffix.lower() == f".{format}" else path / f"topics.{format}"]
    if path.suffix.lower() == ".gz":
        return [path, path.with_name(f"{path.stem}.input.txt")]
    return [path / "state.gz", path / "input.txt"]


@activity("Exporting", "rows")
def export(model: Model, path: Path, to: object, language: str | None, show: Any) -> Exported:
    spoken = language_of(model, language)
    files, format = files_for(model, path, to), _format(path, to)
    if show and format != "docx":
        raise LadleError("{option[show]} is for a Word file. Tables hold all the metadata already.")
    with writable(files[0].parent):
        if format == "mallet":
            return Exported(files, mallet.write_state(model, *files))
        if format == "docx":
            from ladle.report import paper

            paper.write(model, files[0], spoken, show)
        elif format == "xlsx":
            sheets = workbook.Sheets(spoken, is_asked=language is not None)
            write_workbook(files[0], workbook.of_model(model, sheets))
        else:
            tables.write_topic_word(files[0], model)
            for file in files[1:]:
                tables.write_documents(file, model, Reader(model).own_parts(), names(model))
    return Exported(files, [])


@activity("Writing the mixes", "rows")
def write_mixes(model: Model, path: Path, parts: Iterable[tables.Mixed]) -> None:
    if tables.format_of(path) == ".xlsx":
        sheets = workbook.Sheets(language_of(model))
        write_workbook(path, workbook.of_new_documents(model, parts, sheets))
    else:
        tables.write_table(
            path, Sheet("Documents", tables.document_table(model, parts, names(model)))
        )


def write_evolution(timeline: Timeline, path: Path, documents: bool, language: str | None) -> None:
    """Write a page or a Word file, as the name's ending says."""
    spoken = checked_language(language or timeline.language)
    if path.suffix.lower() == ".docx":
        from ladle.report import paper  # it needs an extra

        paper.write_evolution(timeline, path, spoken)
    elif path.suffix.lower() in (".html", ".htm", ""):
        evolution.write(timeline, path, documents, spoken)
    else:
        raise LadleError(
            "This report is an .html page or a .docx file, not {suffix}.", suffix=path.suffix
        )
