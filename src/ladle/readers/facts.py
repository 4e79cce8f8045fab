"""Where a corpus came from, and what was found while it was read."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Annotated, Any, Literal, Required, Self, TypedDict

import msgspec

from ladle.options.text import SWITCHES, TextOptions

Count = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
Finite = Annotated[float, msgspec.Meta(ge=-1.7e308, le=1.7e308)]
_MESSAGES = {"skipped", "notes"}


class Skipped(TypedDict):
    file: str
    reason: str


class Sample(TypedDict):
    before: str
    after: list[str]


# The text options that a user gave. A new one adds a key, and so changes the model file's format.
_RECORDED = (
    dict.fromkeys(["tokenizer", *SWITCHES], bool)
    | dict.fromkeys(["stop_words", "extra_stop_words"], list[str])
    | dict.fromkeys(["min_length", "max_features"], Count)
    | dict.fromkeys(["min_df", "max_df"], Count | Finite)
    | {
        name: TextOptions.__annotations__[name]
        for name in ("phrases", "synonyms", "pos", "keep_words", "no_answer")
    }
    | {"language": str, "split": Count | None}
)
if TYPE_CHECKING:
    Options = dict[str, Any]
else:
    Options = TypedDict("Options", _RECORDED, total=False)


class Source(TypedDict, total=False):
    kind: Required[Literal["files", "memory", "demo"]]
    paths: list[str]
    text: list[str]
    id: str | None
    sheet: str | None
    format: str | None
    encoding: str | None
    vocabulary: str | None
    header: Count | None
    separate: bool


class Facts(msgspec.Struct, frozen=True, omit_defaults=True):
    """None means unknown. Model files store these fields under the same names."""

    # How it was read
    source: Source | None = None
    options: Options = msgspec.field(default_factory=Options)
    format: str | None = None
    encoding: str | None = None
    text_column: str | None = None
    text_columns: list[str] | None = None
    separate: bool | None = None  # whether each text column of a row is a document
    split: Count | None = None
    rows: Count | None = None
    blank_rows: Count | None = None
    min_df: Count | None = None
    max_df: Count | None = None
    has_row_numbers: bool | None = None  # as ids; recorded once some rows have been taken out
    # What was found in its documents
    duplicates: Count | None = None
    dropped_duplicates: Count | None = None
    placeholders: dict[str, Count] | None = None  # the short texts that repeat most
    no_answers: dict[str, Count] | None = None  # the commonest texts that are no answer
    no_answer_rows: list[Count] | None = None
    removed_words: list[str] | None = None
    pruned_words: dict[str, Count] | None = None  # the commonest of those too rare or too common
    removed_tokens: dict[str, Count] | None = None
    skipped: list[Skipped] | None = None
    notes: list[str] | None = None
    sample: Sample | None = None
    # By column, what only a dropped copy had there, with the row of the document that it copied.
    copies: dict[str, list[tuple[Count, str]]] | None = None

    def changed(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    def for_some_rows(self, rows: Sequence[int], n_documents: int) -> "Facts":
        """Keep how the corpus was read, which holds for a subset too, and drop what was found."""
        names = self.__struct_fields__
        kept = {
            n: getattr(self, n) for n in names[names.index("options") : names.index("duplicates")]
        }
        n_read = self.rows or n_documents + (self.dropped_duplicates or 0)
        had = set(self.no_answer_rows or ())
        return Facts(**kept).changed(
            rows=n_read,
            copies=self._copies_at(rows),
            no_answer_rows=[place for place, row in enumerate(rows) if row in had] or None,
        )

    def _copies_at(self, rows: Iterable[int]) -> dict[str, list[tuple[int, str]]] | None:
        if not self.copies:
            return None
        places = defaultdict[int, list[int]](list)
        for place, row in enumerate(rows):
            places[row].append(place)
        return {
            name: [(place, cell) for row, cell in cells for place in places[row]]
            for name, cells in self.copies.items()
        }

    def summary(self) -> dict[str, Any]:
        """Return a copy as plain data, for `Corpus.summary`."""
        shown = self.changed(
            source=None, options={}, has_row_numbers=None, copies=None, no_answer_rows=None
        )
        known: dict[str, Any] = msgspec.to_builtins(shown, enc_hook=str)
        # These stay messages, so that a front end can translate them.
        known |= {name: deepcopy(getattr(self, name)) for name in known.keys() & _MESSAGES}
        known.pop("options", None)
        return dict.fromkeys(("format", "encoding", "text_column", "split")) | known


class Summary(Facts, frozen=True, kw_only=True):
    """The fields of `Corpus.summary`."""

    documents: Count
    empty: Count  # with no word, for whatever reason
    blank: Count | None = None  # with the next two, unknown for a model of release 0.1.0
    no_answer: Count | None = None
    answered: Count | None = None
    tokens: Count
    vocabulary: Count
    language: str | None = None
    languages: dict[str, Count] | None = None  # each one's texts, if there are several
    top_words: list[str] | None = None


NO_FACTS = Facts()


def as_facts(given: Facts | Mapping[str, Any] | None) -> Facts:
    return given if isinstance(given, Facts) else msgspec.convert(given or {}, Facts)
