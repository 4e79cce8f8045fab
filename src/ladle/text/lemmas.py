"""A word's dictionary form, by simplemma, with its slips on lower-case text mended."""

import re

from ladle.errors import LadleError
from ladle.text.language import NAMES

_CODES = {
    "no": "nb",
    "hr": "hbs",
    "sr": "hbs",
    "bs": "hbs",
}  # codes that simplemma spells differently
# Its English has old spellings with an e, such as growe and fixe.
_OLD_SPELLING = re.compile(
    r"(\w{2,}(?:[wx]|nk|aim|[aeo]y)|sing|swing|spring|smooth|deposit)e|(\w{2,}fer|travel|model)[rl]"
)


def lemma(word: str, language: str, version: int) -> str:
    import simplemma

    found = simplemma.lemmatize(word, _CODES.get(language, language)).lower()
    if version == 1 or language not in ("en", "de"):
        return found
    if language == "en":
        old = _OLD_SPELLING.fullmatch(found)
        return (old[1] or old[2]) if old and found != word else found
    # German nouns are listed with their capital. A word that can be one is taken for one,
    # unless it is only an adjective with an ending.
    noun = simplemma.lemmatize(word.capitalize(), "de")
    is_noun = noun[0].isupper() and simplemma.is_known(word.capitalize(), "de")
    is_adjective = found != word and word.startswith(found) and len(found) < len(noun)
    return noun.lower() if is_noun and not is_adjective else found


def require_lemmas(language: str) -> None:
    try:
        lemma("word", "en" if language == "zh" else language, 1)
    except ValueError:
        raise LadleError(
            "There are no lemmas for {language}. Leave {option[lemmatize]} off, or give the right "
            "language.",
            language=NAMES.get(language, language),
        ) from None
