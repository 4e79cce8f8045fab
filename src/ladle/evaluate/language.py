"""The language that a model's readers get first."""

import re
from typing import Any

import numpy as np

from ladle.corpus import Corpus
from ladle.errors import LadleError
from ladle.locales import Language
from ladle.model import Model
from ladle.text.cells import well_formed
from ladle.text.characters import HAN, KANA
from ladle.text.chinese import converter

_SPELLINGS: dict[str, Language] = {
    "en": "en",
    "zh": "zh",
    "zh-hans": "zh",
    "zh-cn": "zh",
    "zh-hant": "zh-Hant",
    "zh-tw": "zh-Hant",
    "zh-hk": "zh-Hant",
}


def checked_language(asked: Any) -> Language:
    if (language := _SPELLINGS.get(str(asked).strip().lower().replace("_", "-"))) is None:
        raise LadleError("Ladle writes in en, zh or zh-Hant, not {asked!r}.", asked=asked)
    return language


def language_of(source: Model | Corpus, asked: Any = None) -> Language:
    """Return the language that is asked for, or else the corpus's, by its commonest words."""
    if asked is not None:
        return checked_language(asked)
    words = source.vocabulary[np.argsort(-source.frequencies(), kind="stable")[:200]]
    if source.steps is not None:
        is_chinese = source.steps.language == "zh"
    else:
        n_han, n_kana = (
            sum(bool(re.search(f"[{script}]", word)) for word in words) for script in (HAN, KANA)
        )
        is_chinese = 2 * n_han > len(words) > 20 * n_kana
    if not is_chinese:
        return "en"
    n_traditional, n_simplified = (
        sum(convert(word) != word for word in map(well_formed, words))
        for convert in (converter("t2s"), converter("s2t"))
    )
    return "zh-Hant" if n_traditional > n_simplified else "zh"
