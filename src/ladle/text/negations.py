"""Joins a negation to the word after it, so that "not tasty" doesn't count as "tasty"."""

from collections.abc import Callable

import numpy as np

from ladle.core.tokens import Batch
from ladle.text import chinese
from ladle.text.cutting import GAP, LONGEST_WORD, Numbering
from ladle.text.sequences import ALL_HAN, phrase_of

_NOT = "不 不太 不是 不够 不夠 不怎么 不怎麼 不大 不很 不算 并不 並不 毫不"
_NOT += " 从不 從不 也不 都不 很不 太不 不能 不会 不會"
# By language, from each negation to the one that stands for it.
NEGATIONS = {
    "zh": dict.fromkeys(_NOT.split(), "不")
    | dict.fromkeys(("没", "没有"), "没")
    | dict.fromkeys(("沒", "沒有"), "沒"),
    **{
        language: dict.fromkeys(words.split(), words.split()[0])
        for language, words in {
            "en": "not no never cannot isn't aren't wasn't weren't "
            "don't doesn't didn't won't can't",
            "de": "nicht kein keine keinen keiner nie",
            "fr": "pas jamais aucun aucune",
            "es": "no nunca",
            "pt": "não nunca",
            "it": "non mai",
            "nl": "niet geen nooit",
            "ru": "не нет",
            "id": "tidak tak bukan",
            "pl": "nie",
            "vi": "không chẳng",
            "ko": "안 못",
        }.items()
    },
}
_BETWEEN = {
    *chinese.DEGREES,
    "那么",
    "那麼",
    "very",
    "so",
    "too",
    "really",
    "sehr",
    "très",
    "muy",
} - {"好"}


class Negator:
    """Takes batches of ids of `words`, and adds the negated words to `words`."""

    def __init__(self, language: str, words: Numbering, form: Callable[[str], str | None]) -> None:
        self._words, self._form, self._spellings = words, form, list(words)
        self._negations, self._needs_han = NEGATIONS[language], language == "zh"
        self._is_negation = np.array([word in self._negations for word in words])
        self._is_between = np.array([word in _BETWEEN for word in words])

    def __call__(self, batch: Batch) -> Batch:
        ids, documents = np.append(batch.ids, [GAP, GAP]), np.append(batch.documents(), [-1, -1])
        firsts = np.flatnonzero(self._is_negation[ids])
        seconds = firsts + 1 + self._is_between[ids[firsts + 1]]
        is_pair = (documents[firsts] == documents[seconds]) & ~self._is_negation[ids[seconds]]
        firsts, seconds = firsts[is_pair], seconds[is_pair]
        pairs, places = np.unique(ids[firsts] << 32 | ids[seconds], return_inverse=True)
        joined = np.array(
            [self._joined(pair >> 32, pair & 0xFFFFFFFF) for pair in pairs.tolist()], np.int64
        )[places]
        is_kept = np.ones(len(batch.ids), bool)
        ids[seconds[joined != GAP]] = joined[joined != GAP]
        is_kept[firsts[joined != GAP]] = is_kept[seconds[joined != GAP] - 1] = False
        return Batch(ids[:-2].astype(np.int32), batch.lengths).kept(is_kept)

    def _joined(self, first: int, second: int) -> int:
        word = self._spellings[second]
        form = word and self._form(word)
        if (
            not form
            or len(form) > LONGEST_WORD - 8
            or (self._needs_han and not ALL_HAN.fullmatch(form))
        ):
            return GAP
        return self._words[phrase_of((self._negations[self._spellings[first]], form))]
