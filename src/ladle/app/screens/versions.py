"""What every screen of a version needs, and comparing two versions."""

from typing import Any

from starlette.responses import Response

from ladle.app import loaded, tasks, views
from ladle.app.choices import Changes, Choices
from ladle.app.projects import Version
from ladle.app.visits import Visit
from ladle.errors import LadleError
from ladle.evaluate import matching
from ladle.evaluate.topic_table import topic_table
from ladle.evaluate.topics import names
from ladle.model import Model
from ladle.report.contents import key_of, of_topics


class UnfinishedError(LadleError):
    """The page that offers to go on is shown instead."""


def finished_model(visit: Visit, with_codes: bool = False) -> Model:
    """Return the version's model, with the project's names."""
    if not is_finished(visit.version):
        raise UnfinishedError("This version is not finished")
    return views.shown_model(visit.project, visit.version, with_codes)


def is_finished(version: Version) -> bool:
    return not version.lacks_results and loaded.model_of(version).run.finished


def require_same_topics(visit: Visit, model: Model) -> None:
    """Refuse a change from a page whose topics are no longer the version's."""
    if visit.fields.get("key", key := model.cached(key_of)) != key:
        raise LadleError("These topics have been replaced. Load the page again.")


def coded_model(visit: Visit) -> Model:
    return finished_model(visit, with_codes=True)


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
    data = shared | {"names": names(model), "groupings": [], "differences": []} | (data or {})
    has_documents = model.documents is not None
    return visit.page(template, data=data, changes=changes, has_documents=has_documents, **values)


def waiting_changes(choices: Choices, visit: Visit, model: Model) -> Changes:
    """Return the version's waiting changes, or none if its topics have been replaced."""
    key, changes = model.cached(key_of), choices.changes.get(visit.version.name)
    return changes if changes is not None and changes.key == key else Changes(key)


def _can_compare(visit: Visit, other: Version) -> bool:
    return other != visit.version and not other.lacks_results


def compare(visit: Visit) -> Response:
    model, versions = finished_model(visit), visit.project.versions()
    others = [name for name, other in versions.items() if _can_compare(visit, other)]
    if not others:
        return version_page(visit, "compare", others=[])
    task = visit.version.task
    parent = task.parent if isinstance(task, tasks.Change) else ""
    name = next(each for each in (visit.text("other"), parent, others[-1]) if each in others)
    other = views.shown_model(visit.project, versions[name], with_codes=False)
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
