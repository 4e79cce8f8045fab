"""Lists projects and versions, and removes and restores them and their results."""

from pathlib import Path

from starlette.responses import RedirectResponse, Response

from ladle.app import folders, records, uploads
from ladle.app.projects import ITSELF, UNREAD, projects_in
from ladle.app.visits import NotFoundError, Visit
from ladle.errors import LadleError

damaged: set[str] = set()  # files that a page has offered to set aside


def home(visit: Visit) -> Response:
    found = projects_in(visit.root)
    projects = [
        (project, len(project.versions()))
        for project in found.values()
        if not (project.folder / UNREAD).exists()
    ]
    removed = [] if ITSELF in found else folders.removed_with_titles(visit.root)
    return visit.page(
        "home",
        scripts=["upload"],
        data={"limits": uploads.LIMITS},
        projects=projects,
        removed=removed,
    )


def latest_step(visit: Visit) -> Response:
    return RedirectResponse(visit.url("topics" if visit.project.versions() else "texts"), 303)


def project(visit: Visit) -> Response:
    return visit.page("project", removed=folders.removed_with_titles(visit.project.folder))


def folder_of(visit: Visit) -> Path:
    """Return the folder that a request is about. Its name is only looked up."""
    if visit.text("what") == "project":
        return visit.project.folder
    if visit.text("what") == "version":
        return visit.version.folder
    for folder in visit.version.results():
        if folder.name == visit.text("result"):
            return folder
    raise NotFoundError("This version has no such file.")


def remove(visit: Visit) -> str | None:
    project = visit.project
    with project.lock:
        folder = folder_of(visit)
        if folder == visit.root or (folder == project.folder and visit.text("what") != "project"):
            raise LadleError("This is the project's own folder, so it stays.")
        visit.runner.forget(project)
        folders.remove(folder)
    return "/" if folder == project.folder else None


def restore(visit: Visit) -> None:
    what = visit.text("what")
    parent = visit.root if what == "project" else visit.project.folder
    folders.restore(visit.version.folder if what == "result" else parent, visit.text("hidden"))


def set_aside(visit: Visit) -> str:
    if (path := visit.fields.get("file", "")) in damaged:
        damaged.remove(path)
        records.set_aside(Path(path))
    return visit.url("open")
