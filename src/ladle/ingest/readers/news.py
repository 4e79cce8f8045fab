"""Files of many articles, from LexisNexis and Factiva."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

import pandas as pd

from ladle.ingest.readers import columns
from ladle.ingest.readers.columns import Record
from ladle.ingest.readers.common import Documents, Findings, ReadOptions

_COUNTER = re.compile(r"^[ \t]*(?:\d+ of \d+ DOCUMENTS?|Dokument \d+ von \d+)[ \t]*$", re.MULTILINE)
_END = re.compile(r"^[ \t]*End of Document[ \t]*$", re.MULTILINE)
_ACCESSION = re.compile(
    r"^[ \t]*(?:AN\s+)?Do[ck]umento? [A-Za-z0-9]{6,12}\d{8}[a-z0-9]{6,12}[ \t]*$", re.MULTILINE
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\w+day,? )?({_MONTH} (?:\d\d?, )?\d{{4}}|\d\d?\.? \w+\.? \d{{4}})(?!\d).{{0,50}}"
)
_FIELD = re.compile(
    r"(section|length|byline|dateline|highlight|rubrik|länge|autor):\s*(.*)", re.IGNORECASE
)
_TRAILER = re.compile(
    r"(?:LOAD-DATE|Load-Date|LANGUAGE|PUBLICATION-TYPE|GRAPHIC|UPDATE|SPRACHE):.*|Classification|Graphic"
)
_WORD_COUNT = re.compile(r"(?:WC\s+)?[\d,.]+ (?:words|Wörter|mots|palabras)")
_COPYRIGHT = re.compile(
    r"(?:CY\s+)?(?:.{0,60}(?:copyright|©|all rights reserved)|\(c\))", re.IGNORECASE
)
_CODE = re.compile(
    r"(HD|BY|WC|PD|ET|SN|SC|ED|PG|LA|CY|LP|TD|SE|CR|ART|CO|IN|NS|RE|IPD|IPC|PUB|RF|CT)"
    r"(?:\t| {2,}|$)\s*"
)
_HEAD_LINES = 25
FORMATS = ("lexisnexis", "factiva")


def format_of(text: str) -> str | None:
    # Plain searches go first, as every file of a folder comes through here.
    if ("DOCUMENT" in text or "Dokument " in text) and _COUNTER.search(text):
        return "lexisnexis"
    if (
        "End of Document" in text
        and _END.search(text)
        and re.search(r"(?m)^[ \t]*(?:Body|Length:.*)[ \t]*$", text)
    ):
        return "lexisnexis"
    return "factiva" if "ument " in text and _ACCESSION.search(text) else None


def read(format: str, text: str, name: str, options: ReadOptions, findings: Findings) -> Documents:
    usual = options.usual_text if {*options.usual_text} <= {"title", "text"} else ()
    wanted = replace(options, usual_text=usual or ("title", "text"))
    return columns.documents(
        _articles(format, text.replace("\xa0", " "), name, findings), name, wanted, findings
    )


def _articles(format: str, text: str, name: str, findings: Findings) -> Iterator[Record]:
    has_counters = format == "lexisnexis" and _COUNTER.search(text)
    parts = (_COUNTER if has_counters else _END if format == "lexisnexis" else _ACCESSION).split(
        text
    )
    n_undated = 0
    for place, part in enumerate(parts):
        lines = [line.strip() for line in part.splitlines() if line.strip()]
        if not lines or (has_counters and not place):  # the cover page
            continue
        article = (
            _from_factiva(lines) if format == "factiva" else _from_lexis(lines, bool(has_counters))
        )
        if not has_counters and place == len(parts) - 1:
            if lines[0] == "Search Summary":
                continue
            findings.notes.append(
                f"{name}: the last article has no end, so the file may be cut off"
            )
        n_undated += not article["date"]
        yield article
    if n_undated:
        findings.notes.append(f"{name}: {n_undated:,} articles have no date that Ladle can find")


def _article(title: str, body: list[str], date: str = "", source: str = "", **more: str) -> Record:
    found = _DATE.fullmatch(date)
    date = found[1] if found else date
    with suppress(ValueError):  # a month in another language stays as it is
        date = pd.Timestamp(date).date().isoformat() if found else date
    return {"title": title, "text": "\n".join(body), "date": date, "source": source, **more}


def _from_lexis(lines: list[str], is_old: bool) -> Record:
    """The source and date come before the title in old files, and after it in Nexis Uni's."""
    marks = [
        n
        for n, line in enumerate(lines)
        if line == "Body" or line.lower().startswith(("length:", "länge:"))
    ]
    head = range(max(0, marks[0] - _HEAD_LINES), marks[0]) if marks else range(min(4, len(lines)))
    dates = [n for n in head if _DATE.fullmatch(lines[n])]
    if not dates:
        return _article("", lines)
    date = dates[0] if is_old else dates[-1]
    start = marks[0] + 1 if marks else date + 1
    while start < len(lines) and _FIELD.fullmatch(lines[start]):
        start += 1
    if "Body" in lines[start : start + _HEAD_LINES]:
        start = lines.index("Body", start) + 1
    end = next((n for n in range(start, len(lines)) if _TRAILER.fullmatch(lines[n])), len(lines))
    fields = {
        found[1].lower(): found[2]
        for line in lines[date:start]
        if (found := _FIELD.fullmatch(line))
    }
    fields.pop("length", None)
    before = ["", "", *lines[:date]]
    heading = takewhile(lambda line: not _FIELD.fullmatch(line), lines[date + 1 : start])
    title = (
        " ".join(line for line in heading if not line.endswith("Edition")) if is_old else before[-2]
    )
    return _article(title, lines[start:end], lines[date], before[-1], **fields)


def _from_factiva(lines: list[str]) -> Record:
    coded: dict[str, list[str]] = {}
    code = ""
    for line in lines:
        if found := _CODE.match(line):
            code, line = found[1], line[found.end() :]
        coded.setdefault(code, []).extend([line] * bool(line))
    if {"HD", "PD"} <= coded.keys():
        title, date, source, byline = (
            " ".join(coded.get(code, [])) for code in ("HD", "PD", "SN", "BY")
        )
        return _article(
            title, coded.get("LP", []) + coded.get("TD", []), date, source, byline=byline
        )
    count = next((n for n, line in enumerate(lines[:-3]) if _WORD_COUNT.fullmatch(line)), None)
    if count is None:
        return _article("", lines)
    above = lines[max(0, count - 3) : count]
    bylines = [line for line in above[1:] if re.match(r"(?:By|Von|Par) ", line)]
    # Above the title may stand a section, and below it a byline; the title is the longest.
    title = max((line for line in above if line not in bylines), key=len, default="")
    source = lines[count + 2 + bool(re.match(r"\d\d?:\d\d", lines[count + 2]))]
    below = range(count + 2, min(len(lines), count + 12))
    start = next((n + 1 for n in below if _COPYRIGHT.match(lines[n])), count + 3)
    return _article(title, lines[start:], lines[count + 1], source, byline=" ".join(bylines))
