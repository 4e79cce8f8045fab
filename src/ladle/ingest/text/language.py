"""Function words, and finding a corpus's languages from them."""

import heapq
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from ladle.errors import LadleError
from ladle.ingest.scripts import HAN, KANA
from ladle.ingest.text.cutting import normalise

NAMES = {
    "en": "English",
    "zh": "Chinese",
    "ja": "Japanese",
    "de": "German",
    "fr": "French",
    "es": "Spanish",
    "pt": "Portuguese",
    "nl": "Dutch",
    "it": "Italian",
    "ru": "Russian",
}
UNKNOWN = "und"
_SCRIPTS = {"ja": f"[{KANA}]", "zh": f"[{HAN}]", "ru": "[\u0430-\u044f]", "latin": "[a-z]"}
_LATIN = ("en", "de", "fr", "es", "pt", "nl", "it")


@cache
def _own_list(code: str) -> frozenset[str]:
    listing = files("ladle.ingest.text").joinpath("function_words", f"{code}.txt")
    return frozenset(normalise(listing.read_text("utf-8")).split())


@cache
def function_words(code: str) -> frozenset[str]:
    if code == "zh":
        import opencc

        simplified = " ".join(_own_list(code))
        scripts = [opencc.OpenCC(to).convert(simplified) for to in ("s2t", "s2tw", "s2hk")]
        return frozenset(" ".join([simplified, *scripts]).split())
    if code in NAMES:
        return _own_list(code)
    import stopwordsiso

    return frozenset(map(normalise, stopwordsiso.stopwords(code)))


def language_code(given: str) -> str:
    """The two-letter code of "de", "German" or "zh-TW"."""
    by_name = {name.lower(): code for code, name in NAMES.items()}
    spelled = str(given).strip().lower()
    code = by_name.get(spelled) or re.split("[-_]", spelled)[0]
    if not function_words(code):
        raise LadleError(
            f"Ladle has no function words for the language {given!r}. Give a two-letter code, "
            f"such as {', '.join(NAMES)}; or leave it out and give your own stop words."
        )
    return code


def find_languages(counts: Mapping[str, int]) -> list[str]:
    """The languages with a real share of these words, the main one first."""
    commonest = heapq.nlargest(5000, counts, key=counts.__getitem__)
    n_tokens = sum(counts[word] for word in commonest)
    mass = {
        script: sum(counts[word] for word in filter(re.compile(pattern).search, commonest))
        for script, pattern in _SCRIPTS.items()
    }
    found: dict[str, float] = {"ru": mass["ru"]}
    # Japanese is written with Chinese characters too, but never without kana for long.
    if 4 * mass["ja"] > mass["zh"]:
        found["ja"] = mass["ja"] + mass["zh"]
    if mass["ja"] < mass["zh"] / 2:
        found["zh"] = mass["zh"]
    found |= _latin_languages(counts, mass["latin"])
    ranked = sorted(filter(found.__getitem__, found), key=lambda code: -found[code])
    if not ranked or found[ranked[0]] < n_tokens / 4:
        ranked.insert(0, UNKNOWN)
    return [code for code in ranked if code == UNKNOWN or found[code] >= n_tokens / 100]


def _latin_languages(counts: Mapping[str, int], n_tokens: int) -> dict[str, float]:
    """Each language's part of the tokens, judged by function words that no earlier one explains."""
    left = {code: {word for word in _own_list(code) if word in counts} for code in _LATIN}
    found: dict[str, float] = {}
    while left:
        code = max(left, key=lambda code: sum(counts[word] for word in left[code]))
        words = left.pop(code)
        mass = sum(counts[word] for word in words)
        # "War", "die" and "man" alone don't make a text German.
        least_words, least_share = (12, 0.02) if found else (1, 0) if code == "en" else (4, 0.08)
        if len(words) >= least_words and mass >= least_share * n_tokens:
            found[code] = mass
            left = {other: theirs - words for other, theirs in left.items()}
    explained = sum(found.values())
    return {code: n_tokens * mass / explained for code, mass in found.items()} or {"en": n_tokens}
