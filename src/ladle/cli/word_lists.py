"""From typed lists of words and columns, or their files, to what the library takes."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ladle.cli.options import Edits
from ladle.cli.values import Typed, number, numbers
from ladle.corpus.variables import find_columns
from ladle.errors import LadleError
from ladle.locales import option
from ladle.model.fitted import Model
from ladle.readers.lists import lines_of
from ladle.text.synonyms import resolved


def _listed(given: str, file_name: str = r"[/\\]|\.(txt|csv|lst|list)$") -> list[str]:
    if os.path.isfile(given):
        return lines_of(Path(given))
    if re.search(file_name, given, re.IGNORECASE) and "," not in given:
        raise LadleError("There is no file {given}.", given=given)
    return re.split("[,\uff0c]", given)


def _synonyms(given: str) -> Path | dict[str, str]:
    pairs = [entry.split("=") for entry in re.split("[,\uff0c]", given) if entry.strip()]
    is_list = not os.path.exists(given) and all(len(pair) == 2 for pair in pairs)
    return resolved((word.strip(), to.strip()) for word, to in pairs) if is_list else Path(given)


def edit_options(edits: Edits) -> dict[str, Any]:
    """Return the typed edits as arguments of `refine`."""
    return {
        "merge": [numbers(group, "--merge") for group in edits.merge or ()],
        "split": numbers(" ".join(edits.split or ()), "--split"),
        "drop_words": [word for given in edits.drop_words or () for word in _listed(given)],
        "synonyms": None if edits.synonyms is None else _synonyms(edits.synonyms),
    }


def text_options(typed: Typed) -> dict[str, Any]:
    options = dict(typed)
    for name in options.keys() & {"min_df", "max_df"}:
        options[name] = number(options[name], option(name).text())
    if "stop_words" in typed:
        special = {"none": None, "off": None, "auto": "auto"}
        keyword = typed["stop_words"].lower()
        options["stop_words"] = (
            special[keyword] if keyword in special else _listed(typed["stop_words"])
        )
    for name in options.keys() & {"extra_stop_words", "keep_words"}:
        options[name] = [word for given in typed[name] for word in _listed(given)]
    if "no_answer" in typed:  # a slash, as in n/a, is no sign of a missing file here
        options["no_answer"] = [
            text for given in typed["no_answer"] for text in _listed(given, r"\.(txt|csv)$")
        ]
    if "synonyms" in typed:
        options["synonyms"] = _synonyms(typed["synonyms"])
    if "terms" in typed:
        if typed.get("phrases"):
            raise LadleError("Give --phrases to learn phrases, or --terms for your own; not both.")
        options["phrases"] = _listed(options.pop("terms"))
    return options


def columns(given: Sequence[str] | None, model: Model) -> list[str] | None:
    return find_columns(given, model.require_documents().corpus) if given else None
