"""Dates that are written with a month's name, in the languages that Ladle knows."""

import datetime
import re
from functools import cache

_LANGUAGES = ("en", "de", "fr", "es", "pt", "nl", "it", "ru", "id", "pl", "tr")
_NAME = r"(?<![^\W\d_])(?P<month>[^\W\d_]{3,12})\.?"
_YEAR = r"(?P<year>(?:1[5-9]|20)\d\d)(?!\d)"
_OF = r"[\s,.-]*(?:(?:del?|of)\s+)?"
_SPELLINGS = (
    re.compile(rf"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?{_OF}{_NAME}{_OF}{_YEAR}"),
    re.compile(rf"{_NAME}\s+(?P<day>\d\d?)(?:st|nd|rd|th)?[\s,]+{_YEAR}"),
    re.compile(rf"{_NAME}{_OF}{_YEAR}(?P<day>)"),
)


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
    for spelling in _SPELLINGS:
        for found in spelling.finditer(text.lower()):
            if month := _months().get(found["month"]):
                try:
                    return datetime.date(int(found["year"]), month, int(found["day"] or 1))
                except ValueError:
                    return None
    return None
