"""The page's view of a model with codes: which are confused, and what to code next."""

from typing import Any

from ladle.evaluate import coding
from ladle.evaluate.agreement import with_own_codes
from ladle.locales.spelling import quoted
from ladle.model import Model
from ladle.report.privacy import Disclosure

_N_NEXT = 20  # documents to code next, about one sitting
_MOST_CELLS = 10_000  # of the table of confusions; a larger one can't be read


def contents(model: Model, shown: Disclosure) -> dict[str, Any] | None:
    documents, sources = model.require_documents(), model.sources
    if not (sources.codes and documents.features):
        return None
    corpus, is_coded = documents.corpus, documents.features.is_coded
    found = coding.of_own_documents(model, model.labelled_topics())

    table, agreed = None, model.cached(with_own_codes)
    if agreed:
        counts = agreed.table.to_numpy()[:, model.labelled_topics()]
        table = counts.tolist() if counts.size <= _MOST_CELLS else None
    unsure = coding.worth_coding(found, is_coded, _N_NEXT)
    places = unsure.index.to_numpy()
    excerpts = [corpus.excerpts[row] if corpus.excerpts else "" for row in places]
    choices = unsure["topic"].tolist(), unsure["runner_up"].tolist()
    return {
        "table": table,
        "columns": model.labelled_topics(),
        "command": f"ladle agree model.ladle --codes {quoted(sources.label_column or 'COLUMN')}",
        "next": list(zip(shown.ids_at(corpus, places), excerpts, *choices, strict=True)),
    }
