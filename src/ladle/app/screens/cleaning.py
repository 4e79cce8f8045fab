"""Choosing the words that count."""

from pathlib import Path
from typing import Any

import numpy as np
from starlette.responses import RedirectResponse, Response

from ladle.app import loaded, notices, uploads, word_lists
from ladle.app.visits import NotFoundError, Visit
from ladle.corpus.base import count_wordless
from ladle.errors import LadleError
from ladle.evaluate.topics import best
from ladle.locales import say
from ladle.readers.stored_texts import readable

_N_WORDS = 36  # frequent words at first, as many as fit a screen
_MORE_WORDS = 300  # on request
_LONGEST_SAMPLE = 5000  # characters of the text that shows the cleaning
_MOST_SAMPLED = 1000  # words of that text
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
    shown: dict[str, Any] = {
        "parts": _PARTS,
        "scripts": ["upload"],
        "data": {"limits": uploads.LIMITS},
    }
    try:
        preview = loaded.preview(visit.project, choices)
    except LadleError as error:  # the lists may be the cause, so they can still be changed
        return visit.page("words", problem=notices.problem_of(error), summary={}, **shown)
    corpus, counts = preview.corpus, preview.corpus.frequencies()
    top = best(counts, _MORE_WORDS if "more" in visit.fields else _N_WORDS)
    answered = np.flatnonzero(corpus.is_answered)
    asked = visit.number("row", 0) if "row" in visit.fields else 0
    row = int(answered[np.searchsorted(answered, asked) % len(answered)])
    before, after = corpus.texts_at([row])[0], corpus.words[slice(*corpus.offsets[row : row + 2])]
    return visit.page(
        "words",
        pruned=list(corpus.facts.pruned_words or ()),
        summary=preview.summary,
        n_wordless=count_wordless(preview.summary),
        warnings=preview.warnings,
        frequent=list(
            zip(corpus.vocabulary[top], counts[top].astype(np.int64).tolist(), strict=True)
        ),
        row=row,
        before=readable(before[:_LONGEST_SAMPLE]) + ("…" if len(before) > _LONGEST_SAMPLE else ""),
        after=corpus.vocabulary[after[:_MOST_SAMPLED]].tolist(),
        **shown,
    )


def change(visit: Visit) -> None:
    """Make one change to one list. Only that is sent, so two tabs don't undo each other's."""
    name, fields = _list_in(visit), visit.fields
    with visit.project.choosing(losing=fields.get("remove")) as choices:
        entries = getattr(choices.words, name)
        if "add" in fields:
            setattr(choices.words, name, list(dict.fromkeys([*entries, fields["add"]])))
        elif "remove" not in fields:
            typed = {key: fields[key] for key in (name, word_lists.STAND_IN) if key in fields}
            choices.drafts |= typed
            word_lists.add_draft(choices, name)
            loaded.preview(visit.project, choices)  # a list that is refused is not saved
        elif isinstance(entries, dict):
            entries.pop(fields["remove"], None)
        else:
            setattr(choices.words, name, [each for each in entries if each != fields["remove"]])


def empty(visit: Visit) -> None:
    name = _list_in(visit)
    with visit.project.choosing(
        losing=", ".join(getattr(visit.project.choices().words, name))
    ) as choices:
        getattr(choices.words, name).clear()


def upload(visit: Visit) -> None:
    name = _list_in(visit)
    with uploads.received(visit.body) as files, visit.project.choosing() as choices:
        for path in sorted(filter(Path.is_file, files.rglob("*"))):
            word_lists.add_file(choices.words, name, path)
        loaded.preview(visit.project, choices)


def _list_in(visit: Visit) -> str:
    if (name := visit.text("list")) not in word_lists.LISTS:
        raise NotFoundError("There is no such page in the app.")
    return name
