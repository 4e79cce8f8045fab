"""Dates that are written with a month's name, and those that Excel writes as numbers."""

import datetime
import re
import unicodedata
from functools import cache

from ladle.text.cells import cell_text

_LANGUAGES = ("en", "de", "fr", "es", "pt", "nl", "it", "ru", "id", "pl", "tr")
_NAME = r"(?<![^\W\d_])(?P<month>[^\W\d_]{3,12})\.?"
_YEAR = r"(?P<year>(?:1[5-9]|20)\d\d)(?!\d)"
_OF = r"[\s,.-]*(?:(?:del?|of)\s+)?"
_VIETNAMESE = dict(
    zip(
        "một,hai,ba,tư,năm,sáu,bảy,tám,chín,mười,mười một,mười hai".split(","),
        range(1, 13),
        strict=True,
    )
) | {"giêng": 1, "chạp": 12}
_SPELLINGS = (
    re.compile(
        r"(?:(?<!\d)(?P<day>\d\d?)[\s,]*)?(?:tháng|thg)\.?\s*"
        rf"(?P<month>\d\d?|{'|'.join(reversed(_VIETNAMESE))})[\s,/]+(?:năm\s+)?{_YEAR}"
    ),
    re.compile(rf"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?{_OF}{_NAME}{_OF}{_YEAR}"),
    re.compile(rf"{_NAME}\s+(?P<day>\d\d?)(?:st|nd|rd|th)?[\s,]+{_YEAR}"),
    re.compile(rf"{_NAME}{_OF}{_YEAR}(?P<day>)"),
)
_DATE_HEADING = re.compile(
    r"\b(?:dates?|datetime|timestamp|day|created|submitted|posted|published|datum|fecha|ngày)\b"
    r"|\b(?:start|end|completion|submit|submission) time\b|\bat$"
    "|日期|日付|日時|날짜|(?<![用耗时時])(?:时间|時間)(?!长|長)"
)
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?", re.ASCII)
_SERIAL_DAYS = range(20_000, 55_000)  # from 1954 to 2050
_DAY_ZERO = datetime.datetime(1899, 12, 30)


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.lower().rstrip("."): month
        for language in reversed(_LANGUAGES)  # so that English wins where two differ
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for month, name in get_month_names(width, context, language).items()
    } | {"sept": 9, "mrz": 3, "jänner": 1}


def written_date(text: str) -> datetime.date | None:
    """Find the first date such as "3 de mayo de 2021". A month alone gives its first day."""
    plain = unicodedata.normalize("NFC", text.lower())
    for spelling in _SPELLINGS:
        for found in spelling.finditer(plain):
            name = found["month"]
            if (
                month := int(name)
                if name.isdigit()
                else _months().get(name) or _VIETNAMESE.get(name)
            ):
                try:
                    return datetime.date(int(found["year"]), month, int(found["day"] or 1))
                except ValueError:
                    return None
    return None


def with_serial_dates(heading: str, values: list[str]) -> list[str]:
    """Write Excel's day numbers as dates, if the heading speaks of a date and every number fits."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", heading).lower().strip()
    if not _DATE_HEADING.search(spaced):
        return values
    numbers = {
        value for value in set(values) if value.replace(",", ".").replace(".", "", 1).isdigit()
    }
    if not all(_SERIAL.fullmatch(value) and int(value[:5]) in _SERIAL_DAYS for value in numbers):
        return values
    seconds = {value: round(86400 * float(value.replace(",", "."))) for value in numbers}
    dates = {v: cell_text(_DAY_ZERO + datetime.timedelta(seconds=n)) for v, n in seconds.items()}
    return [dates.get(value, value) for value in values] if dates else values
