"""A sample of each topic's texts, in their own spelling. Names and quotes are taken from it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from ladle.core.tallies import Floats, Integers
from ladle.core.tree import Group
from ladle.errors import LadleError
from ladle.evaluate.topics import top_rows
from ladle.model import Model
from ladle.text.cells import well_formed
from ladle.text.characters import HAN
from ladle.text.chinese import DEGREES, is_chinese_word
from ladle.text.cutting import mended, normalise, segments_as_spelled, without_markup
from ladle.text.language import UNKNOWN, function_words
from ladle.text.negations import NEGATIONS
from ladle.text.repeats import without_repeats
from ladle.text.several_languages import codes_of
from ladle.text.steps import TextSteps

_MOST_TOKENS = 100_000  # of all topics' excerpts together
_MOST_OF_A_TOPIC = 400  # excerpts
_FEWEST_OF_A_TOPIC = 10  # if it leads fewer texts, its top documents are added
_LONGEST = 80  # tokens of an excerpt
_WIDEST = 2000  # characters of an excerpt
_CONTRAST = 6  # a word that a group uses this many times more often gets a quarter of its weight
_SHORT_ANSWER = 10  # tokens; in longer texts, function words are style and weigh less
_BETWEEN = "\n\n"
_CHINESE_PAUSE = re.compile(f"(?<=[{HAN}]) +(?=[{HAN}])")
_SENTENCE_END = re.compile(r"[.!?]\s|[\u3002\uff01\uff1f]|\n\s*\n")


class Kind(IntEnum):
    """What a segment of text can be in a phrase."""

    MARK = 0  # punctuation or a line end, which ends a clause
    OTHER = 1  # a number, or a word that the model leaves out, which is never in a phrase
    FUNCTION = 2
    NEGATION = 3
    SHORT = 4  # a Chinese word of one character, which needs another beside it
    CONTENT = 5


@dataclass(frozen=True)
class Excerpts:
    """They lie end to end in `text`, topic by topic. A copy of another is left out."""

    text: str
    rows: Integers  # with the next four, for each excerpt
    topics: Integers
    shares: Floats  # of the topic in its document
    n_copies: Integers  # how many sampled documents have it
    offsets: Integers  # into `text`, with one more for the end
    starts: Integers  # with the next three, for each segment
    ends: Integers
    words: Integers  # the same for all spellings of a word, as the model counts them
    kinds: NDArray[np.int8]
    spellings: "pd.Index[Any]"  # of the words
    topic_sizes: Integers  # in texts
    counts: Any  # topics x words: the model's own, from all the texts

    def at(self, excerpt: int) -> str:
        return self.text[self.offsets[excerpt] : self.offsets[excerpt + 1] - len(_BETWEEN)]

    def of(self, group: Group) -> Integers:
        return np.flatnonzero(np.isin(self.topics, group))

    @cached_property
    def owners(self) -> Integers:
        """Each segment's excerpt."""
        return np.searchsorted(self.offsets, self.starts, "right") - 1

    @cached_property
    def weights(self) -> Floats:
        """The number of texts that each excerpt stands for."""
        in_topic = np.bincount(self.topics, self.n_copies)[self.topics]
        return np.asarray(self.n_copies / in_topic * self.topic_sizes[self.topics])

    @cached_property
    def has_words(self) -> Any:
        """Excerpts x words: whether it holds the word."""
        cells, shape = (self.owners, self.words), (len(self.rows), len(self.spellings))
        return scipy.sparse.csr_array((np.ones(len(self.words), bool), cells), shape)

    @cached_property
    def is_content(self) -> NDArray[np.bool_]:
        """For each word."""
        return np.bincount(self.words, self.kinds == Kind.CONTENT, len(self.spellings)) > 0

    @cached_property
    def _n_tokens(self) -> Floats:
        return np.bincount(self.owners, self.kinds == Kind.CONTENT, len(self.rows)).astype(float)

    @cached_property
    def _whole_use(self) -> Floats:
        return np.asarray(self.weights @ self.has_words)

    def use(self, group: Group) -> tuple[Floats, Floats]:
        """Return the share of the group's texts that hold each word, and that of the others."""
        own = self.of(group)
        used, size = self.weights[own] @ self.has_words[own], self.weights[own].sum()
        rest = max(self.weights.sum() - size, 1e-9)
        return used / max(size, 1e-9), np.maximum(0, self._whole_use - used) / rest

    def salience(self, group: Group) -> Floats:
        """Weigh each word by how many of the group's texts hold it, and how few of the others."""
        inside, outside = self.use(group)
        # A few excerpts of long texts can share a word by chance. The model has seen all the text.
        counts, own = self.counts[list(group)].sum(axis=0), self.of(group)
        n_tokens = self._n_tokens[own].mean() if len(own) else 0
        expected = -np.expm1(-n_tokens * counts / max(counts.sum(), 1e-9))
        of_others = inside * _SHORT_ANSWER / max(n_tokens, _SHORT_ANSWER)
        inside = np.where(self.is_content, np.minimum(inside, expected), of_others)
        return np.asarray(inside * (inside / (inside + _CONTRAST * outside + 1e-9)) ** 2)


