"""Cuts text into normalised words. No word is removed here, and no language need be known."""

import html
import re
import secrets
import unicodedata
from collections.abc import Iterable, Sequence, Sized
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow
import pyarrow.compute
from icu4py.breakers import WordBreaker
from numpy.typing import NDArray

from ladle.core.tokens import Batch
from ladle.errors import LadleError
from ladle.options.text import Term, Tokenizer
from ladle.text import chinese, morphemes
from ladle.text.characters import HAN, HANGUL, KANA, UNSPACED
from ladle.text.no_answer import NoAnswers
from ladle.text.repeats import without_repeats

STEPS_VERSION = 4  # raise it with any change to how a text is cut, and keep the old way too
GAP = 0  # the id of punctuation and numbers, across which no phrase forms
LONGEST_WORD = 80
_END = -1
_SPACE = -2
_CACHED_CHARACTERS = 20_000_000
_TERM = "\x01"  # stands in for a user's term
_SLOT = "\x02"  # stands in for words that are cut apart from ICU

_MARKUP = re.compile(
    r"<(?:(script|style)\b[^<>]*>(?:(?!<\1).)*?</\1>|!--(?:(?!<!--).)*?-->|!doctype[^<>]*>"
    r"|/?[a-z][a-z0-9:]*(?:\s*/?|\s+[\w:-]+\s*=[^<>]*)>)",
    re.IGNORECASE | re.DOTALL,
)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_ADDRESS_PART = "a-z0-9à-ÿ._%+-"
_LINK = re.compile(r"(?:https?://|ftp://|www\.)[!-~à-ÿ]*")
_ADDRESS = re.compile(
    rf"(?<![{_ADDRESS_PART}])[{_ADDRESS_PART}]++"
    r"(?:@[a-z0-9-]+(?:\.[a-z0-9-]+)+|(?<=\.com|\.org|\.net|\.edu|\.gov)(?:/[!-~]*)?)"
)
_MISSING_SPACE = re.compile(r"\.(?<=\w\w\.)(?=\w\w)")
_INVISIBLE = re.compile("[\u00ad\u200e\u200f\u202a-\u202e\u2060\ufe0f\ufeff\ud800-\udfff]")
_APOSTROPHE = re.compile("[\u2018\u2019\u02bc\u00b4]")
# NFKC would take apart Thai and Lao letters, and respell Korean ones that stand alone.
_SPELLED_APART = re.compile("([\u0e33\u0eb3\u0edc\u0edd\u3131-\u318e]+)")
_ENCODED_TWICE = re.compile("[\xc2-\xf4][\x80-\xbf\u0152-\u0192\u02c6\u02dc\u2013-\u2122]")
_TURKISH = re.compile("[\u0131\u0130\u011f\u015f]")
_LETTER = re.compile(r"[^\W\d_]")
_WHOLE_TERM = re.compile(rf"({_TERM}\S+)")
_PIECE = re.compile(r"\S+")
_CHINESE_WORD = re.compile(f"[A-Za-z0-9{HAN}]{{1,{LONGEST_WORD}}}")
_HAN_RUN = re.compile(f"[{HAN}]+")
_KANA = re.compile(f"[{KANA}]")


def normalise(text: str, version: int = STEPS_VERSION) -> str:
    if text.isascii():
        return text.lower()
    text = _APOSTROPHE.sub("'", _INVISIBLE.sub("", text))
    if version > 1 and _SPELLED_APART.search(text):
        parts = _SPELLED_APART.split(text)
        parts[::2] = [unicodedata.normalize("NFKC", part) for part in parts[::2]]
        text = "".join(parts)
    else:
        text = unicodedata.normalize("NFKC", text)
    # Lower-casing a Turkish dotted I leaves a second dot.
    return text.lower().replace("i\u0307", "i")


class Rules(NamedTuple):
    """How a corpus is cut. A model keeps these."""

    version: int = STEPS_VERSION
    is_segmented: bool = False  # its Chinese has spaces between words already
    is_turkish: bool = False  # as the user said; many Turkish letters also mark a text
    is_japanese: bool = False  # so that words in kanji alone don't go to the Chinese cutter
    dictionary: tuple[Term, ...] = ()  # the user's Chinese terms
    repeated: tuple[str, ...] = ()  # lines and sentences to leave out, as `repeats.py` spells them
    analysed: tuple[str, ...] = ()  # the languages that go to an analyser; see `morphemes.py`
    no_answer: tuple[str, ...] = ()  # the user's own texts that are no answer


