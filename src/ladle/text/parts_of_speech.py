"""Chinese words' parts of speech.

jieba's dictionary has one tag for each word, and many of those don't hold in a review: there 包装
is no verb. So a word also has the parts of speech that its form shows, or its use in the corpus.
"""

import re
from collections.abc import Iterable, Sequence, Set
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ladle.core.tokens import Batch
from ladle.errors import LadleError
from ladle.locales import listed
from ladle.text import chinese

_NAMES = ("nr", "nrfg", "nrt", "ns", "nt", "nz")
# Words in Latin letters, such as iPhone, are tagged eng, and are nearly always nouns.
_GROUPS = {
    "noun": ("n", "ng", "vn", "an", "j", "eng", *_NAMES),
    "verb": ("v", "vd", "vg", "vi", "vn", "vq"),
    "adjective": ("a", "ad", "ag", "an"),
    "name": _NAMES,
}
_OTHER_TAGS = (
    "b c d df dg e f g h i k l m mg mq o p q r rg rr rz s t tg u ud ug uj ul uv uz x y z zg"
)
_FIXED_EXPRESSIONS = ("l", "j")
_DESCRIPTIVE = ("i", "z")  # idioms such as 一尘不染, and such words as 干干净净
_GRADED = re.compile("[好难][吃喝看听闻用玩受找懂走做]|(?:很|太|挺|最|更|极|非常).{1,2}了?|.极了")
# Everyday words of reviews that the dictionary has as something else, for a corpus that is too
# small to show their use.
_NOUNS = frozenset(
    "相机 快递 包装 包裹 外卖 做工 配送 送货 发货 "
    "售后 保修 退款 退货 装修 住宿 充电 续航 收费 导航".split()
)
_ADJECTIVES = frozenset(
    "满意 失望 开心 高兴 可爱 出色 美味 美丽 新鲜 "
    "安静 实惠 划算 热情 及时 快速 省心 耐用 好用".split()
)
_DEGREES = ("很", "太", "挺", "蛮", "非常", "特别", "比较", "十分", "相当", "有点", "不太", "超级")
_COMMENTS = (*_DEGREES, "不错", "一般", "真心", "还行")
_DETERMINERS = ("这个", "那个", "这款", "这种", "这家", "一个", "一款")
_LEAST_USE = 0.1  # of a word's tokens
TAGS = frozenset(_OTHER_TAGS.split()).union(*_GROUPS.values())


def checked_parts(given: object) -> tuple[str, ...]:
    typed = given.replace("\uff0c", ",").split(",") if isinstance(given, str) else given
    names = list(typed) if isinstance(typed, Iterable) else [typed]
    parts = tuple(filter(None, (str(name).strip().lower() for name in names)))
    if unknown := [part for part in parts if part not in _GROUPS and part not in TAGS]:
        raise LadleError(
            "{option[pos]} takes {groups}, or jieba's tags such as vn; not {unknown!r}.",
            groups=listed(_GROUPS),
            unknown=unknown[0],
        )
    return parts


def tags_of(parts: Iterable[str]) -> frozenset[str]:
    return frozenset(tag for part in parts for tag in _GROUPS.get(part, [part]))


def tags_of_word(word: str) -> set[str]:
    word = chinese.simplified(word)
    tags = {tag := chinese.tag_of(word)}
    if tag in _FIXED_EXPRESSIONS and len(word) > 3:  # 售后服务 is a kind of 服务
        tags.add(chinese.tag_of(word[-2:]))
    if word in _NOUNS:
        tags.add("n")
    is_graded = _GRADED.fullmatch(word) and tag not in ("ns", "nt")
    if is_graded or word in _ADJECTIVES or word in chinese.QUALITIES or tag in _DESCRIPTIVE:
        tags.add("a")
    return tags


def without_negation(word: str) -> str:
    return word[1:] if len(word) > 1 and word[0] in "不没沒" else word


def tagged_by_use(
    words: Sequence[str | None], batches: Iterable[Batch], tags: Set[str]
) -> set[str]:
    """Find the words that are used as nouns or adjectives, if `tags` has those.

    An adjective follows a word of degree, as in 很满意. A noun is what that is said of, as in
    包装很好, or it follows a word such as 这个.
    """
    spellings = chinese.simplified("\n".join(word or "" for word in words)).split("\n")

    def among(listed: Iterable[str]) -> NDArray[np.bool_]:
        wanted = set(listed)
        return np.array([word in wanted for word in spellings])

    is_degree, is_determiner = among(_DEGREES), among(_DETERMINERS)
    begins_comment = np.array([word.startswith(_COMMENTS) for word in spellings])
    uses, as_noun, as_adjective = np.zeros((3, len(words)))
    for batch in batches:
        is_pair = np.diff(batch.documents()) == 0
        before, after = batch.ids[:-1][is_pair], batch.ids[1:][is_pair]
        np.add.at(uses, batch.ids, 1)
        np.add.at(as_adjective, after[is_degree[before]], 1)
        np.add.at(as_noun, before[begins_comment[after]], 1)
        np.add.at(as_noun, after[is_determiner[before]], 1)
    is_adjective = as_adjective > _LEAST_USE * uses
    is_noun = (as_noun > _LEAST_USE * uses) & ~is_adjective
    is_wanted = (is_noun & ("n" in tags)) | (is_adjective & ("a" in tags))
    return {word for word in compress(words, is_wanted) if word}
