"""Cuts long texts into passages."""

import re
from array import array

from ladle.text.characters import UNSPACED

# Two characters stand for a word in scripts without spaces.
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}[^\s\w]*|[^\s{UNSPACED}]+")
_ENDS = ".!?\u3002\uff01\uff1f\u0964"
_PAUSES = ",;:\uff0c\uff1b\u3001"


def passages(text: str, n_words: int) -> list[str]:
    """Cut into passages of about `n_words` words, ending with a sentence where one is near."""
    ends = array("q", (word.end() for word in _WORD.finditer(text)))
    n_parts = max(1, round(len(ends) / n_words))
    reach = n_words // 4

    def awkwardness(word: int) -> int:
        last = (
            text[max(0, ends[word] - 3) : ends[word]].rstrip("\"')\u201d\u2019\u300d")[-1:] or " "
        )
        if last in _ENDS:
            return 0
        return 1 if last in _PAUSES else 2

    cuts = [0]
    for part in range(1, n_parts):
        ideal = part * len(ends) // n_parts - 1
        nearby = sorted(range(ideal - reach, ideal + reach + 1), key=lambda word: abs(word - ideal))
        cuts.append(ends[min(nearby, key=awkwardness)])
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]
