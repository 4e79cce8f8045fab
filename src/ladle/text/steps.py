"""What happens to words once they are cut. A model keeps this, to treat new text alike."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ladle.core.tokens import Batch
from ladle.errors import LadleError
from ladle.locales import listed
from ladle.options.text import Term, TextOptions, Tokenizer
from ladle.runtime.memory import unload
from ladle.text import chinese
from ladle.text.cutting import GAP, LONGEST_WORD, Cutter, Numbering, Rules
from ladle.text.language import UNKNOWN, find_languages, function_words
from ladle.text.lemmas import lemma, require_lemmas
from ladle.text.negations import NEGATIONS, Negator
from ladle.text.parts_of_speech import tags_of
from ladle.text.sequences import Joiner, Words, phrase_of
from ladle.text.several_languages import Languages, codes_of, several_languages
from ladle.text.synonyms import resolved

_ELISION = re.compile(r"(?:[cdjlmnst]|qu|\w+qu|un|all|dall|dell|nell|sull|quest|quell)'(?=\w)")
_PHRASE_COUNT = 5  # a pair that is rarer may be chance
_PHRASE_NPMI = 0.5  # from which two words are one phrase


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

    @property
    def rules(self) -> Rules:
        return Rules(*(getattr(self, name) for name in Rules._fields))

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
        if word in self.wanted and word not in chinese.SINGLE_WORDS:
            return True
        return (self._given_tags.get(word) or chinese.tag_of(word)) in self.tags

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

    def within(self, vocabulary: Set[str]) -> "TextSteps":
        """Return the steps without what they learned about words outside the vocabulary."""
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


def learn_steps(
    cut: Cut, counts: dict[str, int], options: TextOptions, rules: Rules, sample: Sequence[str]
) -> TextSteps:
    if options.language:
        languages, several = [options.language], Languages()
    else:
        several = several_languages(sample)
        languages = [*find_languages(counts, sample), *codes_of(several)]
    has_chinese = "zh" in languages and options.tokenizer is None
    negations = "zh" if has_chinese and options.negations is None else None
    if options.negations and (negations := languages[0]) not in NEGATIONS:
        raise LadleError(
            "Ladle knows the negations of {known}; not of {language}.",
            known=listed(NEGATIONS),
            language=negations,
        )
    stop_words = options.stop_words
    if stop_words is None:
        stop_words = frozenset().union(*(function_words(c) for c in languages if c != UNKNOWN))
        if languages[0] in ("zh", "ja") and "en" not in languages:
            # Such texts often hold some English, but also words such as IT, US and WHO.
            stop_words |= function_words("en") - {"it", "us", "who"}
    if options.pos and languages[0] != "zh":
        raise LadleError(
            "{option[pos]} works only for Chinese, and the language of these texts is "
            "{language!r}. Leave it out, or give {option[language='zh']} if they are Chinese.",
            language=languages[0],
        )
    if options.lemmatize:
        require_lemmas(languages[0])
    steps = TextSteps(
        languages[0],
        stop_words | options.extra_stop_words,
        options.min_length or 2,
        options.lemmatize and languages[0] != "zh",  # Chinese words have one form
        options.terms,
        own_tokenizer=options.tokenizer is not None,
        tokenizer=options.tokenizer,
        wanted=chinese.SINGLE_WORDS if has_chinese and options.min_length is None else frozenset(),
        negations=negations,
        tags=tags_of(options.pos),
        languages=several,
        **rules._asdict(),
    )
    if options.synonyms:
        spelled = steps.spell(word for pair in options.synonyms for word in pair)
        forms = {entry: phrase_of(words) if words else entry for entry, words in spelled.items()}
        pairs = ((forms[word], forms[stand_in]) for word, stand_in in options.synonyms)
        steps = steps.wanting(spelled.values()).replacing(resolved(pairs))
    if options.phrases is True:
        cleaned = CleanedTexts(steps, cut)
        steps = replace(steps, pairs=_collocations(cleaned))
        if steps.lemmatize:
            steps = steps.replacing(_as_written(steps.pairs, cleaned))
    # The words that these steps make never pass the stop list, so they are dropped last.
    made = {
        *map(phrase_of, steps.pairs + steps.sequences),
        *(term.replace(" ", "_") for term in steps.terms),
        *(stand_in for _, stand_in in steps.replacements if stand_in),
    }
    return steps.replacing(dict.fromkeys(made & options.extra_stop_words))


def _as_written(pairs: Sequence[tuple[str, str]], cleaned: CleanedTexts) -> dict[str, str]:
    """Map each phrase of lemmas to its commonest spelling: united_states, not unite_state."""
    together: Counter[int] = Counter()
    is_part = {word for pair in pairs for word in pair}
    is_wanted = np.array([form in is_part for form in cleaned.forms])
    for batch in cleaned.cut:
        ids = np.where(is_wanted[batch.ids], batch.ids, GAP)
        together.update(_neighbours(Batch(ids, batch.lengths))[1].tolist())
    spellings, wanted = {}, set(pairs)
    for pair, _ in reversed(together.most_common()):
        ids = np.array([pair >> 32, pair & 0xFFFFFFFF])
        forms, words = (
            tuple(listed[n] or "" for n in ids) for listed in (cleaned.forms, cleaned.cut.words)
        )
        if forms in wanted:
            spellings[phrase_of(forms)] = phrase_of(
                tuple(word.removesuffix("'s") for word in words)
            )
    return {phrase: written for phrase, written in spellings.items() if written not in spellings}


def _collocations(cleaned: CleanedTexts) -> tuple[tuple[str, str], ...]:
    """Find pairs that stand together far more often than chance, by their NPMI."""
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
