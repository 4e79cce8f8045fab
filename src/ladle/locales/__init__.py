"""Messages: text for a user, as a template and values. The translations are in `zh.po`.

A template names an option as `{option[split]}`, or with a value as `{option[split=200]}`. Each
front end then spells it in its own way: `split=200` in Python, and `--split 200` in a terminal.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple, Self

from ladle.locales.spelling import UNAVAILABLE, Option, Spelling, as_argument, as_flag

Language = Literal["en", "zh", "zh-Hant"]
_CLAUSE_END = re.compile(r"(?<=[.;] )|(?<=[\u3002\uff1b])")


@cache
def catalogue(language: Language) -> dict[str, str]:
    """Map each English template to its translation."""
    if language == "en":
        return {}
    if language == "zh-Hant":
        import opencc

        converter = opencc.OpenCC("s2twp")
        return {english: converter.convert(text) for english, text in catalogue("zh").items()}
    from babel.messages.pofile import read_po

    with files(__name__).joinpath(f"{language}.po").open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id}


class _Joined(NamedTuple):
    entries: tuple[str, ...]
    separator: str | None  # None stands between sentences: a space, but nothing in Chinese


@dataclass(frozen=True)
class _Options:
    """Answers `{option[name=value]}` in a template."""

    spell: Spelling

    def __getitem__(self, written: str) -> str:
        name, _, value = written.partition("=")
        # `ast.literal_eval` would do, but on Python 3.11 it can fail when threads call it at once.
        constants = {"": ..., "True": True, "False": False, "None": None}
        given = int(value) if value.isdigit() else constants.get(value, value.strip("'"))
        return self.spell(Option(name, given))


class Message(str):
    """As a string, it is the English text for a Python user. `text` gives it for any other.

    So it can be raised, compared and stored as any string is. A string that is built from it loses
    the template: pass it to `say` as a value instead.
    """

    template: str
    values: Mapping[str, object]

    def __new__(cls, template: str, values: Mapping[str, object]) -> Self:
        message = super().__new__(cls, _filled(template, values, "en", as_argument))
        message.template, message.values = template, values
        return message

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[object, ...]]:
        return type(self), (self.template, self.values)

    def text(self, language: Language = "en", spell: Spelling = as_flag) -> str:
        return _filled(self.template, self.values, language, spell)

    def replacing(self, old: str, new: "Message") -> "Message":
        """Return it with `new` in place of each value that reads `old`."""
        values = {name: new if str(value) == old else value for name, value in self.values.items()}
        return Message(self.template, values)


def _filled(
    template: str, values: Mapping[str, object], language: Language, spell: Spelling
) -> str:
    def shown(value: object) -> object:
        if isinstance(value, Option):
            return spell(value)
        if isinstance(value, _Joined):
            between = " " if language == "en" else ""
            separator = between if value.separator is None else str(shown(value.separator))
            return separator.join(str(shown(entry)) for entry in value.entries if entry)
        return value.text(language, spell) if isinstance(value, Message) else value

    filled = {name: shown(value) for name, value in values.items()}
    text = catalogue(language).get(template, template).format(option=_Options(spell), **filled)
    if UNAVAILABLE not in text or text == UNAVAILABLE:
        return text
    kept = "".join(clause for clause in _CLAUSE_END.split(text) if UNAVAILABLE not in clause)
    return kept.rstrip(" ;\uff1b")


def say(template: str, /, **values: object) -> Message:
    """Make a message. Values that are messages, or errors with one, are translated with it."""
    if isinstance(template, Message):
        return template
    return Message(template, {name: _plain(value) for name, value in values.items()})


def _plain(value: object) -> object:
    return message_of(value) if isinstance(value, BaseException) else value


def message_of(error: BaseException) -> Message:
    """Return the message of one of Ladle's errors or warnings, or else the error's own text."""
    return verbatim(error.args[0] if len(error.args) == 1 else error)


def verbatim(text: object) -> Message:
    """Wrap text that has no translation, such as a user's own. A message stays as it is."""
    return text if isinstance(text, Message) else Message("{text}", {"text": str(text)})


def option(name: str, value: object = ...) -> Message:
    """Name an option whose name or value is known only when the code runs."""
    return say("{given}", given=Option(name, value))


NOTHING = verbatim("")


def joined(entries: Iterable[object], separator: str | None) -> Message:
    """Join the entries that are not empty."""
    texts = tuple(entry if isinstance(entry, str) else str(entry) for entry in entries)
    return say("{entries}", entries=_Joined(texts, separator))


def together(sentences: Iterable[str]) -> Message:
    """Join sentences into a paragraph."""
    return joined(sentences, None)


def listed(entries: Iterable[object], most: int = 100) -> Message:
    """Join up to `most` entries with commas, and count the rest."""
    whole: Sequence[object] = list(entries)
    some = joined(whole[:most], say(", "))
    if len(whole) <= most:
        return some
    return say("{some}, and {n_more:,} more", some=some, n_more=len(whole) - most)
