"""The project's codes: adding and renaming them, and coding in a workbook."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from starlette.responses import Response

from ladle.app import notices, project_codes, uploads
from ladle.app.projects import source_in
from ladle.app.screens.downloads import download
from ladle.app.screens.texts import UPLOAD_LIMITS
from ladle.app.screens.versions import coded_model, finished_model, version_page, waiting_changes
from ladle.app.visits import Visit
from ladle.corpus.codes import Named
from ladle.corpus.coding import YES, Coding
from ladle.corpus.variables import leading_columns
from ladle.errors import LadleError
from ladle.locales import message_of, verbatim
from ladle.model import Model
from ladle.operations import coding
from ladle.outline.themes import coarser
from ladle.readers.descriptions import descriptions_of, in_lines
from ladle.runtime.platforms import scratch_folder
from ladle.storage.names import renamed

_warnings: dict[Path, list[str]] = {}  # of each project's last change here


def screen(visit: Visit) -> Response:
    model = coded_model(visit)
    return version_page(
        visit,
        "codebook",
        {"limits": UPLOAD_LIMITS},
        model=finished_model(visit),
        scripts=["upload"],
        codebook=coding.codebook_of(model),
        n_having=((model.coding or Coding()).marks == YES).sum(axis=0).tolist(),
        columns=leading_columns(model.require_documents().corpus),
        notes=_warnings.get(visit.project.folder, []),
    )


def _change(visit: Visit, changed: Callable[[Model], Model]) -> Model:
    finished_model(visit).require_documents()
    _warnings[visit.project.folder] = said = list[str]()
    with notices.warnings_to(said.append):
        return project_codes.change(visit.project, visit.version, changed)


def add(visit: Visit) -> None:
    def added(model: Model) -> Model:
        if labels := visit.fields.getlist("labels"):
            return coding.with_codes(model, Named(labels), "at_random" in visit.fields)
        if "topics" in visit.fields:
            changes = waiting_changes(visit.project.choices(), visit, finished_model(visit))
            named = renamed(model, changes.names)
            named = coarser(named) if visit.text("topics") == coding.FROM_THEMES else named
            return coding.with_codebook(model, coding.topics_as_codes(named))
        return coding.with_codebook(model, dict(in_lines(visit.text("lines").splitlines())))

    _change(visit, added)


def rename(visit: Visit) -> None:
    """Rename a code, or remove one that no text has. Neither loses any work."""
    with visit.project.lock:
        model = coded_model(visit)
        shown = Coding.of_codebook(coding.codebook_of(model))
        (place,) = shown.places_of([visit.text("code")])
        if place < 0:
            raise LadleError("That code was changed elsewhere.")
        name = None if "remove" in visit.fields else descriptions_of([visit.text("name")])[0][0]
        if name and shown.places_of([name])[0] not in (-1, place):
            raise LadleError("There is a code called {name!r} already.", name=name)
        project_codes.rename(visit.project, place, name)


def sample(visit: Visit) -> Response:
    n, rows = visit.number("n", 1), np.empty(0, np.int64)

    def drawing(model: Model) -> Model:
        nonlocal rows
        model, rows = coding.with_sample(model, n)
        return model

    model = _change(visit, drawing)
    return download(
        "to-code.xlsx", lambda path: coding.write_sample(model, rows, path, visit.language)
    )


def upload(visit: Visit) -> None:
    with scratch_folder() as scratch:
        uploads.receive(visit.body, Path(scratch))
        file = source_in(Path(scratch))
        try:
            _change(visit, lambda model: coding.with_codes(model, file))
        except LadleError as error:
            raise LadleError(message_of(error).replacing(str(file), verbatim(file.name))) from None
