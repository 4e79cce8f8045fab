"""What every screen of a version needs, and comparing two versions."""

from typing import Any

from starlette.responses import Response

from ladle.app import loaded, project_codes, tasks
from ladle.app.choices import Changes, Choices
from ladle.app.visits import NotFoundError, Visit
from ladle.errors import LadleError
from ladle.evaluate import matching
from ladle.evaluate.topic_table import topic_table
from ladle.evaluate.topics import names
from ladle.model import Model
from ladle.report.contents import of_topics
from ladle.storage.names import renamed


class UnfinishedError(LadleError):
    """The page that offers to go on is shown instead."""


def finished_model(visit: Visit) -> Model:
    version = visit.version
    if version.lacks_results or not (model := loaded.model_of(version)).run.finished:
        raise UnfinishedError("This version is not finished")
    return model


def coded_model(visit: Visit) -> Model:
    finished_model(visit)
    return project_codes.coded_model(visit.project, visit.version)


def version_page(
    visit: Visit,
    template: str,
    data: dict[str, Any] | None = None,
    model: Model | None = None,
    **values: Any,
) -> Response:
    """Render a screen of a version, with its topics' names and its waiting changes."""
    model = model or coded_model(visit)
    values["has_named_codes"] = bool(model.topics_named_as_codes())
    shared = loaded.once_with_codes(model, of_topics)
    changes = waiting_changes(visit.project.choices(), visit, model)
    # Only a name that was taken away needs the default one, which is slow to find again.
    called = names(renamed(model, changes.names) if "" in changes.names.values() else model)
    called = [changes.names.get(k) or name for k, name in enumerate(called)]
    data = shared | {"names": called, "groupings": [], "differences": []} | (data or {})
    has_documents = model.documents is not None
    return visit.page(template, data=data, changes=changes, has_documents=has_documents, **values)


def waiting_changes(choices: Choices, visit: Visit, model: Model) -> Changes:
    """Return the version's waiting changes, or none if its topics have been replaced."""
    key, changes = (
        loaded.once_with_codes(model, of_topics)["key"],
        choices.changes.get(visit.version.name),
    )
    return changes if changes is not None and changes.key == key else Changes(key)


def compare(visit: Visit) -> Response:
    model, versions = finished_model(visit), visit.project.versions()
    others = {
        name: version
        for name, version in versions.items()
        if version != visit.version and not version.lacks_results
    }
    task = visit.version.task
    parent = task.parent if isinstance(task, tasks.Change) else ""
    name = visit.text("other") or (parent if parent in others else next(reversed(others), ""))
    if name not in others:
        raise NotFoundError("This project has no such version.")
    other = loaded.model_of(others[name])
    table = matching.comparison(model, other)
    ours, theirs = (topic_table(each).frame().to_dict("records") for each in (model, other))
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
