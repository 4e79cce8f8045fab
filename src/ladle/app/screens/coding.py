"""Coding a sample, one text at a time."""

import hashlib
import string
from typing import Any

import numpy as np
import pandas as pd
from starlette.responses import JSONResponse, Response

from ladle.app import project_codes
from ladle.app.screens.versions import coded_model, finished_model, version_page
from ladle.app.visits import Visit
from ladle.core.tallies import Integers
from ladle.corpus.coding import UNJUDGED, YES, Coding
from ladle.counting import counts, review, sample, wording
from ladle.counting.features import counted_documents, texts_of
from ladle.errors import LadleError
from ladle.locales import NOTHING, say, together
from ladle.model import Model
from ladle.operations import coding
from ladle.readers.stored_texts import readable

_KEYS = string.digits[1:] + string.ascii_letters  # that tick the codes, in their order
_N_DRAWN = 500  # at a time; those that nobody reaches do no harm


def _open_rows(model: Model) -> Integers:
    begun = sample.open_rows(model, only_begun=True)
    return begun if len(begun) else sample.open_rows(model, only_begun=False)


def screen(visit: Visit) -> Response:
    model = coded_model(visit)
    corpus, done = model.require_documents().corpus, model.coding or Coding()
    is_doubtful = "doubtful" in visit.fields and model.has_codes
    waiting = review.doubtful(model, 1)[0] if is_doubtful else _open_rows(model)
    row = (
        visit.number("row", 0, len(corpus) - 1)
        if "row" in visit.fields
        else next(iter(waiting.tolist()), None)
    )
    drawn = pd.unique(done.drawn_rows())
    coded = drawn[np.isin(drawn, done.rows)]
    unfinished = coded[(done.marks_at(coded) == UNJUDGED).any(axis=1)]
    codebook, mode = coding.codebook_of(model), {"doubtful": 1} if is_doubtful else {}
    shown: dict[str, Any] = {"row": row, "codebook": codebook, "keys": _KEYS}
    shown["is_finished"] = (
        is_doubtful or np.isin(np.flatnonzero(counted_documents(model)), done.rows).all()
    )
    if len(unfinished) and row not in unfinished:
        shown["to_review"] = len(unfinished), visit.url("code", row=unfinished[0])
    if row is not None:
        place = int(np.flatnonzero(coded == row)[0]) if row in coded else len(coded)
        later = np.intersect1d(
            np.flatnonzero(np.isin(coded, unfinished)), np.arange(place + 1, len(coded))
        )
        before = visit.fields.get("after") if is_doubtful else coded[place - 1] if place else None
        marks, (text,) = done.marks_at(np.array([row]))[0], texts_of(corpus, [row])
        shown |= {
            "text": readable(text),
            "text_digest": _digest(text),
            "place": say("A doubtful text")
            if is_doubtful
            else say("Text {n:,} of the sample", n=place + 1),
            "ticked": [name for name, mark in zip(codebook, marks, strict=True) if mark == YES],
            "previous": before is not None and visit.url("code", row=before, **mode),
            "following": visit.url(
                "code",
                row=coded[later[0]] if len(later) else None,
                after=row if is_doubtful else None,
                **mode,
            ),
        }
    # With the version's own model, nothing is computed again for each text.
    return version_page(visit, "code", model=finished_model(visit), scripts=["coding"], **shown)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _with_rows_to_code(model: Model) -> Model:
    return (
        model if len(_open_rows(model)) else sample.drawn(model, _N_DRAWN, model.settings.seed)[0]
    )


def draw(visit: Visit) -> None:
    finished_model(visit).require_documents()
    project_codes.change(visit.project, visit.version, _with_rows_to_code)


def save(visit: Visit) -> None:
    """Store one text's codes. Only those that its tab offered are judged."""
    corpus = finished_model(visit).require_documents().corpus
    row, offered = visit.number("row", 0, len(corpus) - 1), visit.fields.getlist("offered")
    marks = np.array([[name in visit.fields.getlist("code") for name in offered]], np.int8)

    def marked(model: Model) -> Model:
        is_known = (
            offered and min(Coding.of_codebook(coding.codebook_of(model)).places_of(offered)) >= 0
        )
        if not is_known or visit.text("text") != _digest(texts_of(corpus, [row])[0]):
            raise LadleError(
                "The codes or the texts were changed elsewhere. Check the ticks, and save again."
            )
        new = Coding.of(dict.fromkeys(offered, ""), np.array([row]), marks)
        return _with_rows_to_code(coding.with_update(model, new))

    project_codes.change(visit.project, visit.version, marked)


def margin(visit: Visit) -> Response:
    model, said = coded_model(visit), NOTHING
    if model.has_codes:
        design = counts.design_of(model)
        progress = say(
            "Coded: {n:,}, of which {n_sampled:,} at random.",
            n=design.n_coded,
            n_sampled=design.n_sampled,
        )
        outlook = say("From {n} at random, the counts get a margin.", n=sample.FEWEST_SAMPLED)
        if wording.has_sample(design):
            outlook = wording.outlook(counts.overall(model), design.n_texts)
        said = together([progress, outlook])
    return JSONResponse(said.text(visit.language))
