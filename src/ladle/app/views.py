"""A version's model as the screens show it: with the project's day order, codes and names."""

from dataclasses import replace

import pandas as pd

from ladle.app import loaded, project_codes, project_names, tasks
from ladle.app.projects import Project, Version
from ladle.corpus.dates import AmbiguousDatesError, DayOrderError, as_dates
from ladle.corpus.variables import leading_columns
from ladle.model import Model
from ladle.model.coarser import as_read
from ladle.readers.manifest import MODEL


def shown_model(project: Project, version: Version, with_codes: bool = True) -> Model:
    own = loaded.model_of(version)
    model = _dated(own, project.choices().showing.dayfirst)
    if with_codes:
        model = project_codes.coded_model(project, version, model)
    names, level = project_names.typed_in(project, version, own)
    latest: dict[str, Model] = loaded.once_with_codes(model, _latest_named)
    wanted = repr((names, level))
    if (found := latest.get(wanted)) is None:
        named = project_names.with_names(model, names, level)
        found = model if named is model else model.called_as(named)
        latest.clear()
        latest[wanted] = found
    return found


def _latest_named(model: Model) -> dict[str, Model]:
    return {}


def _dated_models(model: Model) -> dict[bool, Model]:
    return {}


def unclear_dates(model: Model) -> list[str]:
    """Return the columns whose dates could have the day or the month first."""
    found = []
    for name in leading_columns(model.documents.corpus) if model.documents else ():
        try:
            as_dates(model.require_documents().corpus.metadata[name])
        except AmbiguousDatesError as error:
            found += [name] if isinstance(error, DayOrderError) else []
    return found


def _dated(model: Model, dayfirst: bool | None) -> Model:
    if dayfirst is None or not (names := loaded.once(model, unclear_dates)):
        return model
    made: dict[bool, Model] = loaded.once(model, _dated_models)
    if dayfirst not in made:
        documents = model.finest.require_documents()
        dates = {name: as_dates(documents.corpus.metadata[name], dayfirst) for name in names}
        known = pd.DataFrame({name: days for name, days in dates.items() if days is not None})
        documents = replace(documents, corpus=documents.corpus.with_columns(known))
        made[dayfirst] = as_read(replace(model.finest, documents=documents))
    return made[dayfirst]


def store_in(project: Project, version: Version) -> None:
    """Put the project's codes and names into a version's own files, unless they are there."""
    with project.lock:
        own = loaded.model_of(version)
        coding = project_codes.to_store(project, version)
        names, level = project_names.typed_in(project, version, own)
        if coding is None and project_names.with_names(own, names, level) is own:
            return

        def changed(model: Model) -> Model:
            model = model.with_coding(coding) if coding else model
            return project_names.with_names(model, names, level)

        project.refuse_links()
        tasks.change_in_place(version.file(MODEL), changed)
        with project.choosing() as choices:
            place = project_names.place_of(version, own)
            choices.stored_names[place] = project_names.as_stored(loaded.model_of(version))
            choices.levels.pop(place, None)
