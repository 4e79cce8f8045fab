"""Finds the columns of a table that hold people's own words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ladle.errors import UnclearError
from ladle.locales import Message, listed, option, say
from ladle.readers.stored_texts import excerpt
from ladle.text.characters import UNSPACED

Record = dict[str, str]
_NAMES = """
    id text texts body content contents document documents doc review reviews comment comments
    abstract abstracts title headline message tweet tweets post sentence description summary
    response responses answer feedback speech article label category date year
    texte texto testo tekst inhalt kommentar текст
    文本 内容 正文 评论 摘要 标题 內容 內文 評論 標題 本文 テキスト
"""


USUAL_NAMES = frozenset(_NAMES.split())

_CLEAR_LEAD = 2.5  # how many times more words the text must have than the next column
_LABEL_WORDS = 3  # a column whose cells have fewer is one of labels or names
_POSTS = ("text", "full_text", "tweet", "rawcontent", "content")
_ABOUT_A_POST = re.compile(
    r"(?:user|author|account|retweeted_status|quoted_status|entities|place)[._]", re.IGNORECASE
)
_BETWEEN_OPTIONS = re.compile("[,;|\n\u250b\uff0c\uff1b\u3001]")
_SENTENCE_ENDS = (".", "!", "?", "\u3002", "\uff01", "\uff1f")
_MOST_OPTIONS = 40
_LONGEST_CHOICE = 6  # words of an option, where only one can be ticked
_BUSINESS = "owner|developer|seller|merchant|business|company|management|manager|hotel|brand|vendor"
_BUSINESS += "|商家|卖家|賣家|店家|官方|客服|酒店|开发者|開發者"
_REPLY = "reply|replies|response|answer|回复|回覆"
_REPLY_HEADING = re.compile(
    rf"(?:{_BUSINESS}).{{0,3}}(?:{_REPLY})|(?:{_REPLY}).{{0,10}}(?:{_BUSINESS})"
    "|^reply_?(?:content|text)$",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"\bdear\b|\b(?:thank you|thanks|sorry|apologi[sz]e)\b.*\b(?:we|our|us)\b"
    r"|\b(?:we|our)\b.*\b(?:your feedback|your review|sorry|apologi[sz]e)\b"
    "|[感谢謝][谢謝]您|尊敬的|^亲",
    re.IGNORECASE | re.DOTALL,
)
_PERSONAL = re.compile(
    r"(?:.*[ _])?(?:(?:user)?name|e-?mail|address)|.*(?:姓名|昵称|地址)", re.IGNORECASE
)
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|(?<![^\s(\"'>,;])[^\W\d_]+(?![\w:/@]|\.\w)")


def plain(name: str) -> str:
    return " ".join(name.casefold().split())


def count_words(text: str) -> int:
    """Return a rough count, without links, dates and codes."""
    return len(_WORD.findall(text[:5000]))


def wordiness(values: Iterable[str]) -> int:
    """Count the words in a column's distinct values, so that a long label counts once."""
    return sum(map(count_words, set(values)))


