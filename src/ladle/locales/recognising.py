"""Translates a message that is already in English, by finding the template that made it.

Errors, warnings and notes are plain strings, since they are stored, pickled and compared.
"""

import re
import string
from functools import cache

from ladle.locales import Language, catalogue

_FEWEST_LETTERS = 18  # of its own, for a template to be recognised among any values
_LONGEST = 5000  # characters of a message


@cache
def _patterns() -> list[tuple[str, list[str], re.Pattern[str]]]:
    """Each template with its fixed parts, those with the most fixed text first."""
    found = []
    for template in catalogue("zh"):
        fixed, pattern, seen = [], "", set[str]()
        for text, name, _, _ in string.Formatter().parse(template):
            fixed.append(text)
            pattern += re.escape(text)
            if name:
                pattern += f"(?P={name})" if name in seen else f"(?P<{name}>.*?)"
                seen.add(name)
        if sum(map(len, fixed)) >= _FEWEST_LETTERS:
            found.append((template, fixed, re.compile(rf"{pattern}\Z", re.DOTALL)))
    return sorted(found, key=lambda entry: -sum(map(len, entry[1])))


def translated(message: str, language: Language) -> str:
    """What stands before the template, such as a file's name, is kept. So is an unknown message."""
    if language == "en" or len(message) > _LONGEST:
        return message
    for template, fixed, pattern in _patterns():
        if all(text in message for text in fixed) and (found := pattern.search(message)):
            parts = string.Formatter().parse(catalogue(language)[template])
            filled = (text + (found[name] if name else "") for text, name, _, _ in parts)
            return message[: found.start()] + "".join(filled)
    return message
