"""Tells an answer from what a platform, a program or a person writes in place of one.

"Nothing" and "don't know" are answers: they say what someone thinks.
"""

import re
import unicodedata
from collections.abc import Iterable

from ladle.text import chinese

OFF = "none"  # among the user's own texts, it turns the built-in ones off
LONGEST = 200  # characters of a text that can be no answer
_MOST_LINES = 20  # of a text whose lines may be the answers to several questions
# Where people answer with one of these alone, it is no stop word.
NOTHING = frozenset(
    "nothing none nichts rien nada niente nulla niets niks ничего nic 没有 沒有 没什么 沒什麼 "
    "なし ない 없다".split()
)

_WORD = re.compile(r"[^\W_]+")
_MARKS = frozenset(
    "n a|na|nan|null|undefined|n d|k a|ns nc|not applicable|not available|blank|empty|missing"
    "|skip|skipped|refused|declined|deleted|removed|redacted|unanswered|no positive|no negative"
    "|prefer not to say|keine angabe|kein kommentar|sans réponse|pas de réponse|sans objet"
    "|no aplica|no contesta|sin respuesta|sin comentarios|sem resposta|não se aplica"
    "|nessuna risposta|n v t|nvt|geen antwoord|нет ответа|无|無|暂无|暫無|空|略|跳过|跳過"
    "|不适用|不適用|该当なし|該当なし|無回答|未回答|未記入|없음|무응답|해당 없음|해당없음".split(
        "|"
    )
)
# A sentence says that a text is absent if it has one word from each of these, and only the third.
_ABSENT = frozenset(
    "no not didn without deleted removed unavailable withheld declined refused skipped".split()
)
_TEXT = frozenset(
    "answer answered answers respond responded response comment comments review text content "
    "message post tweet question".split()
)
_AROUND = frozenset(
    "a the this that there for to by of and t did has have been was is are user guest customer "
    "respondent reviewer author moderator admin leave left write written given provided entered "
    "available longer just rating prefer".split()
)
_CHINESE_ABSENCE = re.compile(
    "(?:抱歉 )?[该該此这這]?[条條]?(?:用[户戶]|[买買]家|作者)?"
    "(?:(?:未|没有|沒有|暂无|暫無|无|無)(?:填[写寫答]?|[回作]答|[评評][价價论論语語]|内容|內容)+"
    "|(?:[评評][论論]|内容|內容|微博|帖子|消息)已?[经經]?(?:被.{0,4})?"
    "(?:[删刪]除|撤回)(?: 查看帮助.*)?)"
)
# A platform's note, as [ Removed by Reddit ] or <Media omitted>.
_TAG = re.compile(r"\s*(?:\[[^][,'\"]{1,60}\]|<[^<>=/!]{1,30} [^<>=/]{1,30}>)\s*")
_CODE = re.compile(r"-\d{1,3}|9{2,4}|[-–—_.,;:/\\?*#~=+'\"()\s。、]+")  # as -99 and ...


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().strip()


def key_of(text: str) -> str:
    """Spell a text so that its case, spaces and punctuation make no difference."""
    folded = _folded(text)
    return " ".join(_WORD.findall(folded)) or folded


def _is_built_in(text: str, key: str) -> bool:
    words = key.split()
    if key in _MARKS or _CODE.fullmatch(_folded(text)):
        return True
    if key.isascii():
        said = set(words) - _AROUND
        return bool(said & _ABSENT and said & _TEXT) and said <= _ABSENT | _TEXT
    return bool(_CHINESE_ABSENCE.fullmatch(key)) or chinese.is_stock_text(text)


class NoAnswers:
    """The built-in texts that are no answer, with the user's own."""

    def __init__(self, given: Iterable[str]) -> None:
        own = set(given)
        self._has_built_in, self._keys = OFF not in own, set(map(key_of, own - {OFF}))

    def _has(self, text: str) -> bool:
        if len(text) > LONGEST or not text.strip():
            return False
        key = key_of(text)
        return key in self._keys or (self._has_built_in and _is_built_in(text, key))

    def answer_in(self, text: str) -> str:
        """Return the text without the lines that are no answer. Joined columns are lines."""
        if self._has(text) or (self._has_built_in and _TAG.fullmatch(text)):
            return ""
        if 0 < text.count("\n") < _MOST_LINES:
            return "\n".join(line for line in text.split("\n") if not self._has(line))
        return text


def nothing_words(texts: Iterable[str]) -> frozenset[str]:
    """Find which of the words for "nothing" are someone's whole answer."""
    keys = {key_of(text) for text in texts if 0 < len(text) <= 20}
    keys |= {key.removeprefix("特に") for key in keys} | {"없다" for key in keys if key[0] == "없"}
    return NOTHING & keys
