"""The options that decide which words a text has. `readers/text_options.py` checks them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from ladle.options import described, options_of

Tokenizer = Callable[[str], Iterable[str]]
Term = tuple[str, int | None, str | None]  # a term, with any frequency and part of speech

_of_text = partial(described, needs_text=True)


@dataclass(frozen=True)
class TextOptions:
    """None leaves the choice to Ladle."""

    language: str | None = _of_text(
        None, "The language, such as en or zh. The default is to detect it."
    )
    stop_words: frozenset[str] | None = described(
        None, "Your own stop words, as a file or a,list; or none."
    )
    extra_stop_words: frozenset[str] = described(
        frozenset(), "More stop words, as a file or a,list.", list[str]
    )
    keep_words: tuple[str, ...] = described(
        (), "Words that no stop list or pruning removes, as a file or a,list.", list[str]
    )
    no_answer: tuple[str, ...] = _of_text(
        (),
        "More whole texts that are no answer, as a file or a,list. none turns the built-in ones "
        "off.",
        list[str],
    )
    min_length: int | None = _of_text(None, "The fewest characters in a word; 2 if left out.", int)
    min_df: float | None = described(
        None, "Keep words in at least this many documents, or this share."
    )
    max_df: float | None = described(
        None, "Keep words in at most this many documents, or this share."
    )
    max_features: int | None = described(None, "Keep only this many of the commonest words.", int)
    phrases: bool | tuple[str, ...] = _of_text(False, "Learn phrases such as new_york.", bool)
    lemmatize: bool = _of_text(False, "Count a word's forms as one.", bool)
    tokenizer: Tokenizer | None = _of_text(None, "A function from a text to its words.", None)
    synonyms: tuple[tuple[str, str], ...] = _of_text(
        (), "A file of 'word -> stand-in' lines, or a list such as tv=television."
    )
    negations: bool | None = _of_text(
        None, "Join a negation to the next word. This is the default for Chinese.", bool
    )
    drop_duplicates: bool = _of_text(False, "Keep only the first copy of a text.", bool)
    drop_repeated: bool = _of_text(
        False, "Leave out lines that many texts repeat, as footers.", bool
    )
    pos: tuple[str, ...] = _of_text((), "For Chinese, the parts of speech to keep, as noun,verb.")
    entries: tuple[Term, ...] = ()  # no option, but `phrases` as it was parsed

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(term for term, _, _ in self.entries)


TEXT_OPTIONS = options_of(TextOptions)
SWITCHES = [
    name for name, kind in TextOptions.__annotations__.items() if kind in (bool, bool | None)
]
