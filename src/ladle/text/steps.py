"""What happens to words once they are cut. A model keeps this, to treat new text alike."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ladle.core.tokens import Batch
from ladle.errors import LadleError
from ladle.options.text import Term, Tokenizer
from ladle.runtime.memory import unload
from ladle.text import chinese
from ladle.text.cutting import GAP, LONGEST_WORD, Cutter, Numbering, Rules
from ladle.text.lemmas import lemma
from ladle.text.negations import Negator
from ladle.text.parts_of_speech import tags_of_word, without_negation
from ladle.text.sequences import Joiner, Words, phrase_of
from ladle.text.several_languages import Languages

_ELISION = re.compile(r"(?:[cdjlmnst]|qu|\w+qu|un|all|dall|dell|nell|sull|quest|quell)'(?=\w)")


@dataclass(frozen=True)
class Cut:
    """Texts as the cutter left them: `words[id]` is the word, or None for a gap."""

    words: list[str | None]
    batches: list[Batch]

    def __iter__(self) -> Iterator[Batch]:
        for batch in self.batches:
            yield batch
            unload(batch.ids)

    def at(self, rows: NDArray[np.int64]) -> "Cut":
        whole = Batch(*map(np.concatenate, zip(*self.batches, strict=True)))
        return Cut(self.words, [whole.at(rows)])

    def counts(self) -> dict[str, int]:
        totals = np.zeros(len(self.words), np.int64)
        for batch in self:
            np.add.at(totals, batch.ids, 1)
        found = zip(self.words, totals.tolist(), strict=True)
        return {word: count for word, count in found if word is not None}


@dataclass(frozen=True)
class TextSteps:
    language: str
    stop_words: frozenset[str]
    min_length: int
    lemmatize: bool
    terms: tuple[str, ...]  # the user's phrases, matched before cutting
    pairs: tuple[tuple[str, str], ...] = ()  # learned phrases
    too_common: frozenset[str] = frozenset()  # removed by max_df, so not reported as unknown
    own_tokenizer: bool = False
    tokenizer: Tokenizer | None = field(default=None, compare=False)  # never saved
    version: int = 1  # of the rules below and in the cutter; a model keeps those it was made with
    sequences: tuple[Words, ...] = ()  # keywords and synonyms of several words, to be joined
    wanted: frozenset[str] = frozenset()  # keywords and synonyms, which may be of any length
    replacements: tuple[tuple[str, str | None], ...] = ()  # the last step; None drops a word
    is_segmented: bool = False
    is_turkish: bool = False
    negations: str | None = None  # the language whose negations join the word after them
    is_japanese: bool = False
    dictionary: tuple[Term, ...] = ()
    repeated: tuple[str, ...] = ()
    tags: frozenset[str] = frozenset()  # of the parts of speech to keep; with none, all are kept
    languages: Languages = ()  # of the texts, if they are in several
    analysed: tuple[str, ...] = ()
    no_answer: tuple[str, ...] = ()
    tagged_by_use: frozenset[str] = frozenset()  # words that the corpus uses as one of `tags`
    kept: frozenset[str] = frozenset()  # words that no pruning removes

    @property
    def rules(self) -> Rules:
        return Rules(*(getattr(self, name) for name in Rules._fields))

    @property
    def knows_no_answer(self) -> bool:
        return self.version > 3

    @property
    def limits_copies(self) -> bool:
        """Whether only a few copies of a text shape the topics. Earlier models sampled them all."""
        return self.version > 3

    def cutter(self) -> Cutter:
        if self.own_tokenizer and self.tokenizer is None:
            raise LadleError(
                "This model was trained with your own tokenizer, which is not stored. "
                "To give it new text, open it with ladle.load(path, tokenizer=your_function)."
            )
        return Cutter(self.terms, self.tokenizer, self.rules)

    def forms(self, words: Sequence[str | None]) -> list[str | None]:
        """Return what each word is counted as, or None if it is removed."""
        whole = {term.replace(" ", "_") for term in self.terms} | {*map(phrase_of, self.sequences)}
        found = [word if word is None or word in whole else self.form(word) for word in words]
        if not self.tags:
            return found
        return [form if form is None or self._has_wanted_tag(form) else None for form in found]

    @cached_property
    def _followers(self) -> dict[str, list[str]]:
        followers: dict[str, list[str]] = {}
        for first, second in self.pairs:
            followers.setdefault(first, []).append(second)
        return followers

    def pairs_among(self, words: Collection[str]) -> list[tuple[str, str]]:
        """The learned phrases that these words can make, so that one short text costs little."""
        return [(a, b) for a in words for b in self._followers.get(a, ()) if b in words]

    @cached_property
    def _given_tags(self) -> dict[str, str]:
        """The tags of the user's terms. A term is a noun, unless the dictionary says otherwise."""
        nouns = {term.replace(" ", "_"): "n" for term in self.terms}
        return nouns | {word: tag for word, _, tag in self.dictionary if tag}

    def _has_wanted_tag(self, word: str) -> bool:
        """Tell whether a word's part of speech is kept. Keywords and synonyms always are."""
        if word in self.kept or (word in self.wanted and word not in chinese.SINGLE_WORDS):
            return True
        if self.version < 4 or word in self._given_tags:
            return (self._given_tags.get(word) or chinese.tag_of(word)) in self.tags
        forms = {word, without_negation(word)}
        return any(f in self.tagged_by_use or tags_of_word(f) & self.tags for f in forms)

    def form(self, word: str) -> str | None:
        word = self.base(word)
        is_long = len(word) >= self.min_length or word in self.wanted
        return word if is_long and word not in self.stop_words else None

    def base(self, word: str) -> str:
        """Strip a possessive or an elided article, and take the lemma if that is asked for."""
        if word in self.stop_words:
            return word
        if "'" in word and not self.own_tokenizer:
            word = word.removesuffix("'s")
            if self.language in ("fr", "it") and (elision := _ELISION.match(word)):
                word = word[elision.end() :]
        if self.lemmatize and word not in self.stop_words:
            word = lemma(word, self.language, self.version)
        is_plain = word.isascii() or self.version == 1 or self.own_tokenizer
        return word if is_plain else chinese.without_degree(word)

    def spell(self, entries: Iterable[str]) -> dict[str, Words]:
        """The words of each entry that a user typed. Numbers and punctuation alone give none."""
        typed, cutter = list(entries), self.cutter()
        batch = cutter([entry.replace("_", " ") for entry in typed])
        terms = {term.replace(" ", "_") for term in self.terms}
        words_cut = (word or "" for word in cutter.words)
        bases = [self.base(word) if word and word not in terms else word for word in words_cut]
        spelled = {}
        for entry, ids in zip(typed, np.split(batch.ids, np.cumsum(batch.lengths)), strict=False):
            spelled[entry] = words = tuple(bases[word] for word in np.trim_zeros(ids))
            if words and len(phrase_of(words)) > LONGEST_WORD:
                raise LadleError(
                    "{entry!r}... is longer than a phrase can be: {longest_word} characters. Put "
                    "commas between words.",
                    entry=entry[:40],
                    longest_word=LONGEST_WORD,
                )
        return spelled

    def wanting(self, entries: Iterable[Words]) -> "TextSteps":
        """Return steps that give each of these as one word, unless it is a stop word."""
        runs = set(filter(None, entries))
        words = {phrase_of(run) for run in runs}
        return replace(
            self,
            sequences=tuple(sorted({*self.sequences, *(run for run in runs if len(run) > 1)})),
            wanted=self.wanted | words,
            too_common=self.too_common - words,
        )

    def keeping(self, entries: Iterable[str]) -> "TextSteps":
        """Return steps that give each of these as one word, even if it is a stop word."""
        spelled = self.spell(entries).values()
        words, stand_ins = {phrase_of(run) for run in spelled if run}, dict(self.replacements)
        return replace(
            self.wanting(spelled),
            stop_words=self.stop_words - words,
            kept=self.kept | {stand_ins.get(word) or word for word in words},
        )

    @property
    def named_words(self) -> frozenset[str]:
        """The user's terms, and the words that stand for their synonyms."""
        terms = (term.replace(" ", "_") for term in self.terms)
        return frozenset([*terms, *(to for _, to in self.replacements if to in self.wanted)])

    def within(self, vocabulary: Set[str]) -> "TextSteps":
        """Return the steps without what they learned about words outside the vocabulary."""
        known = {*vocabulary, *dict(self.replacements)}
        pairs = tuple(pair for pair in self.pairs if phrase_of(pair) in known or known >= {*pair})
        tagged = self.tagged_by_use & {*known, *map(without_negation, known)}
        return replace(self, pairs=pairs, too_common=frozenset(), tagged_by_use=tagged)

    def replacing(self, replacements: Mapping[str, str | None]) -> "TextSteps":
        whole = composed(dict(self.replacements), replacements)
        return replace(self, replacements=tuple(sorted(whole.items(), key=lambda pair: pair[0])))


