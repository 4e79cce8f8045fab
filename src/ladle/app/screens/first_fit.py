"""Starts a project's first fit as soon as nothing about its texts is unclear."""

from dataclasses import replace

from msgspec import structs
from starlette.datastructures import QueryParams

from ladle.app import loaded
from ladle.app.screens import fitting
from ladle.app.visits import Visit
from ladle.corpus import Corpus
from ladle.errors import LadleError
from ladle.text.encoder import can_run_default, has_default

_LONG_TEXT = 1000  # tokens, on average
_FEWEST_WHOLE = 50  # long texts that are fitted whole; fewer are cut into passages
_PASSAGE = 200  # words
_MOST_ENCODED = 20_000  # texts; more would take minutes, which the user should choose


def are_long(corpus: Corpus) -> bool:
    return corpus.excerpts is not None and len(corpus.words) > _LONG_TEXT * len(corpus)


def _gains_from_encoder(corpus: Corpus) -> bool:
    has_languages = bool(corpus.steps and corpus.steps.languages)
    return (fitting.are_short(corpus) or has_languages) and len(corpus) <= _MOST_ENCODED


def lacks_encoder(corpus: Corpus) -> bool:
    """Tell whether the texts would gain from an encoder that has to be downloaded."""
    return _gains_from_encoder(corpus) and can_run_default() and not has_default()


def onwards(visit: Visit) -> str:
    """Begin if the user wants that, and no question is left. Return the page to show."""
    choices = visit.project.choices()
    if not choices.begins_at_once:
        return visit.url("texts")
    try:
        corpus = loaded.preview(visit.project, choices).corpus
    except LadleError:
        return visit.url("texts")
    if lacks_encoder(corpus):
        return visit.url("texts")
    return _begin(visit, corpus, _gains_from_encoder(corpus) and has_default(), is_offline=True)


def answer(visit: Visit) -> str:
    """Begin with the user's answer on downloading the encoder."""
    corpus = loaded.preview(visit.project, visit.project.choices()).corpus
    return _begin(visit, corpus, "encoder" in visit.fields, is_offline=False)


def _begin(visit: Visit, corpus: Corpus, has_encoder: bool, is_offline: bool) -> str:
    with visit.project.choosing() as choices:
        choices.fitting.encoder, choices.fitting.is_offline = has_encoder, is_offline
        if are_long(corpus) and len(corpus) < _FEWEST_WHOLE and not choices.reading.split:
            choices.reading = structs.replace(choices.reading, split=_PASSAGE)
    # The user waits where the texts can be checked, and is led on to the topics from there.
    waiting = visit.url("texts", waits=1)
    fitting.start(replace(visit, fields=QueryParams(project=visit.project.name, origin=waiting)))
    return waiting
