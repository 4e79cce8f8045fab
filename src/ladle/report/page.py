"""One HTML file that shows a model and needs no network."""

import os
from typing import Any, NamedTuple

from ladle.errors import LadleError
from ladle.evaluate import columns
from ladle.evaluate.language import language_of
from ladle.locales.spelling import Spelling, as_flag
from ladle.model import Model
from ladle.options.groups import Question
from ladle.report import codes, groups, pages, privacy
from ladle.report import documents as held
from ladle.report.contents import contents
from ladle.report.further_tables import further_tables
from ladle.report.memory_use import require_room
from ladle.runtime.progress import activity
from ladle.runtime.threads import allowed_jobs
from ladle.storage.atomic import replacing

# In the order in which they run: tools, then a script for each view, then what ties them together.
_SCRIPTS = (
    "elements",
    "charts",
    "downloads",
    "matching",
    "packing",
    "names",
    "titles",
    "topics",
    "topic",
    "themes",
    "map",
    "groups",
    "passages",
    "documents",
    "address",
    "page",
)
_PAGE_BYTES = 19_000_000  # so that the page passes e-mail's usual limit of 20 MB
_LEAST_FOR_DOCUMENTS = 4_000_000  # bytes, however large the rest of the page is
_PLACE_OF_ROWS = "<!--rows-->"


class Served(NamedTuple):
    """What a server adds to the page, so that it keeps the names that are typed there."""

    script: str  # in place of names.js
    data: dict[str, Any]
    spell: Spelling


@activity("Writing the report")
def write(
    model: Model,
    path: str | os.PathLike[str],
    *,
    documents: bool = True,
    by: Any = None,
    controls: Any = None,
    cluster: Any = "auto",
    language: str | None = None,
    show: Any = (),
    served: Served | None = None,
) -> None:
    """Write the page. The arguments are those of `LDA.report`."""
    spoken, question = language_of(model, language), Question(by, controls, cluster)
    n_documents = len(model.documents.corpus) if model.documents else 0
    require_room(n_documents, round(model.frequencies().sum()), *model.word_sums.shape)
    if show and not documents:
        raise LadleError("A report without the documents can't show their metadata.")
    asked = privacy.asked_for(model, show) if documents and (model.documents or show) else None
    data = contents(model, asked, question, allowed_jobs(), spoken)
    parts = {name: pages.scripts("report", [name]) for name in _SCRIPTS}
    if served:
        parts["names"], data = served.script, data | served.data
    script, rows, spell = "".join(parts.values()), b"[]", served.spell if served else as_flag
    data["phrases"] = pages.phrases_in(script, spoken)
    tables = further_tables(model) if documents else []
    counted: dict[str, Any] = {"totals": codes.totals(model) if model.has_codes else None}
    compared: list[str] = []
    if model.has_codes and model.documents:
        offered, notes = groups.chosen(model, cluster, asked.asked) if asked else ([], [])
        compared = [each.groups.name for each in offered]
        counted["breakdowns"] = codes.breakdowns(model, [each.groups for each in offered], question)
        tables += codes.texts_to_read(model, asked) if asked else []
        data["notes"] = list(dict.fromkeys([*data["notes"], *notes]))
    if asked and model.documents:
        compared += [each["name"] for each in data["groupings"]]
        compared += [each["by"] for each in data["differences"]]
        shown = privacy.with_usual_columns(asked, model.documents.corpus, compared)
        room = _PAGE_BYTES - len(pages.packed(data).encode(errors="replace"))
        data["documents"], rows = held.contents(model, shown, max(_LEAST_FOR_DOCUMENTS, room))
    values = {"data": data, "packed": pages.packed(data, spell), "columns": columns} | counted
    values |= {"spell": spell, "has_server": served is not None}
    html = pages.rendered("report/page.html", spoken, script, tables=tables, **values)
    before, _, after = html.partition(_PLACE_OF_ROWS)
    with replacing(path) as file:
        file.writelines([before.encode(errors="replace"), rows, after.encode(errors="replace")])
