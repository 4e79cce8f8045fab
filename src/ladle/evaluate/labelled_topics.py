"""Each document's likeliest topic among those that keywords or codes define."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ladle.core.tallies import Floats
from ladle.corpus import Corpus
from ladle.errors import LadleError
from ladle.evaluate.topics import names
from ladle.model import Model

Mixes = Iterable[tuple[slice, Floats]]


def require_labels(model: Model) -> list[int]:
    if not (topics := model.labelled_topics()):
        raise LadleError(
            "This model has no codes to suggest. Add some with {option[add_codes()]}, or fit one "
            "with {option[labels]} or {option[keywords]}."
        )
    return topics


def likeliest(model: Model, corpus: Corpus, mixes: Mixes, among: list[int]) -> pd.DataFrame:
    """Return each document's topic and share. A blank one has topic -1."""
    tables = []
    for rows, piece in mixes:
        shares, is_blank = piece[:, among], model.is_blank(corpus, rows)
        topics = np.where(is_blank, -1, np.array(among)[shares.argmax(axis=1)])
        tables.append(
            pd.DataFrame({"topic": topics, "share": np.where(is_blank, np.nan, shares.max(axis=1))})
        )
    return pd.concat(tables, ignore_index=True)


def of_own_documents(model: Model, among: list[int]) -> pd.DataFrame:
    """Return `likeliest` for the training documents."""
    documents = model.require_documents()
    return likeliest(model, documents.corpus, model.mixes_in_pieces(), among)


def suggestions(model: Model, corpus: Corpus, found: pd.DataFrame) -> pd.DataFrame:
    labels = np.array([*names(model), None], object)[found["topic"]]
    table = pd.DataFrame({"id": corpus.ids, "label": labels, "share": found["share"].to_numpy()})
    return table.assign(labels=[[] if label is None else [label] for label in labels])
