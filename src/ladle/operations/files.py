"""Opens and saves models, and changes what needs no sampling."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ladle.core.tree import MOST_TOPICS_IN_TREE
from ladle.corpus.joining import joined as with_table
from ladle.counting.counts import totals_of
from ladle.errors import LadleError, warn
from ladle.evaluate.cross_fitting import with_cross_fit
from ladle.evaluate.naming import placed_names
from ladle.evaluate.sharing import without_documents
from ladle.locales import Message
from ladle.model import schedule
from ladle.model.coarser import as_read
from ladle.model.fitted import Model
from ladle.outline.labelling import with_theme_names
from ladle.outline.themes import coarser, with_tree
from ladle.storage import model_file
from ladle.storage.names import read_names, renamed


def usable(model: Model, n_themes: int | None = None) -> Model:
    """Return the model for whatever reads its topics, with a warning if its run was stopped."""
    if warning := schedule.unfinished_warning(model.run):
        warn(warning)
    return model if n_themes is None else coarser(model, n_themes)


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
    model = model.finest
    if not documents and model.n_topics <= MOST_TOPICS_IN_TREE:
        model = with_tree(model)  # which needs the documents' vectors
    kept = with_cross_fit(model) if documents else without_documents(model, totals_of(model))
    model_file.save(kept, path)


def with_names(model: Model, names: Mapping[int, str] | str | os.PathLike[str]) -> Model:
    if isinstance(names, str | os.PathLike):
        names = placed_names(model, read_names(Path(names).expanduser()), str(names))
    named = renamed(model, names)
    return with_theme_names(model, names) if model.finer else named


def with_metadata(model: Model, table: Any, on: str) -> Model:
    documents = model.finest.require_documents()
    corpus = with_table(documents.corpus, table, str(on))
    documents = replace(documents, corpus=corpus)
    return as_read(replace(model.finest, documents=documents))
