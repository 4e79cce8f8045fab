"""Whether groups differ, and how topics change over time."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from starlette.responses import Response

from ladle.app import loaded, notices, records, tasks, views
from ladle.app.screens.versions import finished_model, version_page
from ladle.app.visits import Visit
from ladle.corpus.periods import periods_of
from ladle.corpus.variables import column_of, leading_columns
from ladle.errors import LadleError
from ladle.evaluate.clusters import repeating_columns
from ladle.evaluate.comparisons import comparison_of, offered_groups, usual_controls
from ladle.evaluate.groups import PERIODS, Groups, groups_for, groups_in
from ladle.locales import Message, option, say
from ladle.model import Model
from ladle.options.groups import Question
from ladle.readers.manifest import MODEL
from ladle.report import groups as compared
from ladle.report.group_words import trend
from ladle.runs.evolution_folder import PAGE
from ladle.studies.evolution import MOST_TOPICS

_SHOWN: dict[str, Any] = {
    "views": ("charts", "downloads", "titles", "groups"),
    "scripts": ["groups"],
}
_N_BANDS = 5
_MOST_PERIODS = 500
_MOST_HELD_EQUAL = 12  # columns that a trend is tested with, as in the report


def columns_of(model: Model) -> tuple[list[Groups], list[Message]]:
    """Return the columns that topics can be compared by, and why any is left out."""
    if model.documents is None:
        return [], [say("This model was saved without its documents, so it has none to compare.")]
    notes: list[Message] = []
    return offered_groups(model, notes), notes


def _chosen(visit: Visit, offered: list[Groups]) -> Groups:
    return next((each for each in offered if each.name == visit.fields.get("by")), offered[0])


def numeric_columns(model: Model) -> list[str]:
    """Return the columns of numbers, without those that only count the rows."""
    corpus = model.require_documents().corpus
    columns = (corpus.metadata[name] for name in leading_columns(corpus))
    return [
        str(column.name)
        for column in columns
        if column.dtype.kind in "iuf"
        and not (column.is_unique and column.is_monotonic_increasing)
        and column.nunique() > 1
    ]


def _in_bands(model: Model, name: str) -> Groups:
    """Group a column of many numbers into bands of similar size, for a chart."""
    column = model.require_documents().corpus.metadata[name].astype(float)
    bands = pd.qcut(column.where(np.isfinite(column)), _N_BANDS, labels=False, duplicates="drop")
    ends = column.groupby(bands).agg(["min", "max"])
    labels = {band: f"{low:.10g} \u2013 {high:.10g}" for band, low, high in ends.itertuples()}
    ordered = pd.CategoricalDtype(list(labels.values()), ordered=True)
    return groups_in(model.is_placed, bands.map(labels).astype(ordered).rename(name))


def _without_command(shown: dict[str, Any]) -> dict[str, Any]:
    return shown | {"command": None}


def _shared(visit: Visit) -> dict[str, Any]:
    model = loaded.model_of(visit.version)
    return {"has_unclear_dates": bool(loaded.once(model, views.unclear_dates))}


def groups(visit: Visit) -> Response:
    model = finished_model(visit)
    columns, notes = loaded.once(model, columns_of)
    numbers = loaded.once(model, numeric_columns) if model.documents else []
    slopes = [name for name in numbers if all(name != each.name for each in columns)]
    levels = {each.name: each for each in columns if each.positions is None}
    if not (offered := [*levels, *slopes]):
        return version_page(visit, "groups", offered=[], notes=notes, **_shared(visit))
    name = next((each for each in offered if each == visit.fields.get("by")), offered[0])
    by = levels.get(name) or _in_bands(model, name)
    holdable = [each for each in (*(each.name for each in columns), *slopes) if each != name]
    # The finer choices are for one column. Another starts from the report's: time is held equal.
    is_own = visit.fields.get("for") == name
    controls = visit.fields.getlist("controls") if is_own else usual_controls(columns)
    cluster = visit.fields.get("cluster", "auto") if is_own else "auto"
    asked = visit.fields.get("reference") if is_own else None
    reference = next((label for label in by.known if str(label) == asked), by.reference)
    weights, data = visit.fields.get("weights") or None, dict[str, Any]()
    question = Question(
        name, controls, cluster, reference if name in levels else None, weights=weights
    )
    files, problem = tasks.refit_files(visit.version.file(MODEL)), None

    def others() -> list[Model]:
        is_complete = all(file.exists() for file in files)
        return [loaded.model_at(visit.version.file(file.name)) for file in files if is_complete]

    try:
        with notices.warnings_to((warnings := list[str]()).append):
            shown = comparison_of(model, by, cluster, weights)
        data["groupings"] = [_without_command(compared.grouping(model, shown))]
        difference = _without_command(compared.difference(model, question, others))
        data |= {"differences": [difference], "offersRefits": True}
    except LadleError as error:
        problem = notices.problem_of(error)
    return version_page(
        visit,
        "groups",
        data,
        offered=offered,
        by=by,
        notes=[*notes, *warnings],
        problem=problem,
        columns=holdable,
        units=[each for each in repeating_columns(model) if each != name],
        numbers=[each for each in numbers if each != name],
        question=question,
        has_refits=files[-1].exists(),
        **_shared(visit),
        **(_SHOWN if data else {}),
    )


def refit(visit: Visit) -> None:
    visit.start(tasks.Refit(visit.version.name), _origin(visit))


def _origin(visit: Visit) -> str:
    """Return the page that asked, with its choices."""
    origin = visit.text("origin")
    return origin if origin.startswith(("/groups?", "/time?")) else visit.url("topics")


def time(visit: Visit) -> Response:
    model = finished_model(visit)
    columns, notes = loaded.once(model, columns_of)
    if not (offered := [each for each in columns if each.positions]):
        return version_page(visit, "time", offered=[], notes=notes, **_shared(visit))
    by = _chosen(visit, offered)
    periods = _periods_for(model, by.name)
    if (period := visit.text("period")) in periods:
        by = groups_for(model, by.name, period, None, None)
    shown = comparison_of(model, by, "auto")
    data: dict[str, Any] = {
        "groupings": [_without_command(compared.grouping(model, shown))],
        "trend": None,
    }
    with suppress(LadleError):  # too few clusters for a test
        data["trend"] = _without_command(trend(model, shown, columns[:_MOST_HELD_EQUAL]))
    latest = tasks.latest_evolution(visit.version.folder)
    folder = visit.version.file(latest.name if latest else tasks.EVOLUTION)
    evolved = records.read(visit.version.file(f"{folder.name}/{tasks.RECORD}"), tasks.Evolve)
    return version_page(
        visit,
        "time",
        data,
        offered=offered,
        by=by,
        notes=notes,
        periods=periods,
        evolved=evolved,
        files=sorted(path.name for path in folder.glob("*") if path.suffix != ".ladle"),
        folder=folder.name,
        page=PAGE,
        **_shared(visit),
        **_SHOWN,
    )


def _periods_for(model: Model, name: str) -> dict[str, Message]:
    """Return the periods that give this column a chart of a useful length."""
    found = loaded.once(model, columns_of)[0]
    by = next(each for each in found if each.name == name)
    years = by.positions[-1] - by.positions[0] + 1 if by.positions else 0
    per_year = {"day": 365, "month": 12, "quarter": 4, "year": 1, "decade": 0.1}
    column = model.require_documents().corpus.metadata[name]
    offered = ("year", "decade") if column.dtype.kind in "iuf" or not by.period else per_year
    return {p: PERIODS[p] for p in offered if years * per_year[p] <= _MOST_PERIODS}


def evolve(visit: Visit) -> None:
    corpus = finished_model(visit).require_documents().corpus
    by, periods = visit.fields.get("by", ""), visit.text("periods")
    n_topics = visit.number("k", 2, MOST_TOPICS)
    with notices.beside("periods"):
        periods_of(column_of(corpus, by, option("by")), periods or None)
    visit.start(
        tasks.Evolve(
            visit.version.name, by, periods, n_topics, visit.project.choices().showing.dayfirst
        ),
        _origin(visit),
    )
