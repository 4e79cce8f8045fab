"""One HTML file that shows a model and needs no network."""

import base64
import hashlib
import json
import os
from importlib.resources import files
from typing import Any

from ladle.evaluate.effects import Question
from ladle.evaluate.language import language_of
from ladle.locales import Sentence, catalogue, say
from ladle.model import Model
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
) -> None:
    import jinja2

    from ladle.report import documents as held
    from ladle.report.contents import contents

    language = language_of(model, asked_language)
    n_documents = len(model.documents.corpus) if model.documents else 0
    require_room(n_documents, round(model.frequencies().sum()), *model.word_sums.shape)
    template, style, *scripts = (
        files(__name__).joinpath(name).read_text("utf-8")
        for name in ("page.html", "page.css", *(f"script/{name}.js" for name in _SCRIPTS))
    )
    documents = documents and model.documents is not None
    data, script, rows = (
        contents(model, documents, question, n_jobs, language),
        "".join(scripts),
        b"[]",
    )
    translations = {} if language == "en" else catalogue(language)
    data["phrases"] = {en: text for en, text in translations.items() if f'"{en}"' in script}
    if documents:
        room = max(_LEAST_FOR_DOCUMENTS, _PAGE_BYTES - len(_packed(data).encode(errors="replace")))
        data["documents"], rows = held.contents(model, room)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    html = jinja2.Template(template, autoescape=True).render(
        say=say, data=data, packed=_packed(data), style=style, script=script, digest=digest
    )
    before, _, after = html.partition(_PLACE_OF_ROWS)
    with replacing(path) as file:
        file.writelines([before.encode(errors="replace"), rows, after.encode(errors="replace")])


def _packed(data: dict[str, Any]) -> str:
    def pair(sentence: Sentence) -> list[str]:
        language = data["language"]
        return [sentence.en] if language == "en" else [sentence.en, sentence.text(language)]

    # With no "<" in it, no text can end the element that holds the data.
    text = json.dumps(
        data, ensure_ascii=False, separators=(",", ":"), allow_nan=False, default=pair
    )
    return text.replace("<", "\\u003c")
