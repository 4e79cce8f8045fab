"""Which of jieba's tags each part of speech stands for."""

from collections.abc import Iterable

from ladle.errors import LadleError
from ladle.locales import listed

_NAMES = ("nr", "nrfg", "nrt", "ns", "nt", "nz")
# Words in Latin letters, such as iPhone, are tagged eng, and are nearly always nouns.
_GROUPS = {
    "noun": ("n", "ng", "vn", "an", "j", "eng", *_NAMES),
    "verb": ("v", "vd", "vg", "vi", "vn", "vq"),
    "adjective": ("a", "ad", "ag", "an"),
    "name": _NAMES,
}
_OTHER_TAGS = (
    "b c d df dg e f g h i k l m mg mq o p q r rg rr rz s t tg u ud ug uj ul uv uz x y z zg"
)
TAGS = frozenset(_OTHER_TAGS.split()).union(*_GROUPS.values())


def checked_parts(given: object) -> tuple[str, ...]:
    typed = given.replace("\uff0c", ",").split(",") if isinstance(given, str) else given
    names = list(typed) if isinstance(typed, Iterable) else [typed]
    parts = tuple(filter(None, (str(name).strip().lower() for name in names)))
    if unknown := [part for part in parts if part not in _GROUPS and part not in TAGS]:
        raise LadleError(
            "{option[pos]} takes {groups}, or jieba's tags such as vn; not {unknown!r}.",
            groups=listed(_GROUPS),
            unknown=unknown[0],
        )
    return parts


def tags_of(parts: Iterable[str]) -> frozenset[str]:
    return frozenset(tag for part in parts for tag in _GROUPS.get(part, [part]))
