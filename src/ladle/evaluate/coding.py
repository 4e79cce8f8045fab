"""Codes that a model suggests for documents, and the documents most worth coding next."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tallies import Floats
from ladle.corpus import Corpus
from ladle.errors import LadleError
from ladle.evaluate.topics import names
from ladle.model import Model

Mixes = Iterable[tuple[slice, Floats]]


def require_labels(model: Model) -> list[int]:
    if not (topics := model.labelled_topics()):
        raise LadleError(
            "This model has no codes to suggest. Fit one with {option[labels]} or "
            "{option[keywords]}."
        )
    return topics


def likeliest(model: Model, corpus: Corpus, mixes: Mixes, among: list[int]) -> pd.DataFrame:
    """Return each document's topic, share, runner_up and lead. A blank one has topic -1."""
    tables = []
    for rows, piece in mixes:
        shares, is_blank = piece[:, among], model.is_blank(corpus, rows)
        order = np.argsort(-shares, axis=1, kind="stable")[:, [0, min(1, len(among) - 1)]]
        best = np.where(is_blank[:, None], np.nan, np.take_along_axis(shares, order, axis=1))
        first, second = np.array(among)[order].T
        columns = np.where(is_blank, -1, first), best[:, 0], second, best[:, 0] - best[:, 1]
        tables.append(
            pd.DataFrame(dict(zip(("topic", "share", "runner_up", "lead"), columns, strict=True)))
        )
    return pd.concat(tables, ignore_index=True)


def of_own_documents(model: Model, among: list[int]) -> pd.DataFrame:
    """Return `likeliest` for the training documents."""
    documents = model.require_documents()
    return likeliest(model, documents.corpus, model.mixes_in_pieces(), among)


def suggestions(model: Model, corpus: Corpus, found: pd.DataFrame) -> pd.DataFrame:
    labels = np.array([*names(model), None], object)[found["topic"]]
    return pd.DataFrame({"id": corpus.ids, "label": labels, "share": found["share"].to_numpy()})


def worth_coding(found: pd.DataFrame, is_coded: NDArray[np.bool_], n: int) -> pd.DataFrame:
    """Return the uncoded documents with the closest runner-up, taken from each code in turn."""
    unsure = found[~is_coded & (found["topic"] >= 0)].sort_values("lead", kind="stable")
    turns = unsure.groupby("topic").cumcount().to_numpy()
    return unsure.iloc[np.argsort(turns, kind="stable")[:n]]
