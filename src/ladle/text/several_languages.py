"""Finds whether a corpus's texts are in several languages, and which each one is in."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ladle.locales import Message, listed, say
from ladle.text.characters import KANA
from ladle.text.language import UNKNOWN, find_languages

LANGUAGE = "text_language"  # the column of metadata
Languages = tuple[tuple[str, str], ...]  # each one's code and script, the commonest first

_N_SAMPLED = 1000  # texts
_LEAST_SHARE = 0.03  # of the texts; a rarer language has too few to make a topic of its own
_LEAST_TEXTS = 10
_LEAST_BYTES = 12  # of a text that counts; "ok" and "N/A" are found in any language
_N_READ = 200  # characters of a text
_MOST_KANJI = 10  # characters; Japanese goes no further without kana
_KANA = re.compile(f"[{KANA}]")
_LETTERS = re.compile(r"[^\W\d_]+")
_NOT_PROSE = re.compile(r"https?://[!-~]+|[\w.-]*@[!-~]+|<[^<>]*>", re.ASCII)
_JAPANESE = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK"}


def several_languages(texts: Sequence[str]) -> Languages:
    """Return the languages that a real share of the texts are in, or none if that is only one."""
    sample = [_prose_of(text) for text in _some_of(texts)]
    sample = [text for text in sample if len(text.encode(errors="ignore")) >= _LEAST_BYTES]
    least = max(_LEAST_TEXTS, _LEAST_SHARE * len(sample))
    by_script = defaultdict[str | None, list[str]](list)
    for text in sample:
        by_script[_script_of(text)].append(text)
    possible = tuple(
        (code, script)
        for script, own in by_script.items()
        if script and len(own) >= least
        for code in _languages_in(own, script, least)
    )
    if len(possible) < 2:
        return ()
    counts = Counter(identified(sample, possible))
    found = sorted(
        (each for each in possible if counts[each[0]] >= least), key=lambda each: -counts[each[0]]
    )
    return tuple(found) if len(codes_of(tuple(found))) > 1 else ()


def codes_of(languages: Languages) -> tuple[str, ...]:
    """Return each code once. A language can be written in two scripts."""
    return tuple(dict.fromkeys(code for code, _ in languages))


def split_by_language(languages: Languages) -> Message:
    return say(
        "The texts are in several languages ({codes}). By their words alone, each topic will keep "
        "to one of them. To get the same topics in all, add {option[encoder='auto']}.",
        codes=listed(codes_of(languages)),
    )


def _some_of(texts: Sequence[str]) -> list[str]:
    rows = np.random.default_rng(0).choice(len(texts), min(len(texts), _N_SAMPLED), replace=False)
    return [texts[row] for row in rows.tolist()]


def _languages_in(texts: Sequence[str], script: str, least: float) -> list[str]:
    """Name the languages among texts of one script."""
    if script == "HANGUL":
        return ["ko"]
    if script == "CJK":
        without_kana = [text for text in texts if not _KANA.search(text)]
        if len(texts) - len(without_kana) < least:
            return ["zh"]
        has_chinese = sum(len(text) > _MOST_KANJI for text in without_kana) >= least
        return ["ja", "zh"] if has_chinese else ["ja"]
    whole = " ".join(texts).lower()
    words = _LETTERS.findall(whole if script == "LATIN" else re.sub("[a-z]+", " ", whole))
    return [code for code in find_languages(Counter(words), texts) if code != UNKNOWN] or [UNKNOWN]


def identified(texts: Iterable[str], languages: Languages) -> list[str | None]:
    """Return each text's language among these. None if it has no letters of their scripts."""
    by_script = defaultdict[str | None, tuple[str, ...]](tuple)
    for code, script in languages:
        by_script[script] += (code,)

    def language_of(text: str) -> str | None:
        codes = by_script[_script_of(text)]
        if len(codes) > 1:
            return str(_identifier(codes).classify(text)[0])
        return codes[0] if codes else None

    return [language_of(_prose_of(text)) for text in texts]


def _prose_of(text: str) -> str:
    return _NOT_PROSE.sub(" ", text[:_N_READ])


@lru_cache(4)
def _identifier(codes: tuple[str, ...]) -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(list(codes))
    return identifier


def _script_of(text: str) -> str | None:
    """Name a text's script. Others often hold Latin names, so a fifth of the letters will do."""
    if text.isascii():
        return "LATIN" if _LETTERS.search(text) else None
    scripts = Counter(map(_script_of_letter, filter(str.isalpha, text)))
    n_latin = scripts.pop("LATIN", 0) + scripts.pop("FULLWIDTH", 0)
    if scripts and 4 * scripts.total() >= n_latin:
        return scripts.most_common(1)[0][0]
    return "LATIN" if n_latin else None


@cache
def _script_of_letter(letter: str) -> str:
    script = unicodedata.name(letter, "LATIN").partition(" ")[0]
    return _JAPANESE.get(script, script)
