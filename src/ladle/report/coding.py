"""The page's view of a model with codes: how well it finds them, and what to code next."""

from typing import Any

import numpy as np

from ladle.evaluate import coding
from ladle.evaluate.agreement import Agreement, with_own_codes
from ladle.locales import NOTHING
from ladle.model import Model
from ladle.report.privacy import Disclosure
from ladle.runtime.platforms import quoted

_N_NEXT, _MOST_CELLS = 20, 10_000


def contents(model: Model, shown: Disclosure) -> dict[str, Any] | None:
    documents, sources = model.require_documents("codes"), model.sources
    if not (sources.codes and documents.features):
        return None
    corpus, is_coded = documents.corpus, documents.features.is_coded
    found = coding.of_own_documents(model, model.labelled_topics())
    suggested = np.bincount(
        found["topic"][~is_coded & (found["topic"] >= 0)], minlength=model.n_topics
    )
    rows: list[dict[str, Any]] = [
        {"topic": topic, "coded": int(n_coded), "suggested": int(suggested[topic])}
        for topic, n_coded in enumerate(documents.features.codes.sum(axis=0))
    ]
    table, agreed = None, model.cached(with_own_codes)
    if agreed:
        counts = agreed.table.to_numpy()[:, model.labelled_topics()]
        table = counts.tolist() if counts.size <= _MOST_CELLS else None
        rows = [row | _when_hidden(agreed, row["topic"]) for row in rows]
    unsure = coding.worth_coding(found, is_coded, _N_NEXT)
    places = unsure.index.to_numpy()
    excerpts = [corpus.excerpts[row] if corpus.excerpts else "" for row in places]
    choices = unsure["topic"].tolist(), unsure["runner_up"].tolist()
    return {
        "rows": rows,
        "result": agreed.described() if agreed else NOTHING,
        "table": table,
        "columns": model.labelled_topics(),
        "command": f"ladle agree model.ladle --codes {quoted(sources.label_column or 'COLUMN')}",
        "next": list(zip(shown.ids_at(corpus, places), excerpts, *choices, strict=True)),
    }


def _when_hidden(agreed: Agreement, code: int) -> dict[str, Any]:
    """A code's recall and precision, and the topic that its documents most often get instead."""
    assert agreed.by_code is not None
    have, get, both = agreed.by_code[["have", "get", "both"]].iloc[code]
    placed = agreed.table.to_numpy()[code]
    mistakes = np.where(np.arange(len(placed)) == code, 0, placed)
    return {
        "found": f"{both:,} / {have:,}",
        "right": f"{both:,} / {get:,}",
        "mistaken": int(mistakes.argmax()) if mistakes.any() else -1,
    }
