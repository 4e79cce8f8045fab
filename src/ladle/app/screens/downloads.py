"""The files that a user takes away."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, HTMLResponse, Response

from ladle.app import labels, loaded, views
from ladle.app.choices import Showing
from ladle.app.screens.groups import columns_of
from ladle.app.screens.versions import coded_model, finished_model, is_finished, version_page
from ladle.app.visits import NotFoundError, Visit
from ladle.corpus.variables import leading_columns
from ladle.errors import LadleError
from ladle.estimator import LDA
from ladle.evaluate.topics import names
from ladle.locales import say
from ladle.locales.spelling import quoted
from ladle.model import Model
from ladle.operations import coding
from ladle.readers.manifest import MODEL, REPORT, RESULTS
from ladle.report import commands, page, pages
from ladle.report.themes import has_picture
from ladle.runtime.platforms import scratch_folder

# A page in the folder may be anyone's. It runs no script, and can load nothing. It keeps the app's
# origin only so that the browser sends the cookie when it is loaded again.
_SANDBOX = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'none'"
)
_FIGURES = ("counts", "themes", "top_words", "word_cloud", "heat_map", "intensity")
_drawing = threading.Lock()  # Matplotlib's settings are global
_NO_SUCH_FILE = say("This version has no such file.")


def offers(visit: Visit) -> Response:
    finished_model(visit)
    with suppress(LadleError):  # other work may have the folder; a download tries again
        views.store_in(visit.project, visit.version)
    model = coded_model(visit)
    repeat = commands.repeating(model, model.history)
    return version_page(
        visit,
        "take",
        stored=[name for name in (MODEL, *RESULTS) if visit.version.file(name).is_file()],
        columns=loaded.once(model, columns_of)[0] if model.documents else [],
        metadata=_disclosable(model),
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
    if str(name) in (MODEL, *RESULTS) and is_finished(visit.version):
        views.store_in(visit.project, visit.version)
    is_shown = "show" in visit.fields and path.suffix == ".html"
    return FileResponse(
        path,
        filename=file_name(visit, path.name),
        content_disposition_type="inline" if is_shown else "attachment",
        headers={"Content-Security-Policy": _SANDBOX},
    )


def file_name(visit: Visit, name: str) -> str:
    """Name a download after its project and version too, so that no two are called the same."""
    parts = visit.project.title, visit.version.title or visit.version.name
    return "-".join([*filter(None, map(plain_name, parts)), name])


def plain_name(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text[:40]).strip("-")


def _write_report(visit: Visit, path: Path, served: page.Served | None = None) -> None:
    model, showing = coded_model(visit), visit.project.choices().showing
    has_documents = not showing.without_documents
    page.write(
        model,
        path,
        documents=has_documents,
        language=showing.language or None,
        show=_disclosed(model, showing) if has_documents else (),
        served=served,
    )


def _disclosable(model: Model) -> list[str]:
    return ["id", *leading_columns(model.documents.corpus)] if model.documents else []


def _disclosed(model: Model, showing: Showing) -> list[str]:
    return [name for name in _disclosable(model) if name in showing.columns]


def report(visit: Visit) -> Response:
    """Show the report as a page of the app, which keeps the names that are typed in it."""
    data: dict[str, Any] = {"names": names(coded_model(visit)), "keeping": visit.keeping()}
    data["currentNames"] = visit.url("current-names")
    script = pages.scripts("app", ["keeping", "naming", "report"])
    with scratch_folder() as scratch:
        served = page.Served(script, data, labels.spelling(visit.language))
        _write_report(visit, path := Path(scratch, REPORT), served)
        return HTMLResponse(path.read_bytes())


def make(visit: Visit) -> Response:
    model, showing = coded_model(visit), visit.project.choices().showing
    what, _, by = visit.fields.get("what", "").partition(":")
    (figure, _, ending), language = what.partition("."), showing.language or None
    is_figure = figure in _FIGURES and ending in ("png", "svg")
    if not is_figure and what not in ("topics.xlsx", "topics.docx", "codes.xlsx", REPORT):
        raise NotFoundError(_NO_SUCH_FILE)

    def write(path: Path) -> None:
        lda = LDA.from_model(model)
        if is_figure:
            _drawn(lda, figure, by, language).savefig(path, dpi=300)
        elif what == REPORT:
            _write_report(visit, path)
        elif what == "codes.xlsx":
            coding.write_coded_texts(model, path)
        else:
            lda.export(
                path, language=language, show=_disclosed(model, showing) if ending == "docx" else ()
            )

    with _drawing:
        stem = plain_name(f"{figure} {by}")
        return download(visit, f"{stem}.{ending}", write)


def download(visit: Visit, name: str, write: Callable[[Path], None]) -> Response:
    """Write a file to download. It is not kept, so it can't replace one that a user edited."""
    scratch = scratch_folder()
    write(path := Path(scratch.name, name))
    return FileResponse(
        path, filename=file_name(visit, name), background=BackgroundTask(scratch.cleanup)
    )


def _drawn(lda: LDA, figure: str, by: str, language: str | None) -> Any:
    from ladle import plot

    if figure == "counts":
        return plot.counts(lda.count(by or None), language=language)
    columns = [by] if figure in ("heat_map", "intensity") else []
    return getattr(plot, figure)(lda, *columns, language=language)
