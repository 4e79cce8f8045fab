"""From what was typed to what the library takes."""

import os
import re
from collections.abc import Sequence
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

from ladle.cli.options import Edits, Fitting, Reading, Steering, Words
from ladle.core.options import OPTIONS, FitOptions, Option
from ladle.corpus.variables import find_columns
from ladle.errors import LadleError
from ladle.model import Model
from ladle.readers import building
from ladle.readers.common import ReadOptions
from ladle.readers.decoding import read_lines
from ladle.text.synonyms import resolved

_RANGE = re.compile("([0-9]{1,9})[-\u2013]([0-9]{1,9})(?:[:\uff1a]([0-9]{1,9}))?")
_LONGEST_RANGE = 200


def number(text: str, flag: str) -> int | float:
    try:
        return int(text) if text.strip().lstrip("-").isdigit() else float(text)
    except ValueError:
        raise LadleError(f"{flag} takes numbers, not {text!r}.") from None


def numbers(text: str, flag: str) -> list[Any]:
    return [number(part, flag) for part in text.replace(",", " ").replace("\uff0c", " ").split()]


def topic_counts(text: str) -> list[Any]:
    """From a list whose entries are numbers, or ranges such as 2-15 and 5-50:5."""
    counts: list[Any] = []
    for entry in re.split("[,\uff0c\\s]+", re.sub(r"\s*([-:])\s*", r"\1", text.strip())):
        if not (found := _RANGE.fullmatch(entry)):
            counts += numbers(entry, "-k")
            continue
        first, last, step = int(found[1]), int(found[2]), int(found[3] or 1)
        if not (step and 0 < len(range(first, last + 1, step)) <= _LONGEST_RANGE):
            raise LadleError(
                f"-k can't take {entry}. A range runs upward, as 2-15 or 5-50:5, "
                f"through at most {_LONGEST_RANGE} numbers."
            )
        counts += range(first, last + 1, step)
    return counts


def _listed(given: str) -> list[str]:
    if os.path.isfile(given):
        return [line for line in read_lines(Path(given)) if not line.startswith("#")]
    if re.search(r"[/\\]|\.(txt|csv|lst|list)$", given, re.IGNORECASE) and "," not in given:
        raise LadleError(f"There is no file {given}.")
    return re.split("[,\uff0c]", given)


def _synonyms(given: str) -> Path | dict[str, str]:
    pairs = [entry.split("=") for entry in re.split("[,\uff0c]", given) if entry.strip()]
    is_list = not os.path.exists(given) and all(len(pair) == 2 for pair in pairs)
    return resolved((word.strip(), to.strip()) for word, to in pairs) if is_list else Path(given)


def edit_options(edits: Edits) -> dict[str, Any]:
    """Under the names that `refine` uses."""
    return {
        "merge": [numbers(group, "--merge") for group in edits.merge or ()],
        "split": numbers(" ".join(edits.split or ()), "--split"),
        "drop_words": [word for given in edits.drop_words or () for word in _listed(given)],
        "synonyms": None if edits.synonyms is None else _synonyms(edits.synonyms),
    }


def text_options(words: Words) -> dict[str, Any]:
    options = {name: value for name, value in asdict(words).items() if value is not None}
    for name in options.keys() & {"min_df", "max_df"}:
        options[name] = number(options[name], f"--{name.replace('_', '-')}")
    if words.stop_words is not None:
        special = {"none": None, "off": None, "auto": "auto"}
        keyword = words.stop_words.lower()
        options["stop_words"] = (
            special[keyword] if keyword in special else _listed(words.stop_words)
        )
    if words.extra_stop_words:
        options["extra_stop_words"] = [
            word for given in words.extra_stop_words for word in _listed(given)
        ]
    if words.synonyms is not None:
        options["synonyms"] = _synonyms(words.synonyms)
    if words.terms is not None:
        if words.phrases:
            raise LadleError("Give --phrases to learn phrases, or --terms for your own; not both.")
        options["phrases"] = _listed(options.pop("terms"))
    return options


def read_options(reading: Reading) -> ReadOptions:
    return building.read_options(
        reading.text,
        reading.id,
        reading.sheet,
        reading.format,
        reading.encoding,
        reading.vocabulary,
    )


def fit_options(fitting: Fitting, steering: Steering | None = None) -> FitOptions:
    typed = vars(fitting) | (vars(steering) if steering else {})
    given = {
        name: _value(typed[name], OPTIONS[name]) for name in OPTIONS if typed.get(name) is not None
    }
    if fitting.sweeps is None:
        return FitOptions(**given)
    if given.keys() & {"max_iter", "tol"}:
        raise LadleError("--sweeps runs exactly that many, so it takes no --max-sweeps or --tol.")
    return FitOptions(**given, max_iter=fitting.sweeps, tol=0)


def _value(text: str, option: Option) -> Any:
    """One of the option's words, a number, or a list of numbers."""
    if (word := text.strip().lower().replace("_", "-")) in option.words:
        return word
    try:
        found = numbers(text, option.flag)
    except LadleError:
        if not option.words:
            raise
        return word  # the option's own check says what it takes
    return found[0] if len(found) == 1 else found


def renamings(given: Sequence[str]) -> dict[int, str]:
    matches = [re.fullmatch(r"\s*([0-9]{1,9})\s*=(.*)", text, re.DOTALL) for text in given]
    if not all(matches):
        raise LadleError("--rename takes a topic's number and its name, such as 3=Batteries.")
    return {int(match[1]): match[2] for match in matches if match}


def paths_in(*given: Any) -> list[Path]:
    """The files and folders that these arguments, or groups of them, name."""
    found = []
    for value in given:
        if is_dataclass(value) or isinstance(value, list | tuple):
            found += paths_in(*(vars(value).values() if is_dataclass(value) else value))
        elif isinstance(value, str | Path) and os.path.exists(os.path.expanduser(value)):
            found.append(Path(value).expanduser())
    return found


def columns(given: Sequence[str] | None, model: Model) -> list[str] | None:
    return (
        find_columns(given, model.require_documents("naming its columns").corpus) if given else None
    )
