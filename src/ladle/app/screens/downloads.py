"""The files that a user takes away."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, Response

from ladle.app import loaded, project_codes
from ladle.app.screens.groups import columns_of
from ladle.app.screens.versions import coded_model, finished_model, version_page
from ladle.app.visits import NotFoundError, Visit
from ladle.corpus.variables import leading_columns
from ladle.errors import LadleError
from ladle.estimator import LDA
from ladle.locales import say
from ladle.locales.spelling import quoted
from ladle.model import Model
from ladle.operations import coding
from ladle.readers.manifest import MODEL, REPORT, RESULTS
from ladle.report import commands
from ladle.report.themes import has_picture
from ladle.runtime.platforms import scratch_folder

# A page in the folder may be anyone's. It runs with no access to the app, and can load nothing.
_SANDBOX = (
    "sandbox allow-scripts allow-downloads; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; form-action 'none'"
)
_FIGURES = ("counts", "themes", "top_words", "word_cloud", "heat_map", "intensity")
_drawing = threading.Lock()  # Matplotlib's settings are global
_NO_SUCH_FILE = say("This version has no such file.")


def offers(visit: Visit) -> Response:
    finished_model(visit)
    with suppress(LadleError):  # other work may have the folder; a download tries again
        project_codes.store_in(visit.project, visit.version)
    model = coded_model(visit)
    repeat = commands.repeating(model, model.history)
    return version_page(
        visit,
        "take",
        stored=[name for name in (MODEL, *RESULTS) if visit.version.file(name).is_file()],
        columns=loaded.once(model, columns_of)[0] if model.documents else [],
        metadata=["id", *leading_columns(model.documents.corpus)] if model.documents else [],
        commands=[*repeat.lines, *_last_commands(model)] if repeat.lines else [],
        note=repeat.note,
        has_codes=model.has_codes,
        has_themes=has_picture(model),
    )


def _last_commands(model: Model) -> list[str]:
    """Return the commands that repeat the names and the exports, after the fit."""
    path = f"{commands.last_folder(model.history)}/{MODEL}"
    names = [word for k, name in model.names.items() for word in ("--rename", f"{k}={name}")]
    lines = [["topics", path, *names]] if names else []
    lines += [["export", path, "-o", name] for name in ("topics.xlsx", "topics.docx")]
    return [" ".join(map(quoted, ["ladle", *line])) for line in lines]


def stored_file(visit: Visit) -> Response:
    name = PurePosixPath(visit.fields.get("name", ""))
    is_plain = not name.is_absolute() and not any(part.startswith(".") for part in name.parts)
    if not is_plain or "\0" in str(name) or not (path := visit.version.file(str(name))).is_file():
        raise NotFoundError(_NO_SUCH_FILE)
    if str(name) in (MODEL, *RESULTS) and visit.project.file(project_codes.CODES).exists():
        project_codes.store_in(visit.project, visit.version)
    is_shown = "show" in visit.fields and path.suffix == ".html"
    return FileResponse(
        path,
        filename=path.name,
        content_disposition_type="inline" if is_shown else "attachment",
        headers={"Content-Security-Policy": _SANDBOX},
    )


def make(visit: Visit) -> Response:
    model, language = coded_model(visit), visit.text("language") or None
    what, _, by = visit.fields.get("what", "").partition(":")
    (figure, _, ending), show = what.partition("."), visit.fields.getlist("show")
    is_figure = figure in _FIGURES and ending in ("png", "svg")
    if not is_figure and what not in ("topics.xlsx", "topics.docx", "codes.xlsx", REPORT):
        raise NotFoundError(_NO_SUCH_FILE)

    def write(path: Path) -> None:
        lda = LDA.from_model(model)
        if is_figure:
            _drawn(lda, figure, by, language).savefig(path, dpi=300)
        elif what == REPORT:
            lda.report(path, language=language, show=show)
        elif what == "codes.xlsx":
            coding.write_coded_texts(model, path)
        else:
            lda.export(path, language=language, show=show if ending == "docx" else ())

    with _drawing:
        return download(what.replace("_", "-"), write)


def download(name: str, write: Callable[[Path], None]) -> Response:
    """Write a file to download. It is not kept, so it can't replace one that a user edited."""
    scratch = scratch_folder()
    write(path := Path(scratch.name, name))
    return FileResponse(path, filename=name, background=BackgroundTask(scratch.cleanup))


def _drawn(lda: LDA, figure: str, by: str, language: str | None) -> Any:
    from ladle import plot

    if figure == "counts":
        return plot.counts(lda.count(by or None), language=language)
    columns = [by] if figure in ("heat_map", "intensity") else []
    return getattr(plot, figure)(lda, *columns, language=language)
