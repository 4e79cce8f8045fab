"""The project's codes: adding and renaming them, and coding in a workbook."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from starlette.responses import Response

from ladle.app import losses, notices, project_codes, uploads
from ladle.app.choices import Loss
from ladle.app.projects import source_in
from ladle.app.screens.downloads import download
from ladle.app.screens.versions import coded_model, finished_model, version_page
from ladle.app.visits import Visit
from ladle.corpus.codes import Named
from ladle.corpus.coding import YES, Coding
from ladle.corpus.variables import leading_columns
from ladle.errors import LadleError
from ladle.model import Model
from ladle.operations import coding
from ladle.outline.themes import coarser
from ladle.readers.descriptions import descriptions_of, in_lines

_warnings: dict[Path, list[str]] = {}  # of each project's last change here


def screen(visit: Visit) -> Response:
    model = coded_model(visit)
    return version_page(
        visit,
        "codebook",
        {"limits": uploads.LIMITS},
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
            named = coded_model(visit)
            named = coarser(named) if visit.text("topics") == coding.FROM_THEMES else named
            return coding.with_codebook(model, coding.topics_as_codes(named))
        return coding.with_codebook(model, dict(in_lines(visit.text("lines").splitlines())))

    _change(visit, added)


def rename(visit: Visit) -> None:
    """Rename a code, or remove one that no text has. A removed one can be put back."""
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
        if name is None:
            code, description = list(coding.codebook_of(model).items())[place]
            with visit.project.choosing() as choices:
                losses.note(choices, Loss(code, codes={code: description}))


def sample(visit: Visit) -> Response:
    n, rows = visit.number("n", 1), np.empty(0, np.int64)

    def drawing(model: Model) -> Model:
        nonlocal rows
        model, rows = coding.with_sample(model, n)
        return model

    model = _change(visit, drawing)
    return download(
        visit, "to-code.xlsx", lambda path: coding.write_sample(model, rows, path, visit.language)
    )


def upload(visit: Visit) -> None:
    with uploads.received(visit.body) as files:
        _change(visit, lambda model: coding.with_codes(model, source_in(files)))
