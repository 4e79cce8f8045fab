"""Bringing texts, and seeing how they were read."""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from babel import Locale
from starlette.responses import RedirectResponse, Response

from ladle.app import loaded, notices, records, uploads
from ladle.app.choices import Choices, Fitting, Reading, Words
from ladle.app.folders import new_folder
from ladle.app.projects import CHOICES, INPUT, projects_in, source_in
from ladle.app.visits import Visit
from ladle.errors import LadleError, UnclearError
from ladle.readers.decoding import USUAL_ENCODINGS
from ladle.readers.formats.registry import FORMATS, TABLES
from ladle.readers.intake import SOURCE
from ladle.runs import demo as speeches
from ladle.runtime.platforms import scratch_folder
from ladle.text.cells import cell_text

_N_ROWS = 5  # of the preview, enough to see how the file was read
_N_COLUMNS = 4  # of metadata in the preview, as many as fit a screen
_MOST_OFFERED = 200  # columns to choose from; a survey can have thousands
_LONG_TEXT = 1000  # tokens, on average
UPLOAD_LIMITS = {"bytes": uploads.MOST_BYTES, "files": uploads.MOST_FILES, "said": uploads.TOO_MUCH}


def home(visit: Visit) -> Response:
    projects = [(project, len(project.versions())) for project in projects_in(visit.root).values()]
    return visit.page("home", scripts=["upload"], data={"limits": UPLOAD_LIMITS}, projects=projects)


def latest_step(visit: Visit) -> Response:
    return RedirectResponse(visit.url("topics" if visit.project.versions() else "texts"), 303)


def upload(visit: Visit) -> str:
    return _new_project(visit, lambda folder: uploads.receive(visit.body, folder), Choices())


def demo(visit: Visit) -> str:
    choices = Choices(
        Reading(split=speeches.PASSAGE_WORDS),
        Words(struck=list(speeches.ORATORY), phrases=True),
        Fitting(k=str(speeches.N_TOPICS)),
    )
    name = "state-of-the-union.csv"
    return _new_project(visit, lambda folder: speeches.write_table(folder / name), choices)


def _new_project(visit: Visit, fill: Callable[[Path], None], choices: Choices) -> str:
    with scratch_folder() as scratch:
        (files := Path(scratch, INPUT)).mkdir()
        fill(files)
        source = source_in(files)
        name = "texts" if source == files else source.name.partition(".")[0]
        folder = new_folder(visit.root, re.sub(r"\W+", "-", name[:50]).strip("-") or "texts")
        files.rename(folder / INPUT)
    records.write(folder / CHOICES, choices)
    return visit.url("texts", project=folder.name)


def remove(visit: Visit) -> str:
    """Delete a project, but only if it has no fit: its input is then just a copy."""
    project = visit.project
    with project.lock:
        visit.runner.forget(project)
        if project.versions() or not project.has_input:
            raise LadleError("This project has results, so delete its folder yourself.")
        shutil.rmtree(project.file(INPUT))
        for record in project.folder.glob(".ladle-*.json"):
            record.unlink()
        with suppress(OSError):  # the user has put other files there
            project.folder.rmdir()
    return "/"


def texts(visit: Visit) -> Response:
    if not visit.project.has_input:
        return RedirectResponse(visit.url("fit"), 303)
    choices = visit.project.choices()
    shown: dict[str, Any] = {"reading": choices.reading, "formats": FORMATS}
    shown["encodings"] = USUAL_ENCODINGS
    try:
        preview = loaded.preview(visit.project, choices)
    except LadleError as error:
        return visit.page("texts", problem=notices.problem_of(error), **shown)
    corpus, summary = preview.corpus, preview.summary
    names = [name for name in corpus.metadata if name != SOURCE]
    table = corpus.metadata[names[:_N_COLUMNS]].head(_N_ROWS)
    cells = table.astype(object).where(table.notna(), "").map(cell_text).to_numpy().tolist()
    has_columns = any(name in TABLES for name in (summary["format"] or "").split(", "))
    return visit.page(
        "texts",
        summary=summary,
        language_name=Locale.parse(visit.language, sep="-").languages.get(summary["language"]),
        preview=preview,
        headings=list(table),
        rows=list(zip(corpus.ids, corpus.excerpts or (), cells, strict=False)),
        columns=[*summary.get("text_columns", ()), *names[:_MOST_OFFERED]] if has_columns else [],
        are_long=not choices.reading.split and summary["tokens"] > _LONG_TEXT * len(corpus),
        **shown,
    )


def answered(visit: Visit, reading: Reading) -> Reading:
    """Update the reading options from a form. Only the form of all options has `split`."""
    given: dict[str, Any] = {
        name: visit.fields[name] or None
        for name in ("id", "sheet", "format", "encoding", "language")
        if name in visit.fields
    }
    if "split" in visit.fields:
        given["split"] = visit.number("split", 1) if visit.text("split") else None
    elif not given and "text" not in visit.fields:
        raise LadleError("Choose at least one of these.")
    if "text" in visit.fields or "split" in visit.fields:
        given["text"] = tuple(visit.fields.getlist("text"))
    return reading.changed(**given)


def read(visit: Visit) -> str:
    with visit.project.choosing() as choices:
        before, choices.reading = choices.reading, answered(visit, choices.reading)
        try:
            loaded.preview(visit.project, choices)
        except UnclearError as error:
            # An answer may lead to another question, but one that comes back was wrong.
            if getattr(choices.reading, error.option) not in (
                None,
                (),
                getattr(before, error.option),
            ):
                raise
    return visit.url("texts")