def has_texts(model: Model) -> bool:
    return bool(model.documents and model.documents.corpus.excerpts and model.steps)


def excerpts_of(model: Model) -> Excerpts:
    if not has_texts(model):
        model.require_documents()
        raise LadleError("This needs texts, and the model was fitted on words or counts.")
    return model.cached(_sampled)


def _sampled(model: Model) -> Excerpts:
    assert model.steps
    rows, topics = _drawn(model)
    texts = model.require_documents().corpus.texts_at(rows)
    table = pd.DataFrame({"row": rows, "topic": topics, "share": model.shares_in(rows, topics)})
    table["text"] = [
        _cleaned(_densest(model, row, topic, text), model.steps)
        for row, topic, text in zip(rows.tolist(), topics.tolist(), texts, strict=True)
    ]
    table["n_copies"] = table.groupby(["topic", "text"])["row"].transform("size")
    table = table.drop_duplicates(["topic", "text"])
    text = "".join(own + _BETWEEN for own in table["text"])
    segments, analysed = segments_as_spelled(text, model.steps.rules)
    places, spellings = pd.factorize(np.array(segments, object))
    forms, kinds = classified(spellings, analysed, model)
    words, distinct = pd.factorize(pd.Index(forms, dtype=object))
    lengths, kinds = np.fromiter(map(len, spellings), np.int64)[places], kinds[places]
    if not model.steps.is_segmented:
        pauses = [space.start() for space in _CHINESE_PAUSE.finditer(text)]
        kinds[np.searchsorted(np.cumsum(lengths), pauses, "right")] = Kind.MARK
    is_kept = kinds >= 0
    return Excerpts(
        text,
        table["row"].to_numpy(),
        table["topic"].to_numpy(),
        table["share"].to_numpy(),
        table["n_copies"].to_numpy(),
        np.cumsum([0, *(table["text"].map(len) + len(_BETWEEN))]),
        (np.cumsum(lengths) - lengths)[is_kept],
        np.cumsum(lengths)[is_kept],
        words[places[is_kept]],
        kinds[is_kept],
        distinct,
        1 + np.bincount(model.top_topics[model.is_placed], minlength=model.n_topics),
        model.counts @ _same_words(model, distinct),
    )


def _same_words(model: Model, spellings: "pd.Index[Any]") -> Any:
    """Return the vocabulary x these words, with ones where an entry is or holds the word."""
    parts = pd.Series(model.vocabulary, dtype=object).map(lambda word: [*{word, *word.split("_")}])
    parts = parts.explode()
    places = spellings.get_indexer(pd.Index(parts))
    places = np.where(
        places < 0, spellings.get_indexer(pd.Index(parts.str.removesuffix("s"))), places
    )
    cells = parts.index[places >= 0], places[places >= 0]
    return scipy.sparse.csr_array(
        (np.ones(len(cells[0])), cells), (len(model.vocabulary), len(spellings))
    )


