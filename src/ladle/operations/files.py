"""Opens and saves models, and changes what needs no sampling."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ladle.corpus.joining import joined as with_table
from ladle.counting.counts import totals_of
from ladle.errors import LadleError, warn
from ladle.evaluate.cross_fitting import with_cross_fit
from ladle.evaluate.naming import placed_names
from ladle.evaluate.sharing import without_documents
from ladle.locales import Message
from ladle.model import schedule
from ladle.model.fitted import Model
from ladle.storage import model_file
from ladle.storage.names import read_names, renamed


def usable(model: Model) -> Model:
    """Return the model for whatever reads its topics, with a warning if its run was stopped."""
    if warning := schedule.unfinished_warning(model.run):
        warn(warning)
    return model


def model_of(given: object, purpose: Message) -> Model:
    """Return a model that is given as itself, or by its path."""
    if isinstance(given, str | os.PathLike):
        given = model_file.load(given, on_disk=True)
    if not isinstance(given, Model):
        raise LadleError(
            "{purpose} takes fitted models or their paths, not {kind}.",
            purpose=purpose,
            kind=type(given).__name__,
        )
    return usable(given)


def save(model: Model, path: str | os.PathLike[str], documents: bool = True) -> None:
    kept = with_cross_fit(model) if documents else without_documents(model, totals_of(model))
    model_file.save(kept, path)


def with_names(model: Model, names: Mapping[int, str] | str | os.PathLike[str]) -> Model:
    if isinstance(names, str | os.PathLike):
        names = placed_names(model, read_names(Path(names).expanduser()), str(names))
    return renamed(model, names)


def with_metadata(model: Model, table: Any, on: str) -> Model:
    documents = model.require_documents()
    corpus = with_table(documents.corpus, table, str(on))
    return replace(model, documents=replace(documents, corpus=corpus))
