"""How an option is spelled for a user of Python, and for a user of the command line."""

import re
import shlex
import sys
from collections.abc import Callable
from typing import NamedTuple

# Any other flag is the name with hyphens, as --min-df is min_df.
_FLAGS = {
    "cluster": "--cluster-by",
    "dayfirst": "--day-first",
    "doc_topic_prior": "--alpha",
    "max_iter": "--max-sweeps",
    "n_averaged": "--averaged",
    "n_components": "-k",
    "n_iter": "--sweeps",
    "n_jobs": "--jobs",
    "n_seeds": "--seeds",
    "n_starts": "--starts",
    "n_topics": "-k",
    "n_words": "--words",
    "random_state": "--seed",
    "start": "--from",
    "topic_word_prior": "--eta",
    # Methods that a message names, with their commands.
    "add_codes()": "ladle codes",
    "count()": "ladle count",
    "prevalence()": "ladle prevalence",
    "words_by()": "ladle words",
    "resume()": "ladle resume",
    "sample()": "ladle sample",
}
# The flags that stand for an option with one particular value.
_SWITCHES = {
    "dayfirst=False": "--month-first",
    "documents=False": "--no-documents",
    "encoder='auto'": "--encoder",
    "negations=False": "--no-negations",
}


_REPEATED = ("text",)  # a flag for each value, since a heading can hold commas


class Option(NamedTuple):
    """An option under its name in Python, with a value unless that is `...`."""

    name: str
    value: object = ...


Spelling = Callable[[Option], str]
# What a front end spells for an option that it lacks. The sentence that names it is left out.
UNAVAILABLE = "\ufdd0"


def as_argument(option: Option) -> str:
    """Spell an option as in a Python call."""
    return option.name if option.value is ... else f"{option.name}={option.value!r}"


def as_flag(option: Option) -> str:
    """Spell an option as on the command line."""
    flag = _FLAGS.get(option.name, f"--{option.name.replace('_', '-')}")
    if option.value is ... or option.value is True:
        return flag
    if option.name in _REPEATED and isinstance(option.value, list):
        return " ".join(as_flag(Option(option.name, each)) for each in option.value)
    return _SWITCHES.get(as_argument(option), f"{flag} {quoted(_typed(option.value))}")


def _typed(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_typed, value))
    return "none" if value is None else str(value)


def quoted(argument: object) -> str:
    """Quote an argument for this system's shell."""
    text = str(argument)
    if sys.platform != "win32":
        return shlex.quote(text)
    # Double quotes work in cmd and in PowerShell, and no path can hold one.
    return text if re.fullmatch(r"[\w.:\\/-]+", text) else f'"{text}"'
