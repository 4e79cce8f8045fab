"""What happens to words once they are cut. A model keeps this, to treat new text alike."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ladle.errors import LadleError
from ladle.ingest.text.cutting import GAP, LONGEST_WORD, Batch, Cutter, Numbering, Tokenizer
from ladle.ingest.text.language import NAMES, UNKNOWN, find_languages, function_words
from ladle.ingest.text.options import TextOptions
from ladle.ingest.text.sequences import Joiner, Words, phrase_of
from ladle.ingest.text.synonyms import resolved
from ladle.memory import unload

STEPS_VERSION = 1  # raise it with any change to how a text is cut, and keep the old way too
_ELISION = re.compile(r"(?:[cdjlmnst]|qu|\w+qu|un|all|dall|dell|nell|sull|quest|quell)'(?=\w)")
_PHRASE_COUNT, _PHRASE_NPMI = 5, 0.5


@dataclass(frozen=True)
class Cut:
    """Texts as the cutter left them: `words[id]` is the word, or None for a gap."""

    words: list[str | None]
    batches: list[Batch]

    def __iter__(self) -> Iterator[Batch]:
        for batch in self.batches:
            yield batch
            unload(batch.ids)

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
    too_common: frozenset[str] = frozenset()  # cut by max_df, and so not news in a later text
    own_tokenizer: bool = False
    tokenizer: Tokenizer | None = field(default=None, compare=False)  # never saved
    version: int = 1  # of the rules below and in the cutter; a model keeps those it was made with
    sequences: tuple[Words, ...] = ()  # keywords and synonyms that are cut in several, to be joined
    wanted: frozenset[str] = frozenset()  # keywords and synonyms, which may be of any length
    replacements: tuple[tuple[str, str | None], ...] = ()  # the last step; None drops a word

    def cutter(self) -> Cutter:
        if self.own_tokenizer and self.tokenizer is None:
            raise LadleError(
                "This model was trained with your own tokenizer, which is not stored. "
                "To give it new text, open it with ladle.load(path, tokenizer=your_function)."
            )
        return Cutter(self.terms, self.tokenizer)

    def forms(self, words: Sequence[str | None]) -> list[str | None]:
        """What each word is counted as, or None if it is removed."""
        whole = {term.replace(" ", "_") for term in self.terms} | {*map(phrase_of, self.sequences)}
        return [word if word is None or word in whole else self._form(word) for word in words]

    def _form(self, word: str) -> str | None:
        word = self.base(word)
        is_long = len(word) >= self.min_length or word in self.wanted
        return word if is_long and word not in self.stop_words else None

    def base(self, word: str) -> str:
        """Without a possessive or an elided article, and as its lemma if that is asked for."""
        if word in self.stop_words:
            return word
        if "'" in word and not self.own_tokenizer:
            word = word.removesuffix("'s")
            if self.language in ("fr", "it") and (elision := _ELISION.match(word)):
                word = word[elision.end() :]
        if self.lemmatize and word not in self.stop_words:
            import simplemma

            word = simplemma.lemmatize(word, self.language).lower()
        return word

    def spell(self, entries: Iterable[str]) -> dict[str, Words]:
        """The words of each entry that a user typed. Numbers and punctuation alone give none."""
        typed, cutter = list(entries), self.cutter()
        batch = cutter([entry.replace("_", " ") for entry in typed])
        terms = {term.replace(" ", "_") for term in self.terms}
        bases = [
            word if word in terms else self.base(word) if word else "" for word in cutter.words
        ]
        spelled = {}
        for entry, ids in zip(typed, np.split(batch.ids, np.cumsum(batch.lengths)), strict=False):
            spelled[entry] = words = tuple(bases[word] for word in np.trim_zeros(ids))
            if words and len(phrase_of(words)) > LONGEST_WORD:
                raise LadleError(
                    f"{entry[:40]!r}... is longer than a phrase can be: {LONGEST_WORD} characters. "
                    "Put commas between words."
                )
        return spelled

    def wanting(self, entries: Iterable[Words]) -> "TextSteps":
        """Steps that give each of these as one word, unless it is a stop word."""
        runs = set(filter(None, entries))
        words = {phrase_of(run) for run in runs}
        return replace(
            self,
            sequences=tuple(sorted({*self.sequences, *(run for run in runs if len(run) > 1)})),
            wanted=self.wanted | words,
            too_common=self.too_common - words,
        )

    def within(self, vocabulary: Set[str]) -> "TextSteps":
        """Less what was learned from the texts about words that were then pruned."""
        known = {*vocabulary, *dict(self.replacements)}
        pairs = tuple(pair for pair in self.pairs if phrase_of(pair) in known or known >= {*pair})
        return replace(self, pairs=pairs, too_common=frozenset())

    def replacing(self, replacements: Mapping[str, str | None]) -> "TextSteps":
        whole = composed(dict(self.replacements), replacements)
        return replace(self, replacements=tuple(sorted(whole.items(), key=lambda pair: pair[0])))


def composed(
    first: Mapping[str, str | None], then: Mapping[str, str | None]
) -> dict[str, str | None]:
    return {**then, **{word: to and then.get(to, to) for word, to in first.items()}}


def joined_sequences(cut: Cut, steps: TextSteps) -> Cut:
    if not steps.sequences:
        return cut
    words = Numbering((word, number) for number, word in enumerate(cut.words))
    batches = list(map(Joiner(steps.sequences, words, steps.base), cut))
    return Cut(list(words), batches)


class CleanedTexts:
    """Applies the steps to cut texts. Its batches hold ids of `words`, and no gaps."""

    def __init__(self, steps: TextSteps, cut: Cut) -> None:
        self.cut = cut = joined_sequences(cut, steps)
        self.forms = steps.forms(cut.words)
        numbering = Numbering({None: GAP})
        self._renumber = numbering.of(self.forms)
        phrases = {
            numbering[first] << 32 | numbering[second]: numbering[phrase_of((first, second))]
            for first, second in steps.pairs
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
        places, pairs = _neighbours(batch)
        found = np.searchsorted(self._pairs, pairs).clip(max=len(self._pairs) - 1)
        known = self._pairs[found] == pairs
        places, found = places[known], found[known]
        # Where pairs overlap, every other one is joined, from the left.
        run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, places, 0))
        joined = (places - run_starts) % 2 == 0
        batch.ids[places[joined]] = self._phrases[found[joined]]
        batch.ids[places[joined] + 1] = GAP


def _neighbours(batch: Batch) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each place where a word follows a word within a document, and the two as one number."""
    ids, documents = batch.ids.astype(np.int64), batch.documents()
    places = np.flatnonzero((ids[:-1] != GAP) & (ids[1:] != GAP) & (np.diff(documents) == 0))
    return places, ids[places] << 32 | ids[places + 1]


