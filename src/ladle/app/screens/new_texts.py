"""Finding a version's topics in new texts."""

import shutil
from pathlib import Path
from typing import NamedTuple

from msgspec import structs
from starlette.responses import Response

from ladle.app import folders, records, tasks, uploads, views
from ladle.app.choices import Reading
from ladle.app.projects import INPUT, NEW_TEXTS, source_in
from ladle.app.screens import downloads, managing
from ladle.app.screens.texts import answered
from ladle.app.screens.versions import finished_model, version_page
from ladle.app.visits import NotFoundError, Visit
from ladle.errors import LadleError
from ladle.evaluate.topics import names
from ladle.readers.manifest import MODEL
from ladle.runs import jobs
from ladle.runs.new_input import NewInput
from ladle.text import encoder_files


class Result(NamedTuple):
    folder: str
    file: str  # that was brought
    title: str
    applied: tasks.Applied


def _result(visit: Visit, folder: Path) -> Result:
    applied = records.read(visit.version.file(f"{folder.name}/{tasks.RESULT}"), tasks.Applied)
    files = visit.version.file(f"{folder.name}/{INPUT}")
    name = source_in(files).name if files.is_dir() else folder.name
    return Result(folder.name, name, folders.title_of(folder), applied)


def new_texts(visit: Visit) -> Response:
    model, version = finished_model(visit), visit.version
    others = visit.project.versions().values()
    return version_page(
        visit,
        "new-texts",
        {"limits": uploads.LIMITS},
        scripts=["upload"],
        results=[_result(visit, folder) for folder in version.results()],
        removed=folders.removed_with_titles(version.folder),
        elsewhere=[other.name for other in others if other != version and other.results()],
        encoder=None if model.sources.word_vectors else model.sources.encoder,
        problem=visit.job.problem if visit.job and _failed_task(visit) else None,
    )


def _failed_task(visit: Visit) -> tasks.Apply | None:
    job = visit.job
    if job and job.problem and isinstance(job.task, tasks.Apply):
        return job.task if job.task.version == visit.version.name else None
    return None


def _new_folder(visit: Visit) -> Path:
    finished_model(visit)
    visit.runner.require_idle(visit.project)
    views.store_in(visit.project, visit.version)
    return folders.new_folder(visit.version.folder, NEW_TEXTS, 1)


def _start(visit: Visit, folder: Path, reading: Reading) -> None:
    place, source = map(visit.project.relative, (folder, source_in(folder / INPUT)))
    task = tasks.Apply(visit.version.name, place, source, reading, "may_download" in visit.fields)
    visit.start(task, visit.url("new-texts"))


def upload(visit: Visit) -> None:
    with uploads.received(visit.body) as files:
        files.rename((folder := _new_folder(visit)) / INPUT)
    _start(visit, folder, Reading())


def again(visit: Visit) -> None:
    """Try the last new texts again, with the answer to the question that stopped them."""
    if (task := _failed_task(visit)) is None:
        raise NotFoundError("The files did not arrive whole. Choose them again.")
    visit.start(
        structs.replace(task, reading=answered(visit, task.reading)), visit.url("new-texts")
    )


def other_column(visit: Visit) -> None:
    """Make another result from a result's file."""
    earlier = managing.folder_of(visit)
    reading = answered(visit, _result(visit, earlier).applied.reading or Reading())
    visit.project.refuse_links()
    shutil.copytree(earlier / INPUT, (folder := _new_folder(visit)) / INPUT)
    _start(visit, folder, reading)


def download(visit: Visit) -> Response:
    """Give a result's workbook. If topics were renamed since, it is made again."""
    model, folder, project = finished_model(visit), managing.folder_of(visit), visit.project
    result, encoder = _result(visit, folder), model.sources.encoder

    def write(path: Path) -> None:
        project.refuse_links()
        if result.applied.names == names(model) or not (folder / INPUT).is_dir():
            shutil.copyfile(folder / tasks.MIXES, path)
            return
        needs_encoder = (
            encoder and not model.sources.word_vectors and not Path(encoder.name).is_dir()
        )
        if encoder and needs_encoder and not encoder_files.cached(encoder.name, encoder.revision):
            raise LadleError(tasks.NO_ENCODER)
        views.store_in(project, visit.version)
        reading = result.applied.reading or Reading(tuple(result.applied.columns))
        new = NewInput(
            [str(source_in(folder / INPUT))], reading.options(project.folder), lambda _: None
        )
        jobs.infer(visit.version.file(MODEL), new, path, None, -1, True, ())

    stem = downloads.plain_name(result.title or Path(result.file).stem)
    return downloads.download(visit, f"{stem}-{folder.name}.xlsx", write)
