"""Bringing texts, and seeing how they were read."""

import re
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from babel import Locale
from msgspec import structs
from starlette.datastructures import QueryParams
from starlette.responses import RedirectResponse, Response

from ladle.app import loaded, notices, uploads
from ladle.app.choices import Choices, Fitting, Reading, Words
from ladle.app.folders import new_folder, removed_in
from ladle.app.projects import INPUT, UNREAD, Project, projects_in, source_in
from ladle.app.screens import first_fit
from ladle.app.visits import Visit
from ladle.errors import LadleError, UnclearError
from ladle.readers.decoding import USUAL_ENCODINGS
from ladle.readers.formats.columns import QUESTION, RESPONDENT
from ladle.readers.formats.registry import FORMATS, TABLES
from ladle.readers.intake import SOURCE
from ladle.runs import demo as speeches
from ladle.runtime.platforms import scratch_folder
from ladle.text.cells import cell_text

_N_ROWS = 5  # of the preview, enough to see how the file was read
_N_COLUMNS = 4  # of metadata in the preview, as many as fit a screen
_SECONDS_UNREAD = 86_400  # for which files that can't be read are kept
_MOST_OFFERED = 200  # columns to choose from; a survey can have thousands


def upload(visit: Visit) -> str:
    with uploads.received(visit.body) as files:
        _delete_unread(visit)
        return _new_project(visit, files, Choices(begins_at_once="begin" in visit.fields))


def _delete_unread(visit: Visit) -> None:
    """Delete the copies of files that could not be read: those replaced now, and old ones."""
    for name, project in projects_in(visit.root).items():
        mark = project.folder / UNREAD
        is_left = mark.exists() and mark.stat().st_mtime < time.time() - _SECONDS_UNREAD
        is_replaced = mark.exists() and name == visit.fields.get("project")
        if (is_left or is_replaced) and not project.versions():
            shutil.rmtree(project.file(INPUT))
            for record in project.folder.glob(".ladle-*"):
                record.unlink()
            with suppress(OSError):  # the user has put other files there
                project.folder.rmdir()


def upload_vocabulary(visit: Visit) -> None:
    project = visit.project
    with uploads.received(visit.body) as files, project.choosing() as choices:
        (folder := new_folder(project.folder, "vocabulary")).rmdir()
        files.rename(folder)
        choices.reading = structs.replace(
            choices.reading, vocabulary=project.relative(source_in(folder))
        )


def demo(visit: Visit) -> str:
    choices = Choices(
        Reading(split=speeches.PASSAGE_WORDS),
        Words(struck=list(speeches.ORATORY), phrases=True),
        Fitting(k=str(speeches.N_TOPICS)),
        begins_at_once=True,
    )
    with scratch_folder() as scratch:
        (files := Path(scratch, INPUT)).mkdir()
        speeches.write_table(files / "state-of-the-union.csv")
        return _new_project(visit, files, choices)


def _new_project(visit: Visit, files: Path, choices: Choices) -> str:
    source = source_in(files)
    name = "texts" if source == files else source.name.partition(".")[0]
    folder = new_folder(visit.root, re.sub(r"\W+", "-", name[:50]).strip("-") or "texts")
    files.rename(folder / INPUT)
    Project(visit.root, folder.name, folder).save(choices)
    return first_fit.onwards(replace(visit, fields=QueryParams(project=folder.name)))


def texts(visit: Visit) -> Response:
    project = visit.project
    if not project.has_input:
        return RedirectResponse(visit.url("fit"), 303)
    choices = project.choices()
    shown: dict[str, Any] = {"formats": FORMATS, "scripts": ["upload"]}
    shown |= {"encodings": USUAL_ENCODINGS, "data": {"limits": uploads.LIMITS}}
    try:
        preview = loaded.preview(project, choices)
    except LadleError as error:
        problem = notices.problem_of(error)
        is_untouched = choices == Choices(begins_at_once=choices.begins_at_once)
        has_work = project.versions() or removed_in(project.folder) or not is_untouched
        if not (problem.choices or has_work):
            project.file(UNREAD).touch()
        return visit.page("texts", problem=problem, **shown)
    project.file(UNREAD).unlink(missing_ok=True)
    corpus, summary = preview.corpus, preview.summary
    names = [name for name in corpus.metadata if name != SOURCE]
    first = np.flatnonzero(corpus.is_answered)[:_N_ROWS]
    table = corpus.metadata[names[:_N_COLUMNS]].iloc[first]
    excerpts = [corpus.excerpts[row] for row in first] if corpus.excerpts else []
    cells = table.astype(object).where(table.notna(), "").map(cell_text).to_numpy().tolist()
    has_columns = any(name in TABLES for name in (summary["format"] or "").split(", "))
    made = (QUESTION, RESPONDENT) if choices.reading.options(project.folder).separate else ()
    columns = [
        *summary.get("text_columns", ()),
        *(n for n in names[:_MOST_OFFERED] if n not in made),
    ]
    return visit.page(
        "texts",
        summary=summary,
        language_name=Locale.parse(visit.language, sep="-").languages.get(summary["language"]),
        preview=preview,
        headings=list(table),
        rows=list(zip(corpus.ids[first], excerpts, cells, strict=False)),
        columns=columns if has_columns else [],
        are_long=not choices.reading.split and first_fit.are_long(corpus),
        asks_for_encoder=choices.begins_at_once and first_fit.lacks_encoder(corpus),
        **shown,
    )


def answered(visit: Visit, reading: Reading) -> Reading:
    """Return the reading options with the answer to a question."""
    given: dict[str, Any] = {
        name: visit.fields[name] for name in ("sheet", "encoding") if name in visit.fields
    }
    if columns := tuple(visit.fields.getlist("text")):
        given |= {"text": columns, "separate": "separate" in visit.fields}
    if not given:
        raise LadleError("Choose at least one of these.")
    return structs.replace(reading, **given)


def read(visit: Visit) -> str:
    """Take the answer to a question about the file."""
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
    return first_fit.onwards(visit)
