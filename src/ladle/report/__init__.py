"""One HTML file that shows a model and needs no network."""

import os
from typing import Any

from ladle.errors import LadleError
from ladle.evaluate.effects import Question
from ladle.evaluate.language import language_of
from ladle.model import Model
from ladle.report import pages
from ladle.report.room import require_room
from ladle.runtime.progress import activity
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
    "map",
    "groups",
    "documents",
    "address",
    "page",
)
_PAGE_BYTES, _LEAST_FOR_DOCUMENTS = 19_000_000, 4_000_000
_PLACE_OF_ROWS = "<!--rows-->"


@activity("Writing the report")
def write(
    model: Model,
    path: str | os.PathLike[str],
    documents: bool,
    question: Question,
    n_jobs: int | None,
    asked_language: str | None,
    show: Any = (),
) -> None:
    from ladle.report import documents as held
    from ladle.report import privacy
    from ladle.report.contents import contents

    language = language_of(model, asked_language)
    n_documents = len(model.documents.corpus) if model.documents else 0
    require_room(n_documents, round(model.frequencies().sum()), *model.word_sums.shape)
    if show and not documents:
        raise LadleError("A report without the documents can't show their metadata.")
    asked = privacy.asked_for(model, show) if documents and (model.documents or show) else None
    data = contents(model, asked, question, n_jobs, language)
    script, rows = pages.scripts("report", _SCRIPTS), b"[]"
    data["phrases"] = pages.phrases_in(script, language)
    if asked and model.documents:
        compared = [each["name"] for each in data["groupings"]]
        compared += [each["by"] for each in data["differences"]]
        shown = privacy.with_usual_columns(asked, model.documents.corpus, compared)
        room = _PAGE_BYTES - len(pages.packed(data).encode(errors="replace"))
        data["documents"], rows = held.contents(model, shown, max(_LEAST_FOR_DOCUMENTS, room))
    html = pages.rendered(
        "report/page.html", language, script, data=data, packed=pages.packed(data)
    )
    before, _, after = html.partition(_PLACE_OF_ROWS)
    with replacing(path) as file:
        file.writelines([before.encode(errors="replace"), rows, after.encode(errors="replace")])
