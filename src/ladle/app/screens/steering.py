"""Reading a version's topics, changing them, and comparing versions."""

from typing import Any

from msgspec import structs
from starlette.responses import Response

from ladle.app import loaded, records, tasks, wording
from ladle.app.choices import Changes, Choices
from ladle.app.projects import Version
from ladle.app.visits import NotFoundError, Visit
from ladle.errors import LadleError
from ladle.evaluate import matching
from ladle.evaluate.topics import names, topic_table
from ladle.locales import say
from ladle.model import Model
from ladle.readers.manifest import MODEL
from ladle.report import documents as held
from ladle.report import pages
from ladle.report import words as listed
from ladle.report.contents import of_topics
from ladle.storage.names import renamed
from ladle.text.cells import well_formed
from ladle.training.edits import checked_edits

_VIEWS = ("charts", "downloads", "matching", "titles", "topics", "topic", "documents")
_N_TOP, _MOST_TOP, _MOST_ASKED = 5, 1000, 1000  # for a topic at first, in all, and on request
_LONGEST_NAME = 200


class UnfinishedError(LadleError):
    """The page that offers to go on is shown instead."""


def finished_model(visit: Visit) -> Model:
    version = visit.version
    if version.lacks_results or not (model := loaded.model_of(version)).run.finished:
        raise UnfinishedError(say("This version is not finished").en)
    return model


def version_page(
    visit: Visit, template: str, data: dict[str, Any] | None = None, **values: Any
) -> Response:
    """With what every screen of a version shows: its topics' names, and changes that wait."""
    model = finished_model(visit)
    shared, changes = loaded.once(model, _shared), _changes(visit.project.choices(), visit, model)
    called = names(renamed(model, changes.names) if "" in changes.names.values() else model)
    called = [changes.names.get(k) or name for k, name in enumerate(called)]
    data = shared | {"names": called, "groupings": [], "differences": []} | (data or {})
    has_documents = model.documents is not None
    return visit.page(template, data=data, changes=changes, has_documents=has_documents, **values)


def _shared(model: Model) -> dict[str, Any]:
    found = of_topics(model)
    found["verdict"]["reasons"] = list(map(wording.labelled, found["verdict"]["reasons"]))
    return found


def _changes(choices: Choices, visit: Visit, model: Model) -> Changes:
    """Those for other topics are void, as after the command line has fitted the folder again."""
    key, changes = loaded.once(model, _shared)["key"], choices.changes.get(visit.version.name)
    return changes if changes is not None and changes.key == key else Changes(key)


