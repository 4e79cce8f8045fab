"""Twitter's archive, which keeps the whole text of a long post in a file of its own."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

Record = dict[str, str]
START = re.compile(r"\s*window\.YTD\.[\w.]+\s*=")  # the archive is JSON in a script
POSTS = re.compile(r"(?:^|/)tweets?(?:-part\d+)?\.js$")
LONG_POSTS = re.compile(r"(?:^|/)note[-_]tweets?(?:-part\d+)?\.js$")
TEXT = "tweet.full_text"
_NOT_COMPARED = re.compile(r"https?://\S+|@\w+|\W")
_N_FIRST = 20  # letters, by which a long post is looked up


def _letters(text: str) -> str:
    return _NOT_COMPARED.sub("", html.unescape(text))


def with_whole_texts(posts: Iterable[Record], long_posts: Iterable[Record]) -> Iterator[Record]:
    """Replace each post that is cut short by the long one that begins alike. They share no id."""
    by_start = defaultdict[str, list[str]](list)
    for record in long_posts:
        text = record.get("noteTweet.core.text") or record.get(
            "noteTweet.noteTweetResults.text", ""
        )
        by_start[_letters(text)[:_N_FIRST]].append(text)
    for post in posts:
        start = _letters(short := post.get(TEXT, ""))
        alike = by_start.get(start[:_N_FIRST], ()) if "\u2026" in short else ()
        yield post | {TEXT: next((t for t in alike if _letters(t).startswith(start)), short)}
