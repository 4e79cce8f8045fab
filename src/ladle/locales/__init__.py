"""Sentences that can be shown in English or Chinese. The translations are in `zh.po`.

A test checks that the catalogue has exactly the templates that the source passes to `say`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

Language = Literal["en", "zh", "zh-Hant"]


@cache
def catalogue(language: Language) -> dict[str, str]:
    """From each English template to its translation."""
    if language == "zh-Hant":
        import opencc

        converter = opencc.OpenCC("s2twp")
        return {english: converter.convert(text) for english, text in catalogue("zh").items()}
    from babel.messages.pofile import read_po

    with files(__name__).joinpath(f"{language}.po").open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id}


@dataclass(frozen=True)
class Sentence:
    """Or a part of one, or several. `text` gives it in a language."""

    text: Callable[[Language], str]

    @property
    def en(self) -> str:
        return self.text("en")


def _in_language(value: object, language: Language) -> object:
    return value.text(language) if isinstance(value, Sentence) else value


def say(template: str, /, **values: object) -> Sentence:
    """A value that is a `Sentence` is translated too. Others, such as users' words, never are."""

    def text(language: Language) -> str:
        form = template if language == "en" else catalogue(language)[template]
        return form.format(**{name: _in_language(v, language) for name, v in values.items()})

    return Sentence(text)


def verbatim(text: str) -> Sentence:
    return Sentence(lambda _: text)


NOTHING = verbatim("")


def joined(entries: Iterable[str | Sentence], separator: Sentence) -> Sentence:
    kept = list(entries)

    def text(language: Language) -> str:
        texts = (str(_in_language(entry, language)) for entry in kept)
        return separator.text(language).join(filter(None, texts))

    return Sentence(text)


def together(sentences: Iterable[Sentence]) -> Sentence:
    """Chinese has no space between sentences."""
    return joined(sentences, Sentence(lambda language: " " if language == "en" else ""))


def listed(entries: Sequence[str | Sentence], most: int = 100) -> Sentence:
    some = joined(entries[:most], say(", "))
    if len(entries) <= most:
        return some
    return say("{some}, and {n_more:,} more", some=some, n_more=len(entries) - most)
