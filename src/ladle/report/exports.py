"""A model in the formats of other tools."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ladle.errors import LadleError
from ladle.evaluate.language import language_of
from ladle.evaluate.topics import names
from ladle.model import Model
from ladle.report import headings, workbook
from ladle.runtime.progress import activity
from ladle.storage import mallet, tables
from ladle.storage.atomic import writable
from ladle.storage.sheets import Sheet, write_workbook

_FILE_ENDING = re.compile(r"\.[a-z]{2,4}")  # not the .2 of a folder "run-1.2"
_ONE_FILE = {"xlsx": ".xlsx", "docx": ".docx", "mallet": ".gz"}


class Exported(NamedTuple):
    files: list[Path]
    commands: list[str]  # that make the other tool go on from the files


def _format(path: Path, to: object) -> str:
    usual = {".xlsx": "xlsx", ".docx": "docx"}.get(path.suffix.lower(), "csv")
    format = usual if to is None else str(to).lower()
    if format not in ("csv", *_ONE_FILE):
        raise LadleError(f"An export is to csv, xlsx, docx or mallet, not {to!r}.")
    ending = path.suffix.lower()
    is_known = ending in (*tables.SUFFIXES, *tables.UNWRITTEN)
    names_a_file = is_known or (to is None and _FILE_ENDING.fullmatch(ending))
    if names_a_file and ending != _ONE_FILE.get(format) and not path.is_dir():
        raise LadleError(
            f"An export to {format} can't be called {path.name}. Name a folder, an .xlsx "
            "workbook or a .docx file. If that is the name of a folder, make the folder first."
        )
    return format


def files_for(model: Model, path: Path, to: object) -> list[Path]:
    """What an export will write. `path` is a folder, a workbook, or a state that ends in .gz."""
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
        raise LadleError("show (--show) is for a Word file. Tables hold all the metadata already.")
    with writable(files[0].parent):
        if format == "mallet":
            return Exported(files, mallet.write_state(model, *files))
        if format == "docx":
            from ladle.report import paper

            paper.write(model, files[0], spoken, show)
        elif format == "xlsx":
            sheets = workbook.sheets(model, spoken)
            write_workbook(files[0], headings.translated(sheets, spoken, language is not None))
        else:
            tables.write_topic_word(files[0], model)
            for file in files[1:]:
                tables.write_documents(file, model, names(model))
    return Exported(files, [])


@activity("Writing the mixes", "rows")
def write_mixes(model: Model, path: Path, parts: Iterable[tables.Mixed]) -> None:
    if tables.format_of(path) == ".xlsx":
        sheets = workbook.of_new_documents(model, parts)
        write_workbook(path, headings.translated(sheets, language_of(model), False))
    else:
        tables.write_table(
            path, Sheet("Documents", tables.document_table(model, parts, names(model)))
        )
