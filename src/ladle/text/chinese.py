"""What is particular to Chinese text: cutting it, its stray spaces, and the markup of its sites."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any

from ladle.options.text import Term
from ladle.text.characters import HAN, KANA

_RUN = re.compile(f"[{HAN}]+")
_KANA = re.compile(f"[{KANA}]")
_GAP = re.compile(f"[{HAN}] +(?=[{HAN}])")
_SINGLES = re.compile(f" [{HAN}] [{HAN}] ")  # starts with a plain character, so is found quickly
_SPACED_OUT = re.compile(f"(?<![{HAN}])(?:[{HAN}] ){{3,}}[{HAN}](?![{HAN}])")
# An indent or an empty line starts a paragraph; any other line end may fall inside a word.
_LINE_END = re.compile(f"\n(?<=[{HAN}]\n)(?=[{HAN}])")
_EMOTICON = re.compile(rf"\[(?:[{HAN}]{{1,4}}|[A-Za-z]{{2,8}})\]")
# Bilibili's longer emoticons, and Weibo's marks of a shortened post and of a community.
_MORE_MARKS = re.compile(
    rf"\[(?:[^\W_]{{1,16}}(?:_[^\W_]{{1,12}}){{1,2}}|[{HAN}]{{1,4}}[A-Za-z]{{1,6}}"
    rf"|[A-Za-z]{{1,6}}[{HAN}]{{1,4}})\]"
    rf"|(?:\.\.\.|\u2026)\s*全文|(?:展开|收起)[cd](?![A-Za-z])|超[话話](?![{HAN}])"
)
_COMMUNITY = re.compile("超[级級]话题|超級話題|超[话話](?![题題费費])")
_NAME = re.compile(r"(?:回复|回覆)?(?<![A-Za-z0-9._])@[\w-]{1,30}")
_STOCK_LINE = re.compile(
    "网页链接|網頁鏈接|展开全文|展開全文|收起全文|转发微博|轉發微博|的微博视频|的秒拍视频|查看图片"
    "|[此该]用户(?:没有|未)(?:及时)?(?:填写|做出|作出)?(?:文字)?(?:评价|评论|点评)(?:内容)?"
    "|(?:评价方|买家|用户|您)(?:没有|未)(?:及时)?(?:填写|做出|作出|主动)(?:评价|评论)?(?:内容)?"
    "|用户未点评|系统默认(?:好评|评价|评论)|默认好评"
)
_STOCK_HINTS = "链接 鏈接 全文 微博 秒拍 查看图片 评价 评论 点评 默认 填写"
_SEGMENTED_LENGTH = 3.5  # characters between spaces; clauses between spaces are longer
_DICTIONARY_ENTRY = re.compile(
    r"(\S.*?)(?:\s+(\d{1,12}))?(?:\s+([a-z]|[nvadruz][a-z]|nrt|nrfg|eng))?"
)

# Words of one character that say something by themselves, above all in reviews.
QUALITIES = "慢快贵吵脏差臭咸辣甜酸苦淡腻冷热凉烫累疼痛痒挤堵卡烂旧"
QUALITIES += "破薄厚硬软香丑亮暗湿闷窄假胖瘦穷饿困坑棒赞脆鲜"
QUALITIES += "貴髒鹹膩熱涼燙癢擠爛舊軟醜濕悶窮餓睏讚鮮"
SINGLE_WORDS = frozenset(QUALITIES + "猫狗鱼肉茶酒汤饭菜药钱车床鞋雨雪癌税貓魚湯飯藥錢車稅")
DEGREES = ("很", "太", "挺", "好", "真", "超", "最", "较", "偏", "略", "巨", "有点", "特别", "非常")


def mended(text: str, is_segmented: bool, version: int) -> str:
    if "[" in text:
        text = _EMOTICON.sub("/", text)
    if version > 2 and any(hint in text for hint in ("[", "全文", "超话", "超話", "展开", "收起")):
        text = _MORE_MARKS.sub("/", text)
    if version > 3 and "超" in text:
        text = _COMMUNITY.sub("/", text)
    if "@" in text:
        text = _NAME.sub("/", text)
    if any(hint in text for hint in _STOCK_HINTS.split()):
        text = _STOCK_LINE.sub("/", text)
    if is_segmented:
        return text
    text = text.replace("\u3000", " ")
    if _SINGLES.search(text):
        text = _SPACED_OUT.sub(lambda run: "".join(run[0].split()), text)
    return _LINE_END.sub("", text.replace("\r\n", "\n").replace(" \n", "\n"))


def is_stock_text(text: str) -> bool:
    """Tell whether a site wrote all of a text, as shops do for a review that was left empty."""
    rest, n_lines = _STOCK_LINE.subn("", text)
    return n_lines > 0 and all(char.isspace() or char in ",.!，。！" for char in rest)


def has_spaces(text: str) -> bool:
    return bool(_GAP.search(text))


def is_segmented(texts: Iterable[str]) -> bool:
    """Whether spaces already separate words, rather than single characters or whole clauses."""
    sample = "\n".join(text[:1000] for text in texts)
    lengths = list(map(len, _RUN.findall(sample)))
    return (
        len(lengths) > max(3, len(_KANA.findall(sample)))
        and 2 * len(_GAP.findall(sample)) >= len(lengths)
        and 1.3 < sum(lengths) / len(lengths) <= _SEGMENTED_LENGTH
    )


def is_japanese(texts: Iterable[str]) -> bool:
    """Tell whether most texts with Chinese characters have kana too."""
    has_kana = [bool(_KANA.search(text)) for text in texts if _RUN.search(text)]
    return 3 * sum(has_kana) >= 2 * len(has_kana) > 0


def dictionary_entries(lines: Sequence[str]) -> list[Term]:
    """Parse terms, with frequencies and tags if the lines are a user dictionary of jieba's."""
    found = [_DICTIONARY_ENTRY.fullmatch(line.strip()[:200]) for line in lines]
    if not any(entry and entry[1] != entry[0] and _RUN.search(entry[1]) for entry in found):
        return [(line, None, None) for line in lines]
    return [(e[1], int(e[2]) if e[2] else None, e[3]) for e in found if e]