def _reading(model: Model) -> dict[str, Any]:
    data: dict[str, Any] = {"words": listed.contents(model, True), "documents": None, "rows": []}
    if model.documents:
        n_top = max(1, min(_N_TOP, _MOST_TOP // model.n_topics))
        data["documents"], data["rows"] = held.only_top(model, n_top)
    return data


def prepare(version: Version) -> None:
    """Does the slow part of its first page."""
    model = loaded.model_of(version)
    loaded.once(model, _shared)
    loaded.once(model, _reading)


def topics(visit: Visit) -> Response:
    model, task = finished_model(visit), visit.version.task
    data = loaded.once(model, _reading) | {"wordings": []}
    rows, story = data.pop("rows"), []
    if isinstance(task, tasks.Change) and any(task.changes.edits().values()):
        story = list(model.history.refinements[-1].described()) if model.history.refinements else []
    return version_page(
        visit,
        "topics",
        data,
        views=_VIEWS,
        scripts=["steering"],
        rows=held.packed(rows).decode(),
        story=story,
    )


def documents(visit: Visit) -> Response:
    model = finished_model(visit)
    topic = visit.number("topic", 0, model.n_topics - 1)
    n = min(visit.number("n", 1), _MOST_ASKED)
    described, rows = held.only_top(model, n, slice(topic, topic + 1))
    found = {"language": visit.language, "top": described["top"][0], "rows": rows}
    return Response(pages.packed(found), media_type="application/json")


def change(visit: Visit) -> None:
    """A request names one change, so that two tabs don't undo each other's."""
    model, fields = finished_model(visit), visit.fields

    def topic(field: str) -> int:
        return visit.number(field, 0, model.n_topics - 1)

    with visit.project.choosing() as choices:
        changes = _changes(choices, visit, model)
        if "name" in fields:
            changes.names[k := topic("topic")] = name = well_formed(visit.text("name"))
            if len(name) > _LONGEST_NAME:
                said = say("A name can have at most {n} characters.", n=_LONGEST_NAME)
                raise LadleError(said.en)
            if name == (model.names.get(k) or (name and names(model)[k])):
                del changes.names[k]
        if "merge" in fields:
            pair = {topic("topic"), topic("merge")}
            joined = pair.union(*(group for group in changes.merge if pair & {*group}))
            changes.merge = [g for g in changes.merge if not pair & {*g}] + [sorted(joined)]
        if "split" in fields:
            changes.split = sorted({*changes.split, topic("topic")})
        changes.drop = list(dict.fromkeys([*changes.drop, *fields.getlist("drop")]))
        if "no_name" in fields:
            changes.names.pop(topic("no_name"), None)
        if "no_merge" in fields:
            changes.merge = [group for group in changes.merge if topic("no_merge") not in group]
        if "no_split" in fields:
            changes.split = [k for k in changes.split if k != topic("no_split")]
        changes.drop = [word for word in changes.drop if word != fields.get("no_drop")]
        if "discard" in fields:
            changes = Changes(changes.key)
        if any(changes.edits().values()):
            checked_edits(model, names(model), **changes.edits(), synonyms=None)
        choices.changes[visit.version.name] = changes


def apply_changes(visit: Visit) -> None:
    model, project = finished_model(visit), visit.project
    model.require_documents("making a new version")
    with project.choosing() as choices:
        visit.runner.require_idle(project)
        if changes := _changes(choices, visit, model):
            version = project.new_version()
            begin(visit, version, tasks.Change(version.name, visit.version.name, changes))
            del choices.changes[visit.version.name]  # the new version's record has them now


def begin(visit: Visit, version: Version, task: tasks.Task) -> None:
    """The task is recorded first, so that it can begin again if it ends before its first save."""
    if not isinstance(task, tasks.Finish):
        records.write(version.file(tasks.RECORD), task)
    visit.start(task, visit.url("topics", version=version.name), lambda: prepare(version))


def go_on(visit: Visit) -> None:
    version = visit.version
    task = None if version.file(MODEL).exists() else version.task
    begin(visit, version, task or tasks.Finish(version.name))


def compare(visit: Visit) -> Response:
    model, versions = finished_model(visit), visit.project.versions()
    others = {
        name: version
        for name, version in versions.items()
        if version != visit.version and not version.lacks_results
    }
    parent = structs.asdict(task).get("parent") if (task := visit.version.task) else None
    name = visit.text("other") or (parent if parent in others else next(reversed(others), ""))
    if name not in others:
        raise NotFoundError(say("This project has no such version.").en)
    other = loaded.model_of(others[name])
    table = matching.comparison(model, other)
    ours, theirs = (topic_table(each).to_dict("records") for each in (model, other))
    matches = table["match"].fillna(-1).astype(int).tolist()
    pairs = [
        (own, theirs[match] if match >= 0 else None, overlap if match >= 0 else 0)
        for own, match, overlap in zip(ours, matches, table["overlap"], strict=True)
    ]
    pairs += [(None, topic, 0) for topic in theirs if topic["topic"] not in matches]
    return version_page(
        visit,
        "compare",
        others=others,
        other=name,
        pairs=sorted(pairs, key=lambda pair: pair[2]),
        alike_from=matching.RECURS_FROM,
    )
