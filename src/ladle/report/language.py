"""The language that a model's readers get first."""

import re

import numpy as np
import opencc

from ladle.locales import Language
from ladle.model import Model
from ladle.text.cells import well_formed
from ladle.text.characters import HAN, KANA


def language_of(model: Model) -> Language:
    """Counts and lists of words have no recorded language, so their commonest words decide."""
    words = model.vocabulary[np.argsort(-model.frequencies(), kind="stable")[:200]]
    if model.steps is not None:
        is_chinese = model.steps.language == "zh"
    else:
        n_han, n_kana = (
            sum(bool(re.search(f"[{script}]", word)) for word in words) for script in (HAN, KANA)
        )
        is_chinese = 2 * n_han > len(words) > 20 * n_kana
    if not is_chinese:
        return "en"
    n_traditional, n_simplified = (
        sum(converter.convert(word) != word for word in map(well_formed, words))
        for converter in (opencc.OpenCC("t2s"), opencc.OpenCC("s2t"))
    )
    return "zh-Hant" if n_traditional > n_simplified else "zh"