def is_chinese_word(word: str) -> bool:
    return bool(_RUN.fullmatch(word))


def in_both_scripts(words: Iterable[str]) -> frozenset[str]:
    given = " ".join(words)
    scripts = [converter(to)(given) for to in ("s2t", "s2tw", "s2hk") if given]
    return frozenset(" ".join([given, *scripts]).split())


def without_degree(word: str) -> str:
    """Remove a word of degree: jieba takes "very slow" for one word, which means "slow"."""
    return word[-1] if word[:-1] in DEGREES and word[-1] in QUALITIES else word


@cache
def converter(scheme: str) -> Callable[[str], str]:
    """Return OpenCC's converter of this name, from one script to another. It is slow to make."""
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC(scheme).convert
    return convert


@lru_cache(2)
def _jieba(dictionary: tuple[Term, ...] = ()) -> Any:
    import rjieba

    if not dictionary:
        return rjieba
    own = rjieba.Jieba()  # so that other users of the library keep their words
    for word, frequency, _ in dictionary:
        own.add_word(simplified(word), frequency, None)
    return own


def cut(runs: Sequence[str], dictionary: tuple[Term, ...]) -> Iterator[list[str]]:
    """Cut a Simplified copy, whose words jieba knows, and apply its cuts to the original."""
    jieba = _jieba(dictionary).cut
    for run, copy in zip(runs, simplified("\n".join(runs)).split("\n"), strict=True):
        if copy == run or len(copy) != len(run):
            yield jieba(run)
        else:
            ends = list(accumulate(map(len, jieba(copy)), initial=0))
            yield [run[start:end] for start, end in pairwise(ends)]


def tag_of(word: str) -> str:
    """Return jieba's part of speech. A compound has that of its last part."""
    tagged = _jieba().tag(simplified(word))
    return str(tagged[-1][1]) if tagged else "x"


def simplified(text: str) -> str:
    return converter("t2s")(text)
