"""Finding a version's topics in new texts."""

from pathlib import Path

from starlette.responses import Response

from ladle.app import project_codes, records, tasks, uploads
from ladle.app.choices import Reading
from ladle.app.folders import new_folder
from ladle.app.projects import INPUT, source_in
from ladle.app.screens.texts import UPLOAD_LIMITS, answered
from ladle.app.screens.versions import finished_model, version_page
from ladle.app.visits import NotFoundError, Visit
from ladle.runtime.platforms import scratch_folder

_FOLDER = "new-texts"


def new_texts(visit: Visit) -> Response:
    model, version = finished_model(visit), visit.version
    paths = sorted(version.folder.glob(f"{_FOLDER}-*/{tasks.RESULT}"), key=_age)
    results = []
    for folder in (version.file(path.parent.name) for path in paths):
        applied = records.read(version.file(f"{folder.name}/{tasks.RESULT}"), tasks.Applied)
        files = version.file(f"{folder.name}/{INPUT}")
        name = source_in(files).name if files.is_dir() else folder.name
        results.append((name, f"{folder.name}/{tasks.MIXES}", applied))
    return version_page(
        visit,
        "new-texts",
        {"limits": UPLOAD_LIMITS},
        scripts=["upload"],
        results=results,
        encoder=None if model.sources.word_vectors else model.sources.encoder,
        problem=visit.job.problem if visit.job and _failed_task(visit) else None,
    )


def _age(path: Path) -> float:
    return -path.lstat().st_mtime


def _failed_task(visit: Visit) -> tasks.Apply | None:
    job = visit.job
    if job and job.problem and isinstance(job.task, tasks.Apply):
        return job.task if job.task.version == visit.version.name else None
    return None


def upload(visit: Visit) -> None:
    project, version = visit.project, visit.version
    finished_model(visit)
    with scratch_folder() as scratch:
        (files := Path(scratch, INPUT)).mkdir()
        uploads.receive(visit.body, files)
        visit.runner.require_idle(project)
        project_codes.store_in(project, version)
        folder = new_folder(version.folder, _FOLDER, 1)
        files.rename(folder / INPUT)
    source = project.relative(source_in(folder / INPUT))
    may_download = "may_download" in visit.fields
    task = tasks.Apply(version.name, project.relative(folder), source, Reading(), may_download)
    visit.start(task, visit.url("new-texts"))


def again(visit: Visit) -> None:
    """Try the last new texts again, with the answer to the question that stopped them."""
    if (task := _failed_task(visit)) is None:
        raise NotFoundError("The files did not arrive whole. Choose them again.")
    reading = answered(visit, task.reading)
    task = tasks.Apply(task.version, task.folder, task.source, reading, task.may_download)
    visit.start(task, visit.url("new-texts"))
