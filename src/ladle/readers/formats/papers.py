"""Records of papers, under one set of names whatever database they came from."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ladle.errors import LadleError
from ladle.locales import say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Findings
from ladle.text.cells import well_formed

Record = dict[str, str]
Names = dict[str, str]  # from a database's name for a field to Ladle's

TEXT = ("title", "abstract")
_FIELDS = ("id", *TEXT, "year", "source", "authors", "keywords", "doi")
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d")
_NOTICE = re.compile(
    r"\(?(?:psycinfo database record|(?:crown )?copyright:? *(?:©|\(c\)|(?:by )?(?:19|20)\d\d)|©|ⓒ"
    r"|\(c\) *(?:(?:19|20)\d\d|the author)"
    r"|(?<=[.?] )published by (?:elsevier|oxford|wiley|springer)"
    r"|this article is protected by copyright|all rights reserved)",
    re.IGNORECASE,
)
_SENTENCE_GOES_ON = re.compile(r"[^()]*\),? +[a-z]")
_LONGEST_NOTICE = 400


def names(*spellings: str) -> Names:
    """Map spellings to Ladle's fields. Each argument has one field's, with | between them."""
    pairs = zip(_FIELDS, spellings, strict=True)
    return {given: field for field, listed in pairs for given in listed.split("|") if given}


WEB_OF_SCIENCE = names("UT", "TI", "AB", "PY", "SO", "AU", "DE", "DI") | {"ID": "keywords_plus"}
CNKI = names(
    "",
    "Title-题名",
    "Summary-摘要",
    "Year-年|PubTime-发表时间",
    "Source-文献来源",
    "Author-作者",
    "Keyword-关键词",
    "DOI-DOI",
)
_SPELLED_OUT = names(
    "UT (Unique WOS ID)",
    "Article Title",
    "Abstract",
    "Publication Year",
    "Source Title",
    "Authors",
    "Author Keywords",
    "DOI",
)


INVERTED_ABSTRACT = "abstract_inverted_index"
LISTS_OF_NAMES = {"authorships": ("author", "display_name"), "keywords": ("display_name",)}
_OPENALEX = names(
    "id",
    "title|display_name",
    f"abstract|{INVERTED_ABSTRACT}",
    "publication_year",
    "primary_location.source.display_name",
    "authorships.author.display_name",
    "keywords.display_name",
    "doi",
)


def names_in(column: str, entries: list[Any]) -> Record:
    """Join the names in one of OpenAlex's lists, under the heading that its CSV has for them."""
    found, path = entries, LISTS_OF_NAMES[column]
    for key in path:
        found = [each.get(key) or each.get("keyword") for each in found if isinstance(each, dict)]
    joined = "; ".join(name for name in found if isinstance(name, str))
    return {".".join([column, *path]): well_formed(joined)} if joined else {}


def _from_inverted(index: str) -> str:
    """Rebuild an abstract from OpenAlex's places of its words, in JSON or as a Python dict."""
    try:
        places = json.loads(index) if index.startswith('{"') else ast.literal_eval(index)
        words = {int(place): word for word, found in places.items() for place in found or ()}
    except (ValueError, SyntaxError, TypeError, AttributeError, RecursionError, MemoryError):
        raise LadleError(
            "{index!r} is not an abstract in OpenAlex's form.", index=index[:60]
        ) from None
    return " ".join(str(words[place]) for place in sorted(words))


def names_of_table(columns: Sequence[str]) -> Names | None:
    has = {column.strip() for column in columns}
    tags = {column.upper(): column for column in has}
    if tags.keys() & {"TI", "AB"} and tags.keys() & {"PT", "UT"}:
        return {tags.get(tag, tag): field for tag, field in WEB_OF_SCIENCE.items()}
    if {"Article Title", "Source Title"} <= has:
        return _SPELLED_OUT
    snake = {column.lower().replace(" ", "_"): column for column in has}
    has_title = snake.keys() & {"display_name", "title"}
    if INVERTED_ABSTRACT in has or (has_title and {"publication_year", "abstract"} <= snake.keys()):
        return {snake.get(name, name): field for name, field in _OPENALEX.items()}
    return CNKI if "Title-题名" in has else None


def without_notice(abstract: str) -> str:
    """Return the text without a publisher's closing copyright line."""
    for notice in _NOTICE.finditer(abstract, max(1, len(abstract) - _LONGEST_NOTICE)):
        before, after = abstract[: notice.start()].rstrip(), abstract[notice.end() :]
        # Inside a sentence, the sign belongs to a product's name, as in "the EQ-5D© scale".
        is_inside = notice[0].lstrip("(") in "©ⓒ" and not _YEAR.match(after.lstrip())
        is_aside = notice[0].startswith("(") and _SENTENCE_GOES_ON.match(after)
        if before.endswith((".", "?", "!", "。")) or not (is_inside or is_aside):
            return before
    return abstract


def in_own_names(options: ReadOptions, known: Names) -> ReadOptions:
    """Make documents of the title and abstract, unless the user names other fields."""
    spellings = {given.casefold(): field for given, field in known.items()}

    def own(name: str) -> str:
        return ",".join(spellings.get(part.strip().casefold(), part) for part in name.split(","))

    usual = list(map(own, options.usual_text))  # of the model, if it was trained on such records
    return replace(
        options,
        text=list(map(own, options.text)),
        id=options.id and own(options.id),
        usual_text=usual if usual and {*usual} <= {*_FIELDS} else TEXT,
    )


def standard(
    records: Iterable[Record], known: Names, file: str, findings: Findings, keeps_columns: bool
) -> Iterator[Record]:
    """Give papers Ladle's field names. With `keeps_columns`, their own headings stay too."""
    n_records = n_bare = 0
    for record in records:
        paper = dict.fromkeys(_FIELDS[1:-1], "")
        for given, field in known.items():
            if value := record.get(given, "").strip():
                value = _from_inverted(value) if given == INVERTED_ABSTRACT else value
                paper[field] = paper.get(field) or value
        paper["year"] = year[0] if (year := _YEAR.search(paper["year"])) else ""
        if paper["abstract"].lower() == "[no abstract available]":
            paper["abstract"] = ""
        for given, value in record.items():
            is_kept = keeps_columns and known.get(given) not in ("id", "keywords_plus", *TEXT)
            if (is_kept or given not in known) and given.lower() != "id":
                paper.setdefault(given, value)
        n_records, n_bare = n_records + 1, n_bare + (not paper["abstract"])
        yield paper
    if n_bare:
        findings.notes.append(
            say(
                "{file}: {n_bare:,} of {n_records:,} records have no abstract",
                file=file,
                n_bare=n_bare,
                n_records=n_records,
            )
        )
