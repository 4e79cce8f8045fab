"""Files of many articles, from LexisNexis and Factiva."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from ladle.locales import say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Documents, Findings
from ladle.readers.formats import columns
from ladle.readers.formats.text_column import Record
from ladle.readers.months import written_date

_COUNTER = re.compile(
    r"^[ \t]*(?:\d+ (?:of|de|van|di) \d+ DOCUMENT(?:S|OS|EN|I)?"
    r"|Do[ck]umento? \d+ (?:von|de|sur|of) \d+)[ \t]*$",
    re.MULTILINE,
)
_END = re.compile(
    r"^[ \t]*(?:End of Document|Fin du document|Ende des Dokuments|Fin del documento)[ \t]*$",
    re.MULTILINE,
)
_ACCESSION = re.compile(
    r"^[ \t]*(?:AN\s+)?(?:Do[ck]umento?|Документ|文件|文書) "
    r"[A-Za-z0-9]{6,12}\d{8}[a-z0-9]{6,12}[ \t]*$",
    re.MULTILINE,
)
_BODY = ("Body", "Corps", "Textkörper", "Cuerpo")
_LENGTH = "length|länge|longueur|longitud|extensión|lengte|lunghezza"
_LENGTH_FIELD = re.compile(rf"(?:{_LENGTH}) ?:", re.IGNORECASE)
_FIELD = re.compile(
    rf"({_LENGTH}|section|byline|dateline|highlight|rubrik|autor|rubrique|auteur|encart"
    r"|origine-depeche|sección|seccion|firma|sectie) ?:\s*(.*)",
    re.IGNORECASE,
)
_TRAILER = re.compile(
    r"(?:LOAD-DATE|Load-Date|LANGUAGE|PUBLICATION-TYPE|GRAPHIC|SUBJECT|GEOGRAPHIC|UPDATE|SPRACHE"
    r"|GRAFIK|DATE-CHARGEMENT|LANGUE|TYPE-PUBLICATION|GRAPHIQUE|SUJET|LOCALISATION-GEO"
    r"|FECHA-CARGA|IDIOMA|TAAL) ?:.*|[A-Z-]{5,}: .*\(\d+%\).*|Classification|Graphic"
)
_WORD_COUNT = re.compile(
    r"(?:WC\s+)?[\d,. ]+ ?(?:words|Wörter|mots|palabras|parole|palavras|woorden|слов\w*|字|語)"
)
_LEADS_WITH_DATE = re.compile(r"(?:\S+\s+){0,2}\d")
_CHINESE_DATE = re.compile(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?日")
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
    if not any(hint in text for hint in ("ument", "UMENT", "Документ", "文件 ", "文書 ")):
        return None
    if _COUNTER.search(text):
        return "lexisnexis"
    if _END.search(text) and any(_ends_head(line.strip()) for line in text.splitlines()):
        return "lexisnexis"
    return "factiva" if _ACCESSION.search(text) else None


def _ends_head(line: str) -> bool:
    return line in _BODY or bool(_LENGTH_FIELD.match(line))


def _date_in(line: str) -> str | None:
    """Return a line's date as 2021-05-03, if it holds little else, such as a weekday."""
    if found := _CHINESE_DATE.match(line):
        return "{}-{:0>2}-{:0>2}".format(*found.groups())
    starts_with_it = written_date(" ".join(line.split()[:6]))
    is_date = starts_with_it and len(line) <= 80 and _LEADS_WITH_DATE.match(line)
    return str(starts_with_it) if is_date else None


def read(format: str, text: str, name: str, options: ReadOptions, findings: Findings) -> Documents:
    usual = options.usual_text if {*options.usual_text} <= {"title", "text"} else ()
    wanted = replace(options, usual_text=usual or ("title", "text"))
    return columns.documents(
        _articles(format, text.replace("\xa0", " "), name, findings), name, wanted, findings
    )


def _articles(format: str, text: str, name: str, findings: Findings) -> Iterator[Record]:
    has_counters = format == "lexisnexis" and _COUNTER.search(text)
    ending = _END if format == "lexisnexis" else _ACCESSION
    parts = (_COUNTER if has_counters else ending).split(text)
    n_undated = 0
    for place, part in enumerate(parts):
        lines = [line.strip() for line in part.splitlines() if line.strip()]
        if not lines or (has_counters and not place):  # the cover page
            continue
        article = (
            _from_factiva(lines) if format == "factiva" else _from_lexis(lines, bool(has_counters))
        )
        if not has_counters and place == len(parts) - 1:
            # The footer and the summary of the search, in any language, have no article's head.
            has_head = any(_WORD_COUNT.fullmatch(line) or _CODE.match(line) for line in lines)
            is_footer = len(lines) > 1 or "Factiva" in lines[0]
            if format == "factiva" and place and is_footer and not has_head:
                continue
            findings.notes.append(
                say("{name}: the last article has no end, so the file may be cut off", name=name)
            )
        n_undated += not article["date"]
        yield article
    if n_undated:
        findings.notes.append(
            say(
                "{name}: {n_undated:,} articles have no date that Ladle can find",
                name=name,
                n_undated=n_undated,
            )
        )


def _article(title: str, body: list[str], date: str = "", source: str = "", **more: str) -> Record:
    date = _date_in(date) or date
    return {"title": title, "text": "\n".join(body), "date": date, "source": source, **more}


def _from_lexis(lines: list[str], is_old: bool) -> Record:
    """Parse an article. Source and date precede the title in old files, and follow it in new."""
    marks = [n for n, line in enumerate(lines) if _ends_head(line)]
    head = range(max(0, marks[0] - _HEAD_LINES), marks[0]) if marks else range(min(4, len(lines)))
    dates = [n for n in head if _date_in(lines[n])]
    if not dates:
        return _article("", lines)
    date = dates[0] if is_old else dates[-1]
    start = marks[0] + 1 if marks else date + 1
    while start < len(lines) and _FIELD.fullmatch(lines[start]):
        start += 1
    start = next(
        (n + 1 for n in marks if 0 <= n - start < _HEAD_LINES and lines[n] in _BODY), start
    )
    end = next((n for n in range(start, len(lines)) if _TRAILER.fullmatch(lines[n])), len(lines))
    fields = {
        found[1].lower(): found[2]
        for line in lines[date:start]
        if (found := _FIELD.fullmatch(line)) and not _ends_head(line)
    }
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
        coded.setdefault(code, []).extend([line] if line else [])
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
    bylines = [line for line in above[1:] if re.match(r"(?:By|Von|Par|Por|Di|Door) ", line)]
    # Above the title may stand a section, and below it a byline; the title is the longest.
    title = max((line for line in above if line not in bylines), key=len, default="")
    source = lines[count + 2 + bool(re.match(r"\d\d?:\d\d", lines[count + 2]))]
    below = range(count + 2, min(len(lines), count + 12))
    start = next((n + 1 for n in below if _COPYRIGHT.match(lines[n])), count + 3)
    return _article(title, lines[start:], lines[count + 1], source, byline=" ".join(bylines))
