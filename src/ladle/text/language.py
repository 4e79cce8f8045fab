"""Function words, and finding a corpus's languages from them."""

import heapq
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

from ladle.errors import LadleError
from ladle.locales import listed
from ladle.text.characters import HAN, HANGUL, KANA
from ladle.text.chinese import in_both_scripts, is_japanese
from ladle.text.cutting import normalise

NAMES = {
    "en": "English",
    "zh": "Chinese",
    "ja": "Japanese",
    "ko": "Korean",
    "de": "German",
    "fr": "French",
    "es": "Spanish",
    "pt": "Portuguese",
    "nl": "Dutch",
    "it": "Italian",
    "ru": "Russian",
    "id": "Indonesian",
    "pl": "Polish",
    "tr": "Turkish",
    "vi": "Vietnamese",
}
UNKNOWN = "und"
_SCRIPTS = {
    "ja": f"[{KANA}]",
    "zh": f"[{HAN}]",
    "ko": f"[{HANGUL}]",
    "ru": "[\u0430-\u044f]",
    "latin": "[a-z]",
}
KNOWN_BY_SCRIPT = ("zh", "ja", "ko")
_WELL_EXPLAINED = 0.27  # of the tokens, by function words; prose has 0.3 to 0.5
_LATIN = ("en", "de", "fr", "es", "pt", "nl", "it", "id", "pl", "tr", "vi")


@cache
def _own_list(code: str) -> frozenset[str]:
    listing = files("ladle.text").joinpath("function_words", f"{code}.txt")
    return frozenset(normalise(listing.read_text("utf-8")).split())


@cache
def function_words(code: str) -> frozenset[str]:
    if code == "zh":
        return in_both_scripts(_own_list(code))
    if code in NAMES:
        return _own_list(code)
    import stopwordsiso

    return frozenset(map(normalise, stopwordsiso.stopwords("no" if code in ("nb", "nn") else code)))


def language_code(given: str) -> str:
    """Return the two-letter code of "de", "German" or "zh-TW"."""
    by_name = {name.lower(): code for code, name in NAMES.items()}
    spelled = str(given).strip().lower()
    code = by_name.get(spelled) or re.split("[-_]", spelled)[0]
    if not function_words(code) and code not in _identifiable():
        raise LadleError(
            "Ladle has no function words for the language {given!r}. Give a two-letter code, such "
            "as {names}; or leave it out and give your own stop words.",
            given=given,
            names=listed(NAMES),
        )
    return code


def _identifiable() -> set[str]:
    import py3langid

    return {code for code, _ in py3langid.rank("a")}


def find_languages(counts: Mapping[str, int], sample: Sequence[str]) -> list[str]:
    """Return the languages with a real share of these words, the main one first.

    Scripts and function words tell the commonest languages, in any mix. Where they explain too
    little, a library that takes a second to load identifies some of the texts.
    """
    known, n_tokens = (
        _by_function_words(counts, is_japanese(sample[:: len(sample) // 300 + 1])),
        sum(counts.values()),
    )

    def mass(words: frozenset[str]) -> float:
        return sum(counts.get(word, 0) for word in words) / n_tokens

    listed = frozenset().union(*(_own_list(code) for code in known if code != UNKNOWN))
    if known[0] in KNOWN_BY_SCRIPT or mass(listed) >= _WELL_EXPLAINED:
        return known
    import py3langid

    texts = [text for text in sample[:: len(sample) // 300 + 1] if len(text) >= 10]
    votes = Counter(str(py3langid.classify(text)[0]) for text in texts)
    if votes["ms"] and mass(function_words("id")) >= mass(function_words("ms")):
        votes["id"] += votes.pop("ms")  # short texts in the two are much alike
    found: list[str] = []
    for code, n_votes in votes.most_common():
        if code in known or 10 * n_votes < len(texts) or len(code) > 2:
            continue
        own = function_words(code) - listed.union(*map(function_words, found))
        is_borne_out = mass(own) >= 0.05 and len(own & counts.keys()) >= 3 and n_votes > 1
        is_plausible = not function_words(code) or len(own & counts.keys()) >= 2
        is_unopposed = known[0] == UNKNOWN or (
            is_plausible and n_votes >= max(4, 10 * votes[known[0]])
        )
        if is_borne_out or (is_unopposed and 3 * n_votes >= 2 * len(texts)):
            found.append(code)
    if not found:
        return known
    # Some short words are function words in two languages, and made the other seem present.
    theirs = frozenset().union(*map(function_words, found))
    still = [
        code
        for code in known
        if code in KNOWN_BY_SCRIPT
        or (code != UNKNOWN and votes[code] and mass(_own_list(code) - theirs) >= 0.01)
    ]
    return sorted(found + still, key=lambda code: -votes[code])


def _by_function_words(counts: Mapping[str, int], has_kana: bool) -> list[str]:
    commonest = heapq.nlargest(5000, counts, key=counts.__getitem__)
    n_tokens = sum(counts[word] for word in commonest)
    mass = {
        script: sum(counts[word] for word in filter(re.compile(pattern).search, commonest))
        for script, pattern in _SCRIPTS.items()
    }
    found: dict[str, float] = {"ru": mass["ru"], "ko": mass["ko"]}
    # Japanese is written with Chinese characters too, but never without kana for long.
    # The texts have more of them than the words do, which have lost their endings.
    if has_kana or 4 * mass["ja"] > mass["zh"]:
        found["ja"] = mass["ja"] + mass["zh"]
    if not has_kana and mass["ja"] < mass["zh"] / 2:
        found["zh"] = mass["zh"]
    found |= _latin_languages(counts, mass["latin"])
    ranked = sorted(filter(found.__getitem__, found), key=lambda code: -found[code])
    in_other_scripts = n_tokens - sum(mass.values())
    if not ranked or found[ranked[0]] < max(n_tokens / 4, in_other_scripts):
        ranked.insert(0, UNKNOWN)
    return [code for code in ranked if code == UNKNOWN or found[code] >= n_tokens / 100]


def _latin_languages(counts: Mapping[str, int], n_tokens: int) -> dict[str, float]:
    """Return each language's share of the tokens. A function word counts for one language only."""
    left = {code: {word for word in _own_list(code) if word in counts} for code in _LATIN}
    found: dict[str, float] = {}
    while left:
        code = max(left, key=lambda code: sum(counts[word] for word in left[code]))
        words = left.pop(code)
        mass = sum(counts[word] for word in words)
        # "War", "die" and "man" alone don't make a text German.
        if found:
            least_words, least_share = 12, 0.02
        else:
            least_words, least_share = (1, 0) if code == "en" else (4, 0.08)
        if len(words) >= least_words and mass >= least_share * n_tokens:
            found[code] = mass
            left = {other: theirs - words for other, theirs in left.items()}
    explained = sum(found.values())
    return {code: n_tokens * mass / explained for code, mass in found.items()} or {"en": n_tokens}
