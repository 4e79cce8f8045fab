"""Sentences in English and Chinese, and which of them a model's readers get first."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ladle.errors import some_of
from ladle.ingest.scripts import HAN, KANA
from ladle.model import Model


class Said(NamedTuple):
    """A pair in JSON too, from which the page picks one."""

    en: str = ""
    zh: str = ""


def together(sentences: Iterable[Said]) -> Said:
    said = list(sentences)
    return Said(" ".join(each.en for each in said if each.en), "".join(each.zh for each in said))


def listed(entries: Sequence[str], most: int = 100) -> Said:
    more = f"等 {len(entries):,} 项" if len(entries) > most else ""
    return Said(some_of(entries, most), "、".join(entries[:most]) + more)


def is_chinese(model: Model) -> bool:
    """Counts and lists of words have no language on record, so their commonest words tell."""
    if model.steps is not None:
        return model.steps.language == "zh"
    words = model.vocabulary[np.argsort(-model.frequencies(), kind="stable")[:200]]
    n_han, n_kana = (
        sum(bool(re.search(f"[{script}]", word)) for word in words) for script in (HAN, KANA)
    )
    return 2 * n_han > len(words) > 20 * n_kana
