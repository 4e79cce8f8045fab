"""Lines and sentences that many documents have word for word, such as a publisher's footer."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from typing import NamedTuple

from ladle.text.characters import UNSPACED

_BETWEEN = re.compile(r"((?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])|[\n|])")
_WORD = re.compile(rf"[{UNSPACED}]|(?:(?![{UNSPACED}])[^\W\d_])+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_LEAST_DOCUMENTS = 5  # that repeat a line, for it not to be chance
_LEAST_SHARE = 0.03  # of the documents; a rarer line can't make a topic
_MOST_FOUND = 200  # lines, since a model stores them
_LEAST_WORDS = 3  # of a line; two unspaced characters count as a word
_LONGEST = 1000  # characters; a longer passage is a copy, and no footer


class Repeat(NamedTuple):
    key: str
    text: str  # as one document has it
    share: float  # of the documents


def _key(sentence: str) -> str:
    """Keep a line's words alone, so that another year or page number makes no difference."""
    return " ".join(_WORD.findall(sentence.lower())) if len(sentence) <= _LONGEST else ""


def find_repeats(texts: Iterable[str]) -> list[Repeat]:
    """Find repeated lines, commonest first. A text that is repeated whole counts once."""
    distinct, counts, examples = dict.fromkeys(texts), Counter[str](), dict[str, str]()
    for text in distinct:
        sentences = {_key(sentence): sentence for sentence in _BETWEEN.split(text)[::2]}
        sentences.pop("", None)
        if len(sentences) > 1:
            counts.update(sentences.keys())
            examples.update(sentences)
    least = max(_LEAST_DOCUMENTS, _LEAST_SHARE * len(distinct))
    found = [
        Repeat(key, " ".join(examples[key].split()), n / len(distinct))
        for key, n in counts.items()
        if n >= least and len(key.split()) - len(_UNSPACED.findall(key)) / 2 >= _LEAST_WORDS
    ]
    return sorted(found, key=lambda repeat: -repeat.share)[:_MOST_FOUND]


def without_repeats(text: str, keys: Container[str], gap: str = "/") -> str:
    """Put `gap` in place of each repeat. The default keeps a phrase from forming across it."""
    parts = _BETWEEN.split(text)
    parts[::2] = [gap if _key(sentence) in keys else sentence for sentence in parts[::2]]
    return "".join(parts)