def composed(
    first: Mapping[str, str | None], then: Mapping[str, str | None]
) -> dict[str, str | None]:
    return {**then, **{word: to and then.get(to, to) for word, to in first.items()}}


def joined_sequences(cut: Cut, steps: TextSteps) -> Cut:
    if not steps.sequences and not steps.negations:
        return cut
    words = Numbering((word, number) for number, word in enumerate(cut.words))
    batches: Iterable[Batch] = cut
    if steps.sequences:
        batches = list(map(Joiner(steps.sequences, words, steps.base), batches))
    if steps.negations:
        batches = map(Negator(steps.negations, words, steps.form), batches)
    joined = list(batches)
    return Cut(list(words), joined)


class CleanedTexts:
    """Applies the steps to cut texts. Its batches hold ids of `words`, and no gaps."""

    def __init__(self, steps: TextSteps, cut: Cut) -> None:
        self.cut = cut = joined_sequences(cut, steps)
        self.forms = steps.forms(cut.words)
        numbering = Numbering({None: GAP})
        self._renumber = numbering.of(self.forms)
        phrases = {
            numbering[first] << 32 | numbering[second]: numbering[phrase_of((first, second))]
            for first, second in steps.pairs_among(numbering)
        }
        self._pairs = np.array(sorted(phrases), np.int64)
        self._phrases = np.array([phrases[pair] for pair in sorted(phrases)], np.int32)
        replacements = dict(steps.replacements)
        self.replaced = replacements.keys() & numbering.keys()
        self._final = numbering.of([replacements.get(word, word) for word in numbering])
        self.words: list[str] = [word or "" for word in numbering]

    def with_gaps(self) -> Iterator[Batch]:
        return (Batch(self._renumber[batch.ids], batch.lengths) for batch in self.cut)

    def __iter__(self) -> Iterator[Batch]:
        for batch in self.with_gaps():
            if len(self._pairs):
                self._join_phrases(batch)
            ids = self._final[batch.ids] if self.replaced else batch.ids
            yield Batch(ids, batch.lengths).kept(ids != GAP)

    def _join_phrases(self, batch: Batch) -> None:
        places, pairs = neighbours(batch)
        found = np.searchsorted(self._pairs, pairs).clip(max=len(self._pairs) - 1)
        known = self._pairs[found] == pairs
        places, found = places[known], found[known]
        # Where pairs overlap, every other one is joined, from the left.
        run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, places, 0))
        joined = (places - run_starts) % 2 == 0
        batch.ids[places[joined]] = self._phrases[found[joined]]
        batch.ids[places[joined] + 1] = GAP


def neighbours(batch: Batch) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each place where a word follows a word within a document, and the two as one number."""
    ids, documents = batch.ids.astype(np.int64), batch.documents()
    places = np.flatnonzero((ids[:-1] != GAP) & (ids[1:] != GAP) & (np.diff(documents) == 0))
    return places, ids[places] << 32 | ids[places + 1]
