"""How many texts have each code."""

from typing import Any

from starlette.responses import Response

from ladle.app import loaded, notices
from ladle.app.screens.groups import columns_of, numeric_columns
from ladle.app.screens.versions import coded_model, version_page
from ladle.app.visits import Visit
from ladle.corpus.variables import leading_columns
from ladle.counting import wording
from ladle.counting.counts import count, design_of
from ladle.counting.tables import for_readers
from ladle.errors import LadleError
from ladle.locales import say
from ladle.model import Model
from ladle.options.groups import Question
from ladle.report import codes, privacy
from ladle.report.further_tables import further_tables


def counts(visit: Visit) -> Response:
    model, shown = coded_model(visit), dict[str, Any]()
    by, per, weights = (visit.text(field) or None for field in ("by", "per", "weights"))
    if model.documents:
        corpus, offered = model.documents.corpus, loaded.once(model, columns_of)[0]
        names = leading_columns(corpus)
        shown["menus"] = [
            ("by", say("Count by"), [each.name for each in offered]),
            ("per", say("Count respondents, known by"), _repeating(model, names)),
            (
                "weights",
                say("Survey weights"),
                loaded.once(model, numeric_columns),
            ),
        ]
        shown["needs_sample"] = not (model.has_codes and wording.has_sample(design_of(model)))
        if model.has_codes:
            shown["tables"] = [
                *further_tables(model),
                *codes.texts_to_read(model, privacy.for_own_screen(corpus)),
            ]
    try:
        if by is None:
            shown["totals"] = for_readers(count(model, Question(per=per, weights=weights)))
        else:
            period = next(
                (each.period for each in loaded.once(model, columns_of)[0] if each.name == by), None
            )
            shown["by_group"] = codes.breakdown(
                model, Question(by, period=period, per=per, weights=weights)
            )
    except LadleError as error:
        shown["problem"] = notices.problem_of(error)
    return version_page(visit, "counts", model=model, **shown)


def _repeating(model: Model, names: list[str]) -> list[str]:
    metadata = model.require_documents().corpus.metadata
    return [name for name in names if metadata[name].dropna().astype(str).duplicated().any()]
