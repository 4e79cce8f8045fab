"""What a user asks of `refine`, checked against the model."""

import numbers
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from ladle.corpus import lookup
from ladle.errors import LadleError, warn
from ladle.locales import option, say
from ladle.model import Model
from ladle.model.history import Refinement
from ladle.options.fitting import MAX_TOPICS
from ladle.readers.lists import words_in
from ladle.readers.synonyms import synonym_pairs
from ladle.readers.text_options import entries_of
from ladle.text.synonyms import resolved


def checked_edits(
    model: Model, names: Sequence[str], merge: Any, split: Any, drop_words: Any, synonyms: Any
) -> Refinement:
    documents = model.require_documents()
    if not model.run.finished:
        raise LadleError("This run was interrupted. Finish it with resume, and then refine it.")
    groups = _listed(merge)
    if groups and all(isinstance(topic, numbers.Integral) for topic in groups):
        groups = [groups]
    merged = tuple(tuple(sorted(map(model.topic, _listed(group)))) for group in groups)
    halved = sorted(map(model.topic, _listed(split)))
    if any(len(group) < 2 for group in merged):
        raise LadleError(
            "A merge needs at least two topics, as in {example}.", example=option("merge", [[3, 7]])
        )
    touched = Counter([*chain.from_iterable(merged), *halved])
    for topic in (topic for topic, times in touched.items() if times > 1):
        raise LadleError(
            "Topic {topic} is named twice. A topic can be in one merge or one split; for "
            "more, refine the result again.",
            topic=topic,
        )
    for topic in (topic for topic in touched if topic < len(model.sources.codes)):
        raise LadleError(
            "Topic {topic} ({name}) is a code's, so it can't be merged or split. Change "
            "the codes in the labels, and fit again.",
            topic=topic,
            name=names[topic],
        )
    dropped, joined = _words(model, drop_words, synonyms)
    if not (touched or dropped or joined):
        raise LadleError(
            "There is nothing to do. Give topics to merge or split, words to drop, or synonyms."
        )

    gone = {topic for group in merged for topic in group[1:]}
    n_left = model.n_topics - len(gone)
    if len(parts.owners if (parts := documents.subtopics) else names) + len(halved) > MAX_TOPICS:
        raise LadleError("A model can have at most {max_topics:,} topics.", max_topics=MAX_TOPICS)
    last = [topic for topic in range(model.n_topics - 1, n_left - 1, -1) if topic not in gone]
    return Refinement(
        labels={topic: names[topic] for topic in sorted(touched)},
        merged=tuple(sorted(merged)),
        split=tuple((topic, new) for new, topic in enumerate(halved, n_left)),
        moved=tuple(zip(last, sorted(gone), strict=False)),
        dropped_words=tuple(dropped),
        synonyms=tuple(joined.items()),
    )


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _words(model: Model, drop_words: Any, synonyms: Any) -> tuple[list[str], dict[str, str]]:
    corpus, known = model.require_documents().corpus, set(model.vocabulary)
    given = [] if drop_words is None else entries_of(drop_words, "drop_words")
    entries = [word for entry in given for word in ([entry] if entry in known else words_in(entry))]
    pairs = () if synonyms is None else synonym_pairs(synonyms)
    forms = lookup.forms_of([*entries, *chain.from_iterable(pairs)], corpus)
    earlier = model.history.replacements() | dict(model.steps.replacements if model.steps else ())
    dropped = sorted({forms[entry] for entry in entries} - earlier.keys())
    joined = resolved(
        (forms[word], earlier.get(forms[to]) or forms[to])
        for word, to in pairs
        if forms[word] not in earlier
    )
    for word in {*joined, *joined.values()} & {*dropped, *earlier}:
        raise LadleError("{word!r} can't be both dropped and a synonym.", word=word)
    if known <= set(dropped):
        raise LadleError("That would drop every word.")
    for what, typed in (
        (say("words to drop"), entries),
        (say("synonyms"), [word for word, _ in pairs]),
    ):
        if absent := [entry for entry in dict.fromkeys(typed) if forms[entry] not in known]:
            warn(
                "These {what} never matched a word: {explained}.",
                what=what,
                explained=lookup.explained(absent, corpus),
            )
    return dropped, joined