def mended(text: str) -> str:
    """Mend UTF-8 that was once read in another encoding, as in "cafÃ©"."""
    if text.isascii() or not _ENCODED_TWICE.search(text):
        return text
    import ftfy

    return ftfy.fix_encoding(text)


def without_markup(text: str) -> str:
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    if "&" in text:
        text = html.unescape(text)
    if "<" in text:
        text = _MARKUP.sub(" ", text)
    return html.unescape(text) if "&" in text else text  # scraped text is often escaped twice


class Numbering(dict[Any, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Any) -> int:
        self[key] = number = len(self)
        return number

    def of(self, keys: Iterable[Any]) -> NDArray[np.int32]:
        return np.fromiter(map(self.__getitem__, keys), np.int32)


class NewWords(NamedTuple):
    cutter: str  # a name that is unique across processes
    words: list[str | None]


class _Segments(dict[str, int]):
    """What each of ICU's segments stands for: a word's id, a gap, a space or a piece's end."""

    def __init__(self, words: Numbering) -> None:
        super().__init__({"\n": _END})
        self.words = words

    def __missing__(self, segment: str) -> int:
        word = segment.strip("_")
        if len(word) <= LONGEST_WORD and _LETTER.search(word):
            found = self.words[word]
        else:
            found = _SPACE if segment.isspace() else GAP
        self[segment] = found
        return found


class Cutter:
    """Turns texts into ids of `words`, which grows as it goes.

    Most space-separated pieces repeat, so each is cut once and looked up afterwards.
    """

    def __init__(
        self,
        terms: Sequence[str] = (),
        tokenizer: Tokenizer | None = None,
        rules: Rules | None = None,
    ) -> None:
        self.terms, self.rules = tuple(terms), rules or Rules()
        self.words = Numbering({None: GAP})
        self._tokenizer = tokenizer
        # Chinese terms compete with jieba's own words. Any others are found before cutting.
        cuts_chinese = not (self.rules.is_segmented or self.rules.is_japanese)
        self._dictionary = self.rules.dictionary if cuts_chinese else ()
        others = sorted({*terms} - {word for word, _, _ in self._dictionary})
        self._terms = re.compile(_any_of(others, self.rules)) if others else None
        self._repeated = frozenset(self.rules.repeated)
        self._no_answers = NoAnswers(self.rules.no_answer) if self.rules.version > 3 else None
        self._analysers = {code: morphemes.analyser_for(code) for code in self.rules.analysed}
        self._name, self._n_told = secrets.token_hex(), 0
        self._forget()

    def new_words(self) -> NewWords:
        """Return the words that were added since the last call."""
        words = list(islice(reversed(self.words), len(self.words) - self._n_told))[::-1]
        self._n_told = len(self.words)
        return NewWords(self._name, words)

    def _forget(self) -> None:
        self._pieces, self._segments = Numbering(), _Segments(self.words)
        self._cut, self._ends = np.empty(0, np.int32), np.zeros(1, np.int64)
        self._n_characters = 0

    def answers_in(self, texts: Sequence[str]) -> Sequence[str]:
        """Return the texts without what stands for no answer."""
        return texts if self._no_answers is None else list(map(self._no_answers.answer_in, texts))

    def __call__(self, texts: Sequence[str]) -> Batch:
        if self._repeated:
            texts = [without_repeats(text, self._repeated) for text in texts]
        if self._tokenizer is not None:
            listed = [self._own_words(self._tokenizer, text) for text in texts]
            return Batch(self.words.of(chain.from_iterable(listed)), _lengths(listed))
        if self._n_characters > _CACHED_CHARACTERS:
            self._forget()
        # Arrow splits as Python would. Python then looks up only the distinct pieces.
        documents = pyarrow.compute.utf8_split_whitespace(_array(list(map(self._prepared, texts))))
        found = documents.values.dictionary_encode()
        distinct = found.dictionary.to_numpy(zero_copy_only=False).tolist()
        pieces = self._pieces.of(distinct)[found.indices.to_numpy()]
        self._cut_new_pieces()
        sizes = self._ends[pieces + 1] - self._ends[pieces]
        before = np.concatenate([[0], np.cumsum(sizes)])
        places = np.repeat(self._ends[pieces] - before[:-1], sizes) + np.arange(before[-1])
        return Batch(self._cut[places], np.diff(before[documents.offsets.to_numpy()]))

    def _own_words(self, tokenizer: Tokenizer, text: str) -> list[str]:
        words = tokenizer(text)
        listed = list(words) if isinstance(words, Iterable) and not isinstance(words, str) else None
        if listed is None or not all(isinstance(word, str) for word in listed):
            raise LadleError("tokenizer must return a list of strings for each text.")
        return [word for word in listed if word.strip()]

    def _prepared(self, text: str) -> str:
        rules, has_han = self.rules, False
        text = without_markup(mended(text) if rules.version > 2 else text)
        text = text.replace(_TERM, " ").replace(_SLOT, " ")
        if rules.is_turkish or (rules.version > 1 and _looks_turkish(text)):
            text = unicodedata.normalize("NFC", text).replace("I", "\u0131")
        if rules.version > 1 and not text.isascii() and (has_han := bool(_HAN_RUN.search(text))):
            text = chinese.mended(text, rules.is_segmented, rules.version)
        if self._terms is not None:
            text = _without_links(normalise(text, rules.version))
            text = self._terms.sub(lambda term: f" {_TERM}{'_'.join(term[0].split())} ", text)
        if self._analysers and not text.isascii():
            parts = _WHOLE_TERM.split(normalise(text, rules.version))
            parts[::2] = map(self._analysed, parts[::2])
            text = "".join(parts)
        if has_han and rules.is_segmented and chinese.has_spaces(text):
            return _PIECE.sub(_kept_whole, text)
        return text

    def _analysed(self, text: str) -> str:
        """Put whole words in place of Japanese and Korean, and gaps in place of their grammar."""
        for code, analyse in self._analysers.items():
            if _goes_to_analyser(text, code, self.rules):
                text = morphemes.RUNS[code].sub(partial(_as_whole_words, analyse), text)
        return text

    def _cut_new_pieces(self) -> None:
        newest = reversed(self._pieces)
        pieces = [next(newest) for _ in range(len(self._pieces) + 1 - len(self._ends))][::-1]
        if not pieces:
            return
        text = "\n".join(pieces) + "\n"
        self._n_characters += len(text)
        segments = map(
            self._segments.__getitem__, self._segment(normalise(text, self.rules.version))
        )
        ids = np.fromiter(segments, np.int32)
        is_word = ids >= 0
        self._ends = np.concatenate([self._ends, len(self._cut) + np.cumsum(is_word)[ids == _END]])
        self._cut = np.concatenate([self._cut, ids[is_word]])

    def _segment(self, text: str) -> Iterable[str]:
        slots: list[str] = []

        def set_aside(run: re.Match[str]) -> str:
            slots.append(run[0])
            return f" {_SLOT} "

        if _TERM in text or (not text.isascii() and _HAN_RUN.search(text)):
            pieces = text.split("\n")
            for place, piece in enumerate(pieces):
                if piece.startswith(_TERM):
                    self._segments[piece] = self.words[piece[1:]]
                    slots.append(piece)
                    pieces[place] = _SLOT
                elif not self._is_japanese(piece):  # that is left to ICU
                    pieces[place] = _HAN_RUN.sub(set_aside, piece)
            text = "\n".join(pieces)
        segments = WordBreaker(_MISSING_SPACE.sub(" ", _without_links(text)), "en")
        return _filled(segments, slots, self._dictionary) if slots else segments

    def _is_japanese(self, piece: str) -> bool:
        return self.rules.is_japanese or 10 * len(_KANA.findall(piece)) > len(piece)


def _array(texts: list[str]) -> Any:
    try:
        return pyarrow.array(texts, pyarrow.large_string())
    except UnicodeEncodeError:  # half a surrogate pair, which `normalise` would drop anyway
        return _array([text.encode(errors="ignore").decode() for text in texts])


def _looks_turkish(text: str) -> bool:
    return not text.isascii() and "I" in text and 50 * len(_TURKISH.findall(text)) > len(text)


def _goes_to_analyser(text: str, language: str, rules: Rules) -> bool:
    """Tell Japanese from Chinese, which has the same characters but no kana."""
    return language != "ja" or rules.is_japanese or morphemes.is_in(text, "ja")


def _as_whole_words(analyse: morphemes.Analyser, run: re.Match[str]) -> str:
    return "".join(
        f" {_TERM}{word} " if word and len(word) <= LONGEST_WORD else " / "
        for spelling, word in analyse(run[0])
        if spelling != " "
    )


def _kept_whole(piece: re.Match[str]) -> str:
    if piece[0].startswith(_TERM) or not _HAN_RUN.search(piece[0]):
        return piece[0]
    return _CHINESE_WORD.sub(
        lambda word: f" {_TERM}{word[0]} " if not word[0].isascii() else word[0], piece[0]
    )


def _filled(segments: Iterable[str], slots: list[str], dictionary: tuple[Term, ...]) -> list[str]:
    """Fill each slot with its term, which stays whole, or with its run of Chinese."""
    cut = chinese.cut([slot for slot in slots if slot[0] != _TERM], dictionary)
    waiting = iter(slots)
    filled: list[str] = []
    for segment in segments:
        if segment[0] == _SLOT:
            filled += [slot] if (slot := next(waiting))[0] == _TERM else next(cut)
        elif segment != " ":
            filled.append(segment)
    return filled


def segments_as_spelled(text: str, rules: Rules) -> tuple[list[str], dict[str, str | None]]:
    """Cut a text as it stands into words, marks and spaces, which together give the text again.

    Also return the word of each segment that an analyser found, or None if it is only grammar.
    """
    analysers = {code: morphemes.analyser_for(code) for code in rules.analysed}
    patterns = [f"(?P<{code}>{morphemes.RUNS[code].pattern})" for code in analysers]
    segments, words, end = list[str](), dict[str, str | None](), 0
    parts: list[str | list[str]] = []  # a list is cut already
    for run in re.finditer("|".join(patterns), text) if patterns else ():
        if run.lastgroup and _goes_to_analyser(run[0], run.lastgroup, rules):
            found = analysers[run.lastgroup](run[0])
            parts += [text[end : run.start()], [spelling for spelling, _ in found]]
            words.update(found)
            end = run.end()
    parts.append(text[end:])
    cut = {part: _segments(part, rules) for part in parts if isinstance(part, str)}
    for part in parts:
        segments += cut[part] if isinstance(part, str) else part
    words.pop(" ", None)
    return segments, words


def _segments(text: str, rules: Rules) -> list[str]:
    runs = [] if rules.is_japanese else _HAN_RUN.findall(text)
    between = _HAN_RUN.split(text) if runs else [text]
    cut = {part: list(WordBreaker(part, "en")) for part in set(between)}
    segments = list(cut[between[0]])
    for words, part in zip(
        chinese.cut(runs, rules.dictionary) if runs else (), between[1:], strict=True
    ):
        segments += [*words, *cut[part]]
    return segments


def _lengths(documents: Sequence[Sized]) -> NDArray[np.int64]:
    return np.fromiter(map(len, documents), np.int64, len(documents))


def _without_links(text: str) -> str:
    return _ADDRESS.sub("/", _LINK.sub("/", text))


def _any_of(terms: Iterable[str], rules: Rules) -> str:
    def edge(inside: str) -> str:
        return rf"(?:(?<!{inside})|(?!{inside}))"

    particles = HANGUL if "ko" in rules.analysed else ""  # they follow a term with no space
    return edge(rf"[^\W{UNSPACED}]") + longest_of(terms) + edge(rf"[^\W{UNSPACED}{particles}]")


def longest_of(terms: Iterable[str]) -> str:
    """A pattern for the longest of the terms, shaped as a tree so that long lists match quickly."""
    tails = list(terms)
    by_first: dict[str, list[str]] = {}
    for tail in filter(None, tails):
        by_first.setdefault(tail[0], []).append(tail[1:])
    options = [
        (r"\s+" if first == " " else re.escape(first)) + longest_of(rest)
        for first, rest in by_first.items()
    ]
    if "" in tails:
        options.append("")
    return options[0] if len(options) == 1 else f"(?:{'|'.join(options)})"