def choose_texts(sample: list[Record], columns: list[str], name: str, takes_all: bool) -> list[str]:
    """Return the text column; or with `takes_all`, every one that could be it."""
    if any(plain(column) in _POSTS for column in columns):
        columns = [column for column in columns if not _ABOUT_A_POST.match(column)]
    if len(columns) == 1:
        return columns
    cells = {c: [cell for row in sample if (cell := row.get(c, "").strip())] for c in columns}
    words = {column: wordiness(cells[column]) for column in columns}

    def unclear(message: Message) -> UnclearError:
        # The likeliest come first.
        ordered = sorted(columns, key=lambda column: (column in closed, -words[column]))
        return UnclearError(message, "text", examples_of(sample, ordered))

    closed = {c for c in columns if words[c] and _is_closed(c, cells[c])}
    if not any(words.values()):
        raise unclear(
            say(
                "{name} has no column of text. Its columns are: {columns}. If one is, name it "
                "with the option {option[text]}. A table of counts needs words as its headings.",
                name=name,
                columns=", ".join(columns[:100]),
            )
        )

    def is_label(column: str) -> bool:
        return words[column] < _LABEL_WORDS * len(set(cells[column]))

    left = [column for column in columns if words[column] and column not in closed]
    left = [c for c in left if not (closed and _PERSONAL.fullmatch(c))]
    alike = [c for c in left if _is_stock(cells[c])]
    if any(not is_label(column) for column in left if column not in alike):
        closed.update(alike)
        left = [column for column in left if column not in alike]
    best = max(left, key=words.__getitem__, default="")
    # Beside ticked options, what is left may be only a town or a job.
    is_outdone = best and is_label(best) and any(words[c] > words[best] for c in closed)
    if not best or (is_outdone and not _is_question(best)):
        raise unclear(
            say(
                "{name} has no open question. These columns hold ticked options or stock "
                "replies: {closed}. If one of its columns is people's own words, name it with "
                "the option {option[text]}.",
                name=name,
                closed=listed([repr(column[:60]) for column in columns if column in closed], 10),
            )
        )
    rivals = [
        column
        for column in left
        if column == best
        or (not is_label(column) and (takes_all or _CLEAR_LEAD * words[column] > words[best]))
        or words[column] == words[best]
    ]
    if takes_all:
        return rivals
    if len(rivals) > 1 and plain(best) not in ("text", "full_text"):
        raise unclear(
            say(
                "In {name}, more than one column could be the text: {rivals}. If they are "
                "answers to different questions, {option[separate=True]} keeps them apart. "
                "Choose with {best}, or join them with {joined}.",
                name=name,
                rivals=", ".join(rivals),
                best=option("text", best),
                joined=option("text", rivals),
            )
        )
    return [best]


def examples_of(sample: list[Record], columns: list[str]) -> dict[str, str]:
    """Return the first value of each column that is not blank."""
    return {
        column: next((excerpt(row[column]) for row in sample if row.get(column, "").strip()), "")
        for column in columns[:500]
    }


def _is_question(heading: str) -> bool:
    return plain(heading) in USUAL_NAMES or heading.endswith(("?", "\uff1f"))


def _is_closed(heading: str, cells: Sequence[str]) -> bool:
    """Tell whether a form or a business wrote a column's words."""
    if _REPLY_HEADING.search(heading):
        return True
    if plain(heading) in USUAL_NAMES:
        return False
    distinct = set(cells)
    vocabulary = {word for cell in distinct for word in _WORD.findall(cell[:200])}
    if len(distinct) > len(vocabulary) + 2 and len(vocabulary) < 4:  # as the AM and GMT of a time
        return True
    if 2 * sum(cell.endswith(_SENTENCE_ENDS) for cell in distinct) > len(distinct):
        return _are_ticks(distinct, re.compile(r"(?<=\.), |[;|\u250b]"))
    is_one_choice = len(distinct) <= min(_MOST_OPTIONS / 4, len(cells) / 4)
    is_one_choice = is_one_choice and max(map(count_words, distinct)) <= _LONGEST_CHOICE
    return is_one_choice or _are_ticks(distinct, _BETWEEN_OPTIONS)


def _are_ticks(distinct: set[str], between: re.Pattern[str]) -> bool:
    """Tell whether most words are in a few options, which the cells combine in several ways."""
    n_cells = Counter(
        part
        for cell in distinct
        for part in {p.strip() for p in between.split(cell[:5000])}
        if part
    )
    options = [part for part, n in n_cells.most_common(_MOST_OPTIONS) if n > 1]
    in_options = sum(count_words(part) * n_cells[part] for part in options)
    in_all = sum(count_words(part) * n for part, n in n_cells.items())
    return len(options) > 1 and in_options >= 0.75 * in_all


def _is_stock(cells: Sequence[str]) -> bool:
    """Tell whether most cells have a business's courtesies, or are one template filled in."""
    if 5 * sum(bool(_COURTESY.search(cell[:500])) for cell in cells) > 3 * len(cells):
        return True
    texts = [_WORD.findall(cell[:1000].lower()) for cell in cells]
    runs = Counter(run for own in texts for run in set(zip(own, own[1:], own[2:], strict=False)))
    in_template = sum(n for n in runs.values() if n >= max(3, len(texts) / 2))
    return in_template > 0.7 * runs.total()
