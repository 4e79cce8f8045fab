"""The page's view of a model with codes: how well it finds them, and what to code next."""

from typing import Any

import numpy as np

from ladle.corpus.codes import Codes
from ladle.evaluate import coding
from ladle.evaluate.topics import names
from ladle.locales import say
from ladle.model import Model
from ladle.runtime.platforms import quoted
from ladle.studies import refits
from ladle.studies.agreement import agreement

_N_NEXT, _MOST_CELLS = 20, 10_000


def contents(model: Model, n_jobs: int | None) -> dict[str, Any] | None:
    documents, sources = model.require_documents("codes"), model.sources
    if not (sources.codes and documents.features):
        return None
    corpus, codes, is_coded = (
        documents.corpus,
        documents.features.codes,
        documents.features.is_coded,
    )
    found, called = coding.of_own_documents(model, model.labelled_topics()), names(model)
    suggested = np.bincount(
        found["topic"][~is_coded & (found["topic"] >= 0)], minlength=len(called)
    )
    rows: list[dict[str, Any]] = [
        {"topic": topic, "coded": int(n_coded), "suggested": int(suggested[topic])}
        for topic, n_coded in enumerate(codes.sum(axis=0))
    ]
    table, result = None, say("To see how well the model finds these codes, run the command below.")
    if len(sources.codes) > 1 and refits.are_cheap(model):
        own = Codes(None, sources.codes, [np.flatnonzero(row).tolist() for row in codes])
        agreed = agreement(model, own, n_jobs)
        result, counts = agreed.described(), agreed.table.to_numpy()[:, model.labelled_topics()]
        table = counts.tolist() if counts.size <= _MOST_CELLS else None
        for topic, (row, placed) in enumerate(zip(rows, agreed.table.to_numpy(), strict=True)):
            mistakes = np.where(np.arange(len(placed)) == topic, 0, placed)
            row["found"] = f"{placed[topic]:,} / {placed.sum():,}"
            row["mistaken"] = int(mistakes.argmax()) if mistakes.any() else -1
    unsure = coding.worth_coding(found, is_coded, _N_NEXT)
    return {
        "rows": rows,
        "result": result,
        "table": table,
        "columns": model.labelled_topics(),
        "command": f"ladle agree model.ladle --codes {quoted(sources.label_column or 'COLUMN')}",
        "next": [
            (str(corpus.ids[row]), corpus.excerpts[row] if corpus.excerpts else "", first, second)
            for row, first, second in zip(
                unsure.index.tolist(),
                unsure["topic"].tolist(),
                unsure["runner_up"].tolist(),
                strict=True,
            )
        ],
    }
