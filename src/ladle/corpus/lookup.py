"""Finds the words that a user typed in a corpus's vocabulary, and keeps them there."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ladle.core.tokens import renumbered
from ladle.corpus.corpus import Corpus
from ladle.errors import LadleError
from ladle.locales import Message, listed, say
from ladle.readers.ingested import Ingested
from ladle.text.cutting import Numbering, normalise
from ladle.text.sequences import phrase_of
from ladle.text.steps import CleanedTexts, TextSteps

_MOST_EXPLAINED = 30
_OTHER_SYNTAX = re.compile(r"[*?\[\]{}()\\^$~%]|\.[+]|^[-+!]|(?:^| )(?:AND|OR|NOT|NEAR\S*) ")


def _can_cut(steps: TextSteps) -> bool:
    return not steps.own_tokenizer or steps.tokenizer is not None


def forms_of(entries: Iterable[str], corpus: Corpus) -> dict[str, str]:
    """Return the word that each entry is counted as, whether or not the corpus has it."""
    typed, steps, known = list(entries), corpus.steps, set(corpus.vocabulary)
    if steps is None or not _can_cut(steps):
        folded = {_folded(word): word for word in corpus.vocabulary[::-1]}
        return {
            entry: entry if entry in known else folded.get(_folded(entry), entry) for entry in typed
        }
    stand_ins, forms = dict(steps.replacements), {}
    for entry, words in steps.spell(typed).items():
        form = entry if entry in known or not words else phrase_of(words)
        forms[entry] = stand_ins.get(form) or form
    return forms


def expanded(entries: Iterable[str], corpus: Corpus) -> list[str]:
    """Replace each entry that ends in * by the words that it matches, if there are any."""
    words: list[str] = []
    for entry in entries:
        start = entry.removesuffix("*")
        if entry in corpus.vocabulary:
            words.append(entry)
        elif _OTHER_SYNTAX.search(start) or not start:
            raise LadleError(
                "Ladle can't read the keyword {entry!r}. A keyword is a word or a phrase, and may "
                "end in * for any ending; it takes no other pattern.",
                entry=entry,
            )
        elif start == entry:
            words.append(entry)
        else:
            start = _folded(start)
            words += [w for w in corpus.vocabulary if _folded(w).startswith(start)] or [entry]
    return words


def _folded(word: str) -> str:
    return "_".join(normalise(word).split())


def keeping(entries: Iterable[str], corpus: Corpus) -> Corpus:
    """Read the corpus again, with these entries as phrases that pruning spares."""
    if corpus.steps is None or corpus.cut is None:
        return corpus
    known, forms = set(corpus.vocabulary), forms_of(entries, corpus)
    spelled = corpus.steps.spell(entry for entry, form in forms.items() if form not in known)
    if not spelled:
        return corpus
    steps = corpus.steps.wanting(spelled.values())
    cleaned = CleanedTexts(steps, corpus.cut)
    counts = np.zeros(len(cleaned.words), np.int64)
    for batch in cleaned:
        np.add.at(counts, batch.ids, 1)
    wanted = known | set(forms.values())
    vocabulary = sorted(
        word for word, n in zip(cleaned.words, counts, strict=True) if n and word in wanted
    )
    columns = {word: column for column, word in enumerate(vocabulary)}
    renumber = np.array([columns.get(word, -1) for word in cleaned.words])
    words, offsets = renumbered(cleaned, renumber)
    facts = corpus.facts
    if facts.removed_tokens is not None:  # a corpus of chosen rows has no such counts
        facts = facts.changed(
            removed_words=[word for word in facts.removed_words or () if word not in columns],
            pruned_words={w: n for w, n in (facts.pruned_words or {}).items() if w not in columns},
            removed_tokens=facts.removed_tokens | {"frequency": int(np.sum(counts)) - len(words)},
        )
    return Corpus.of(
        Ingested(
            words,
            offsets,
            vocabulary,
            corpus.ids,
            corpus.detached().metadata,
            excerpts=corpus.excerpts,
            texts=corpus.texts,
            steps=steps,
            facts=facts,
        )
    )


def _steps_with(replacements: Mapping[str, str | None], steps: TextSteps) -> TextSteps:
    """Add replacements to the steps. A new stand-in of several words stays whole in new text."""
    stand_ins = [word for word in replacements.values() if word and _can_cut(steps)]
    spelled = steps.spell(stand_ins).values() if stand_ins else ()
    return steps.wanting(spelled).replacing(replacements)


def explained(entries: Sequence[str], corpus: Corpus) -> Message:
    """List entries that the corpus lacks, each with the reason or with near spellings."""
    shown = forms_of(entries[:_MOST_EXPLAINED], corpus)
    words = corpus.vocabulary[corpus.frequencies() > 0].tolist()

    def explain(entry: str) -> str:
        if entry not in shown:
            return entry
        if corpus.steps and shown[entry] in corpus.steps.stop_words:
            return say("{entry!r} (a stop word)", entry=entry)
        # One character in two is as near as a short Chinese word can be.
        near = difflib.get_close_matches(
            shown[entry], words, cutoff=0.7 if entry.isascii() else 0.5
        )
        return (
            say("{entry!r} (near: {near})", entry=entry, near=listed(near)) if near else repr(entry)
        )

    return listed(list(map(explain, entries)), _MOST_EXPLAINED)


def with_replacements(
    old: Corpus, replacements: Mapping[str, str | None]
) -> tuple[Corpus, NDArray[np.int64]]:
    """Replace words, or with None drop them. Also return each old word's new id, or -1."""
    numbering = Numbering({None: -1})
    # Other columns stay apart, even if spelled alike. A new word takes the old one's place.
    touched, vocabulary = {*replacements, *replacements.values()}, list[str]()
    into = np.empty(len(old.vocabulary), np.int64)
    for column, word in enumerate(old.vocabulary):
        form = replacements.get(word, word)
        if form is not None and (form not in numbering or word not in touched):
            numbering[form] = len(vocabulary)
            vocabulary.append(form)
        into[column] = numbering[form]
    facts = old.facts
    if facts.sample:
        after = filter(None, (replacements.get(word, word) for word in facts.sample["after"]))
        facts = facts.changed(sample={"before": facts.sample["before"], "after": list(after)})
    corpus = Corpus.of(
        Ingested(
            *renumbered(old.batches(), into),
            vocabulary,
            old.ids,
            old.metadata,
            excerpts=old.excerpts,
            texts=old.texts,
            steps=old.steps and _steps_with(replacements, old.steps),
            facts=facts,
        )
    )
    return corpus, into
