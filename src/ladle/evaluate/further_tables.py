"""The tables that every output shows after the topics. To add one, list it in `further_tables`."""

from typing import Any

import numpy as np
import pandas as pd

from ladle.evaluate import coding, columns
from ladle.evaluate.agreement import with_own_codes
from ladle.evaluate.tables import Column, Table
from ladle.evaluate.topics import names
from ladle.locales import say
from ladle.model.fitted import Model


def further_tables(model: Model) -> list[Table]:
    return [table for table in (_codes(model),) if table]


def _codes(model: Model) -> Table | None:
    """Say how well a coded fit finds each of its codes."""
    if not (model.sources.codes and model.documents and (features := model.documents.features)):
        return None
    n_codes = len(model.sources.codes)
    found = coding.of_own_documents(model, model.labelled_topics())["topic"]
    suggested = found[~features.is_coded & (found >= 0)]
    table: dict[Column, Any] = {
        columns.TOPIC: range(n_codes),
        columns.NAME: names(model)[:n_codes],
        columns.N_CODED: features.codes.sum(axis=0),
        columns.N_SUGGESTED: np.bincount(suggested, minlength=n_codes)[:n_codes],
    }
    if model.run.is_searching or not (agreed := model.cached(with_own_codes)):
        return Table(say("Codes"), table)
    assert agreed.by_code is not None
    counts, mistakes = agreed.by_code, agreed.table.to_numpy(copy=True)
    np.fill_diagonal(mistakes, 0)
    table |= {
        columns.FOUND: list(map("{:,} / {:,}".format, counts["both"], counts["have"])),
        columns.RIGHT: list(map("{:,} / {:,}".format, counts["both"], counts["get"])),
        columns.MISTAKEN: pd.arrays.IntegerArray(mistakes.argmax(axis=1), ~mistakes.any(axis=1)),
    }
    return Table(say("Codes"), table, agreed.described())