def _drawn(model: Model) -> tuple[Integers, Integers]:
    """Draw texts that each topic leads. Return their rows and topics."""
    lengths = np.diff(model.require_documents().corpus.offsets).clip(1, _LONGEST)
    led = np.random.default_rng(0).permutation(np.flatnonzero(model.is_placed))
    led = led[np.argsort(model.top_topics[led], kind="stable")]
    ends = np.searchsorted(model.top_topics[led], range(1, model.n_topics))
    found, tops = [], None
    for topic, rows in enumerate(np.split(led, ends)):
        rows = rows[:_MOST_OF_A_TOPIC]
        n_fitting = np.sum(np.cumsum(lengths[rows]) <= _MOST_TOKENS / model.n_topics)
        rows = rows[: max(n_fitting, _FEWEST_OF_A_TOPIC)]
        if len(rows) < _FEWEST_OF_A_TOPIC:
            tops = top_rows(model, _FEWEST_OF_A_TOPIC) if tops is None else tops
            n_tokens = model.require_documents().sums[tops[topic], topic] / model.n_states
            rows = np.union1d(rows, tops[topic][n_tokens >= _LONGEST / 8])
        found.append(rows)
    return np.concatenate(found), np.repeat(range(model.n_topics), list(map(len, found)))


def _densest(model: Model, row: int, topic: int, text: str) -> str:
    """Return the sentences of a long text in which the topic has the most tokens."""
    documents = model.require_documents()
    first, end = documents.corpus.offsets[row : row + 2]
    if end - first <= _LONGEST:
        return text[:_WIDEST]
    so_far = np.cumsum(documents.assignments[first:end] == topic)
    place = int((so_far[_LONGEST:] - so_far[:-_LONGEST]).argmax())
    # Tokens are taken to be evenly spread over the characters.
    start, stop = (len(text) * int(n) // int(end - first) for n in (place, place + _LONGEST + 1))
    part = text[start : min(stop, start + _WIDEST)]
    ends = [found.end() for found in _SENTENCE_END.finditer(part)]
    return part[ends[0] if start else 0 : ends[-1]] if len(ends) > 1 else part


def _cleaned(text: str, steps: TextSteps) -> str:
    text = without_markup(mended(well_formed(text)))
    return (without_repeats(text, steps.repeated, "\n") if steps.repeated else text).strip()


def classified(
    spellings: Iterable[str], analysed: Mapping[str, str | None], model: Model
) -> tuple[list[str], NDArray[np.int8]]:
    """Return each spelling's word and kind. The kind of a space or a hyphen is -1.

    `analysed` has the words that an analyser found, and None for what is only grammar.
    """
    steps = model.steps
    assert steps
    languages = {"en", steps.language, *codes_of(steps.languages)} - {UNKNOWN}
    functional = frozenset(DEGREES).union(*map(function_words, languages))
    negations = {"without"}.union(*(NEGATIONS.get(code, ()) for code in languages))
    known = {part for word in model.vocabulary.tolist() for part in (word, *word.split("_"))} - {""}
    replacements, own_stop_words = dict(steps.replacements), steps.stop_words - functional
    grammar = {spelling for spelling, word in analysed.items() if word is None}
    grammar -= set(analysed.values())
    plain = [analysed.get(each) or normalise(each, steps.version) for each in spellings]
    words, kinds = list[str](), list[int]()
    for word, form in zip(plain, steps.forms(plain), strict=True):
        form = replacements.get(form or "", form) or ""
        singular = form.removesuffix("s")
        words.append(singular if singular in known else form if form in known else word)
        if word in negations:
            kinds.append(Kind.NEGATION)
        elif word in grammar:
            kinds.append(Kind.FUNCTION)
        elif form in known:
            kinds.append(Kind.CONTENT)
        elif word in own_stop_words or word in replacements:
            kinds.append(Kind.OTHER)
        elif len(word) == 1 and is_chinese_word(word) and word not in steps.stop_words:
            kinds.append(Kind.SHORT)
        elif word in functional:
            kinds.append(Kind.FUNCTION)
        elif word == "-" or not word.strip(" "):
            kinds.append(-1)
        else:
            kinds.append(Kind.OTHER if any(map(str.isalnum, word)) else Kind.MARK)
    return words, np.array(kinds, np.int8)
