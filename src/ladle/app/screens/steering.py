"""Reading a version's topics, and changing them."""

from typing import Any

from starlette.responses import Response

from ladle.app import loaded, project_names, records, tasks, views
from ladle.app.choices import Changes
from ladle.app.projects import Project, Version
from ladle.app.screens.versions import (
    coded_model,
    finished_model,
    require_same_topics,
    version_page,
    waiting_changes,
)
from ladle.app.visits import Visit
from ladle.corpus.base import base_of
from ladle.evaluate.sharing import summary_of
from ladle.evaluate.topics import names
from ladle.locales import say
from ladle.model import Model
from ladle.outline.excerpts import has_texts
from ladle.readers.manifest import MODEL
from ladle.report import codes, pages, privacy, themes
from ladle.report import documents as held
from ladle.report import words as listed
from ladle.report.contents import of_topics
from ladle.report.further_tables import further_tables
from ladle.training.edits import checked_edits

_VIEWS = (
    "charts",
    "downloads",
    "matching",
    "titles",
    "topics",
    "topic",
    "themes",
    "passages",
    "documents",
)
_MORE_SWEEPS = 500
_N_TOP = 5  # documents of a topic at first, as many as fit a screen
_MOST_TOP = 1000  # documents of all topics at first, so that the page opens quickly
_MOST_ASKED = 1000  # documents of a topic on request


def _reading(model: Model) -> dict[str, Any]:
    data: dict[str, Any] = {"words": listed.contents(model, True), "documents": None, "rows": []}
    if model.documents:
        n_top = max(1, min(_N_TOP, _MOST_TOP // model.n_topics))
        data["documents"], data["rows"] = held.only_top(model, n_top)
    return data


def _summary(model: Model) -> dict[str, Any]:
    shown = model.documents and privacy.for_own_screen(model.documents.corpus)
    return {"themes": themes.picture(model), "quotes": shown and themes.quoted(model, shown)}


def prepare(project: Project, version: Version) -> None:
    """Compute the slow parts of a version's first page, so that it opens at once."""
    model = views.shown_model(project, version)
    loaded.once_with_codes(model, of_topics)
    loaded.once_with_codes(model, _summary)
    loaded.once(model, _reading)


def topics(visit: Visit) -> Response:
    model, task = coded_model(visit), visit.version.task
    data = loaded.once(model, _reading) | loaded.once_with_codes(model, _summary) | {"wordings": []}
    rows, story = data.pop("rows"), []
    if isinstance(task, tasks.Change) and task.changes:
        story = list(model.history.refinements[-1].described()) if model.history.refinements else []
    return version_page(
        visit,
        "topics",
        data,
        views=_VIEWS,
        scripts=["naming", "steering", "themes"],
        base=base_of(model.cached(summary_of)),
        has_refits=model.run.other_fits is not None,
        has_texts=has_texts(model),
        rows=held.packed(rows).decode(),
        story=story,
        tables=loaded.once_with_codes(model, further_tables),
        totals=codes.totals(model) if model.has_codes else None,
    )


def documents(visit: Visit) -> Response:
    model = finished_model(visit)
    topic = visit.number("topic", 0, model.n_topics - 1)
    n = min(visit.number("n", 1), _MOST_ASKED)
    described, rows = held.only_top(model, n, slice(topic, topic + 1))
    found = {"language": visit.language, "top": described["top"][0], "rows": rows}
    return Response(pages.packed(found), media_type="application/json")


def change(visit: Visit) -> None:
    """Note one waiting change. Only that is sent, so two tabs don't undo each other's."""
    model, fields = finished_model(visit), visit.fields

    def topic(field: str) -> int:
        return visit.number(field, 0, model.n_topics - 1)

    require_same_topics(visit, model)
    losing = say("the changes that waited").text(visit.language) if "discard" in fields else None
    with visit.project.choosing(losing) as choices:
        changes = waiting_changes(choices, visit, model)
        if "merge" in fields:
            pair = {topic("topic"), topic("merge")}
            joined = pair.union(*(group for group in changes.merge if pair & {*group}))
            changes.merge = [g for g in changes.merge if not pair & {*g}] + [sorted(joined)]
        if "split" in fields:
            changes.split = sorted({*changes.split, topic("topic")})
        changes.drop = list(dict.fromkeys([*changes.drop, *fields.getlist("drop")]))
        if "no_merge" in fields:
            changes.merge = [group for group in changes.merge if topic("no_merge") not in group]
        if "no_split" in fields:
            changes.split = [k for k in changes.split if k != topic("no_split")]
        changes.drop = [word for word in changes.drop if word != fields.get("no_drop")]
        if "discard" in fields:
            changes = Changes(changes.key)
        if changes:
            checked_edits(model, names(model), **changes.edits(), synonyms=None)
        choices.changes[visit.version.name] = changes


def apply_changes(visit: Visit) -> None:
    model, project, parent = finished_model(visit), visit.project, visit.version
    model.require_documents()
    with project.lock:
        visit.runner.require_idle(project)
        if not (changes := waiting_changes(project.choices(), visit, model)):
            return
        views.store_in(project, parent)
        inherited = list(project_names.names_in(loaded.model_of(parent)).values())
        version = project.new_version()
        begin(visit, version, tasks.Change(version.name, parent.name, changes, inherited))
        with project.choosing() as choices:
            choices.words.struck = list(dict.fromkeys([*choices.words.struck, *changes.drop]))
            del choices.changes[parent.name]  # the new version's record has them now


def begin(visit: Visit, version: Version, task: tasks.Task) -> None:
    """Record a task and start it. The record lets it start again if it ends before saving."""
    if not isinstance(task, tasks.Finish):
        records.write(version.file(tasks.RECORD), task)
    visit.start(
        task, visit.url("topics", version=version.name), lambda: prepare(visit.project, version)
    )


def go_on(visit: Visit) -> None:
    version = visit.version
    task = None if version.file(MODEL).exists() else version.task
    begin(visit, version, task or tasks.Finish(version.name))


def sample_more(visit: Visit) -> None:
    finished_model(visit).require_documents()
    begin(visit, visit.version, tasks.Finish(visit.version.name, _MORE_SWEEPS))
