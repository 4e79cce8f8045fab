"""Choosing the words that count."""

import numpy as np
from msgspec import structs
from starlette.responses import RedirectResponse, Response

from ladle.app import loaded, notices
from ladle.app.choices import Words
from ladle.app.visits import Visit
from ladle.errors import LadleError
from ladle.evaluate.topics import best
from ladle.locales import say
from ladle.readers.lists import words_in
from ladle.readers.stored_texts import readable

_N_WORDS = 36  # frequent words at first, as many as fit a screen
_MORE_WORDS = 300  # on request
_LONGEST_SAMPLE = 5000  # characters of the text that shows the cleaning
_MOST_SAMPLED = 1000  # words of that text
_SWITCHES = [field.name for field in structs.fields(Words) if field.type is bool]
_PARTS = {
    "noun": say("Nouns"),
    "verb": say("Verbs"),
    "adjective": say("Adjectives"),
    "name": say("Names of people, places and bodies"),
}


def words(visit: Visit) -> Response:
    if not visit.project.has_input:
        return RedirectResponse(visit.url("fit"), 303)
    choices = visit.project.choices()
    try:
        preview = loaded.preview(visit.project, choices)
    except LadleError:
        return RedirectResponse(visit.url("texts"), 303)
    corpus, counts = preview.corpus, preview.corpus.frequencies()
    top = best(counts, _MORE_WORDS if "more" in visit.fields else _N_WORDS)
    row = visit.number("row", 0) % len(corpus) if "row" in visit.fields else 0
    before, after = corpus.texts_at([row])[0], corpus.words[slice(*corpus.offsets[row : row + 2])]
    return visit.page(
        "words",
        words=choices.words,
        summary=preview.summary,
        warnings=preview.warnings,
        frequent=list(
            zip(corpus.vocabulary[top], counts[top].astype(np.int64).tolist(), strict=True)
        ),
        row=row,
        before=readable(before[:_LONGEST_SAMPLE]) + ("…" if len(before) > _LONGEST_SAMPLE else ""),
        after=corpus.vocabulary[after[:_MOST_SAMPLED]].tolist(),
        parts=_PARTS,
    )


def change(visit: Visit) -> None:
    """Make one change to the words. Only that is sent, so two tabs don't undo each other's."""
    with visit.project.choosing() as choices:
        _change_lists(visit, choices.words)
        if "has_parts" in visit.fields:
            choices.words.pos = visit.fields.getlist("pos")
        for name in set(_SWITCHES) & set(visit.fields.getlist("switch")):
            setattr(choices.words, name, name in visit.fields)
        if "min_df" in visit.fields:
            choices.words.min_df = visit.number("min_df", 1) if visit.text("min_df") else None
        loaded.preview(visit.project, choices)


def _change_lists(visit: Visit, words: Words) -> None:
    fields = visit.fields
    struck = [*words.struck, *fields.getlist("strike"), *words_in(visit.text("struck"))]
    words.struck = [word for word in dict.fromkeys(struck) if word != fields.get("restore")]
    terms = [*words.terms, *words_in(visit.text("terms"))]
    words.terms = [term for term in dict.fromkeys(terms) if term != fields.get("no_term")]
    words.synonyms.pop(fields.get("no_synonym", ""), None)
    if "stand_in" in fields:
        for field in "synonyms", "stand_in":
            if not words_in(visit.text(field)):
                raise notices.FieldError(say("Type a word here."), field)
        words.synonyms |= dict.fromkeys(words_in(visit.text("synonyms")), visit.text("stand_in"))
