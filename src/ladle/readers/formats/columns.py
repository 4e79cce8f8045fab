"""Decides which column of a table is the text, and which the id."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from ladle.errors import LadleError, UnclearError
from ladle.locales import option, say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Document, Documents, Findings
from ladle.readers.formats import papers
from ladle.readers.stored_texts import excerpt
from ladle.text.characters import UNSPACED

Record = dict[str, str]
_SAMPLE = 1000
_CLEAR_LEAD = 2.5  # how many times more words the text must have than the next column
_POSTS = ("text", "full_text", "tweet", "rawcontent", "content")
_ABOUT_A_POST = re.compile(
    r"(?:user|author|account|retweeted_status|quoted_status|entities|place)[._]", re.IGNORECASE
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


def documents(
    records: Iterable[Record], name: str, options: ReadOptions, findings: Findings
) -> Documents:
    records = iter(records)
    sample = list(islice(records, _SAMPLE))
    columns = list(dict.fromkeys(chain.from_iterable(sample)))
    if not sample:
        return
    if known := papers.names_of_table(columns):
        records = papers.standard(chain(sample, records), known, name, findings, keeps_columns=True)
        sample, options = list(islice(records, _SAMPLE)), papers.in_own_names(options, known)
        columns = list(dict.fromkeys(chain.from_iterable(sample)))
    id_column = find_column(options.id, columns, name) if options.id else _match("id", columns)
    if options.text:
        texts = _named(options.text, columns, name)
    elif options.usual_text and all(_match(text, columns) for text in options.usual_text):
        texts = _named(options.usual_text, columns, name)
    else:
        texts = [_choose_text(sample, [c for c in columns if c != id_column] or columns, name)]
    findings.text_columns += texts
    spellings = {plain(column): column for column in [*texts, id_column] if column}
    taken = {*texts, id_column}
    usual, abstracts = set(columns), [text for text in texts if plain(text) == "abstract"]
    for record in chain(sample, records):
        fields = record
        if not usual.issuperset(record):
            fields = {spellings.get(plain(key), key): value for key, value in record.items()}
        for column in abstracts:
            fields = fields | {column: papers.without_notice(fields.get(column, ""))}
        given_id = None if id_column is None else fields.get(id_column, "").strip()
        text = "\n".join(filter(None, map(fields.get, texts)))
        yield Document(text, given_id, {k: v.strip() for k, v in fields.items() if k not in taken})


def _match(wanted: str, columns: Sequence[str]) -> str | None:
    if wanted in columns:
        return wanted
    return next((column for column in columns if plain(column) == plain(wanted)), None)


def find_column(wanted: str, columns: Sequence[str], name: str) -> str:
    if (found := _match(wanted, columns)) is None:
        listed = ", ".join(column[:60] for column in columns[:100]) or "none"
        raise LadleError(
            "{name} has no column {wanted!r}. Its columns are: {listed}.",
            name=name,
            wanted=wanted,
            listed=listed,
        )
    return found


def _named(wanted: Sequence[str], columns: Sequence[str], name: str) -> list[str]:
    """Return a comma separates names, unless it is part of a column's name."""
    names = chain.from_iterable([n] if _match(n, columns) else n.split(",") for n in wanted)
    return [find_column(column, columns, name) for column in names]


def _choose_text(sample: list[Record], columns: list[str], name: str) -> str:
    if any(plain(column) in _POSTS for column in columns):
        columns = [column for column in columns if not _ABOUT_A_POST.match(column)]
    words = {column: wordiness(row.get(column, "") for row in sample) for column in columns}
    if len(columns) == 1:
        return columns[0]
    if not any(words.values()):
        raise UnclearError(
            say(
                "{name} has no column of text. Its columns are: {columns}. If one is, name it "
                "with the option {option[text]}. A table of counts needs words as its headings.",
                name=name,
                columns=", ".join(columns[:100]),
            ),
            "text",
            _examples(sample, columns),
        )
    best = max(columns, key=words.__getitem__)

    def is_rival(column: str) -> bool:
        values = {row.get(column, "") for row in sample} - {""}
        is_label = words[column] < 3 * len(values) and words[column] < words[best]
        return _CLEAR_LEAD * words[column] > words[best] and not is_label

    rivals = list(filter(is_rival, columns))
    if len(rivals) > 1 and plain(best) not in ("text", "full_text"):
        raise UnclearError(
            say(
                "In {name}, more than one column could be the text: {rivals}. Choose with {best}, "
                "or join them with {joined}.",
                name=name,
                rivals=", ".join(rivals),
                best=option("text", best),
                joined=option("text", rivals),
            ),
            "text",
            _examples(sample, columns),
        )
    return best


def _examples(sample: list[Record], columns: list[str]) -> dict[str, str]:
    """Return the first value of each column that is not blank."""
    return {
        column: next((excerpt(row[column]) for row in sample if row.get(column, "").strip()), "")
        for column in columns[:500]
    }
