"""Records of papers, under one set of names whatever database they came from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ladle.ingest.readers.common import Findings, ReadOptions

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
_LONGEST_NOTICE = 400


def names(*spellings: str) -> Names:
    """For each of Ladle's fields in turn, its spellings with | between them."""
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


def names_of_table(columns: Sequence[str]) -> Names | None:
    has = {column.strip() for column in columns}
    tags = {column.upper(): column for column in has}
    if tags.keys() & {"TI", "AB"} and tags.keys() & {"PT", "UT"}:
        return {tags.get(tag, tag): field for tag, field in WEB_OF_SCIENCE.items()}
    if {"Article Title", "Source Title"} <= has:
        return _SPELLED_OUT
    return CNKI if "Title-题名" in has else None


def without_notice(abstract: str) -> str:
    """Less a publisher's closing copyright line."""
    notice = _NOTICE.search(abstract, max(1, len(abstract) - _LONGEST_NOTICE))
    return abstract[: notice.start()].rstrip() if notice else abstract


def in_own_names(options: ReadOptions, known: Names) -> ReadOptions:
    """The text is the title and abstract, unless other fields are named, in either way."""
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
    """With `keeps_columns`, metadata stays under the table's own headings too."""
    n_records = n_bare = 0
    for record in records:
        paper = dict.fromkeys(_FIELDS[1:-1], "")
        for given, field in known.items():
            if value := record.get(given, "").strip():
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
        findings.notes.append(f"{file}: {n_bare:,} of {n_records:,} records have no abstract")
