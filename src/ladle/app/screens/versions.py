"""What every screen of a version needs, and comparing two versions."""

from typing import Any

from starlette.responses import Response

from ladle.app import loaded, tasks, wording
from ladle.app.choices import Changes, Choices
from ladle.app.visits import NotFoundError, Visit
from ladle.errors import LadleError
from ladle.evaluate import matching
from ladle.evaluate.topics import names, topic_table
from ladle.locales import say
from ladle.model import Model
from ladle.report.contents import of_topics
from ladle.storage.names import renamed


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
    shared = loaded.once(model, shared_view)
    changes = waiting_changes(visit.project.choices(), visit, model)
    # Only a name that was taken away needs the default one, which is slow to find again.
    called = names(renamed(model, changes.names) if "" in changes.names.values() else model)
    called = [changes.names.get(k) or name for k, name in enumerate(called)]
    data = shared | {"names": called, "groupings": [], "differences": []} | (data or {})
    has_documents = model.documents is not None
    return visit.page(template, data=data, changes=changes, has_documents=has_documents, **values)


def shared_view(model: Model) -> dict[str, Any]:
    found = of_topics(model)
    found["verdict"]["reasons"] = list(map(wording.labelled, found["verdict"]["reasons"]))
    return found


def waiting_changes(choices: Choices, visit: Visit, model: Model) -> Changes:
    """Those for other topics are void, as after the command line has fitted the folder again."""
    key, changes = loaded.once(model, shared_view)["key"], choices.changes.get(visit.version.name)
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
