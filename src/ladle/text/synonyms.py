"""Follows chains of synonyms to the word that stands for them all."""

from collections.abc import Iterable

from ladle.errors import LadleError

Pairs = tuple[tuple[str, str], ...]  # a word, and the one that stands for it


def resolved(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each word to the end of its chain: if a goes to b and b to c, both go to c."""
    direct: dict[str, str] = {}
    for word, stand_in in pairs:
        if word != stand_in and direct.setdefault(word, stand_in) != stand_in:
            raise LadleError(
                "The synonyms turn {word!r} into both {earlier!r} and {stand_in!r}. Keep one.",
                word=word,
                earlier=direct[word],
                stand_in=stand_in,
            )
    ends: dict[str, str] = {}
    for word in direct:
        path, end = set(), word
        while end in direct and end not in ends:
            if end in path:
                raise LadleError(
                    "The synonyms lead from {end!r} back to it. Let one word stand for the rest.",
                    end=end,
                )
            path.add(end)
            end = direct[end]
        ends |= dict.fromkeys(path, ends.get(end, end))
    return dict(sorted(ends.items()))
