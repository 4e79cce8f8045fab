"""From typed numbers and paths to what the library takes. It imports nothing heavy."""

import os
import re
from collections.abc import Sequence
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

from ladle.errors import LadleError
from ladle.locales import option
from ladle.options.fitting import OPTIONS, FitOptions

Typed = dict[str, Any]  # the flags that were given, by name
_RANGE = re.compile("([0-9]{1,9})[-\u2013]([0-9]{1,9})(?:[:\uff1a]([0-9]{1,9}))?")
_LONGEST_RANGE = 200


def number(text: str, flag: str) -> int | float:
    try:
        return int(text) if text.strip().lstrip("-").isdigit() else float(text)
    except ValueError:
        raise LadleError("{flag} takes numbers, not {text!r}.", flag=flag, text=text) from None


def numbers(text: str, flag: str) -> list[Any]:
    return [number(part, flag) for part in text.replace(",", " ").replace("\uff0c", " ").split()]


def topic_counts(text: str) -> list[Any]:
    """Parse a list of numbers, and of ranges such as 2-15 and 5-50:5."""
    counts: list[Any] = []
    for entry in re.split("[,\uff0c\\s]+", re.sub(r"\s*([-:])\s*", r"\1", text.strip())):
        if not (found := _RANGE.fullmatch(entry)):
            counts += numbers(entry, "-k")
            continue
        first, last, step = int(found[1]), int(found[2]), int(found[3] or 1)
        if not (step and 0 < len(range(first, last + 1, step)) <= _LONGEST_RANGE):
            raise LadleError(
                "-k can't take {entry}. A range runs upward, as 2-15 or 5-50:5, through at most "
                "{longest_range} numbers.",
                entry=entry,
                longest_range=_LONGEST_RANGE,
            )
        counts += range(first, last + 1, step)
    return counts


def fit_options(sweeps: int | None = None, **typed: str) -> FitOptions:
    given = {name: _value(text, name) for name, text in typed.items()}
    if sweeps is None:
        return FitOptions(**given)
    if given.keys() & {"max_iter", "tol"}:
        raise LadleError("--sweeps runs exactly that many, so it takes no --max-sweeps or --tol.")
    return FitOptions(**given, max_iter=sweeps, tol=0)


def _value(text: str, name: str) -> Any:
    """Parse one of the option's words, a number, or a list of numbers."""
    if (word := text.strip().lower().replace("_", "-")) in OPTIONS[name].words:
        return word
    try:
        found = numbers(text, option(name).text())
    except LadleError:
        if not OPTIONS[name].words:
            raise
        return word  # the option's own check says what it takes
    return found[0] if len(found) == 1 else found


def renamings(given: Sequence[str]) -> dict[int, str]:
    matches = [re.fullmatch(r"\s*([0-9]{1,9})\s*=(.*)", text, re.DOTALL) for text in given]
    if not all(matches):
        raise LadleError("--rename takes a number and a name, such as 3=Batteries.")
    return {int(match[1]): match[2] for match in matches if match}


def moves(given: Sequence[str]) -> dict[int, int | None]:
    pattern = r"\s*([0-9]{1,9})\s*=\s*(?:([0-9]{1,9})|new)\s*"
    matches = [re.fullmatch(pattern, text.lower()) for text in given]
    found = {int(match[1]): int(match[2]) if match[2] else None for match in matches if match}
    if len(found) < len(given):
        raise LadleError("--move takes each topic once, with a theme, such as 12=1; or 12=new.")
    return found


def paths_in(*given: Any) -> list[Path]:
    """Return the files and folders that these arguments, or groups of them, name."""
    found = []
    for value in given:
        value = vars(value) if is_dataclass(value) else value
        if isinstance(value, dict | list | tuple):
            found += paths_in(*(value.values() if isinstance(value, dict) else value))
        elif isinstance(value, str | Path) and os.path.exists(os.path.expanduser(value)):
            found.append(Path(value).expanduser())
    return found