def learn_steps(cut: Cut, counts: dict[str, int], options: TextOptions) -> TextSteps:
    languages = [options.language] if options.language else find_languages(counts)
    stop_words = options.stop_words
    if stop_words is None:
        stop_words = frozenset().union(*(function_words(c) for c in languages if c != UNKNOWN))
    if options.lemmatize:
        require_lemmas(languages[0])
    steps = TextSteps(
        languages[0],
        stop_words | options.extra_stop_words,
        options.min_length,
        options.lemmatize and languages[0] != "zh",  # Chinese words have one form
        options.terms,
        own_tokenizer=options.tokenizer is not None,
        tokenizer=options.tokenizer,
        version=STEPS_VERSION,
    )
    if options.synonyms:
        spelled = steps.spell(word for pair in options.synonyms for word in pair)
        forms = {entry: phrase_of(words) if words else entry for entry, words in spelled.items()}
        pairs = ((forms[word], forms[stand_in]) for word, stand_in in options.synonyms)
        steps = steps.wanting(spelled.values()).replacing(resolved(pairs))
    return (
        replace(steps, pairs=_collocations(CleanedTexts(steps, cut)))
        if options.phrases is True
        else steps
    )


def require_lemmas(language: str) -> None:
    import simplemma

    try:
        simplemma.lemmatize("word", "en" if language == "zh" else language)
    except ValueError:
        raise LadleError(
            f"There are no lemmas for {NAMES.get(language, language)}. "
            "Leave lemmatize off, or give the right language."
        ) from None


def _collocations(cleaned: CleanedTexts) -> tuple[tuple[str, str], ...]:
    """Pairs that stand together far more often than chance, by normalised mutual information."""
    singles = np.zeros(len(cleaned.words))
    together: Counter[int] = Counter()
    for batch in cleaned.with_gaps():
        np.add.at(singles, batch.ids, 1)
        pairs, counts = np.unique(_neighbours(batch)[1], return_counts=True)
        together.update(dict(zip(pairs.tolist(), counts.tolist(), strict=True)))
    common = [(pair, count) for pair, count in together.items() if count >= _PHRASE_COUNT]
    pairs, counts = np.array(common, np.int64).reshape(-1, 2).T
    firsts, seconds = pairs >> 32, pairs & 0xFFFFFFFF
    n_tokens = singles.sum()
    lift = counts * n_tokens / (singles[firsts] * singles[seconds])
    chosen = (np.log(lift) >= _PHRASE_NPMI * np.log(n_tokens / counts)) & (firsts != seconds)
    found = zip(firsts[chosen], seconds[chosen], strict=True)
    return tuple(sorted((cleaned.words[first], cleaned.words[second]) for first, second in found))
