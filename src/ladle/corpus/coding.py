"""People's work on a corpus: a codebook, the codes that they gave, and the rows drawn for them."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle.core.tallies import Integers
from ladle.errors import LadleError

MAX_CODES = 2000  # the largest codebooks in use have a few hundred
UNJUDGED, NO, YES = -1, 0, 1
Marks = NDArray[np.int8]  # rows x codes, each UNJUDGED, NO or YES


def key_of(code: str) -> str:
    """Return a key that ignores letter case, spaces and a final full stop."""
    return "".join(unicodedata.normalize("NFKC", code).casefold().split()).rstrip(".。")


class Draw(NamedTuple):
    """A simple random sample. Any stretch of its rows is one too."""

    rows: Integers  # in the order in which they were drawn
    frame: NDArray[np.bool_]  # the documents that could be drawn; any past its end came later
    n_coded_before: int = 0  # of its rows, when they were drawn
    is_claimed: bool = False  # the user drew it, and said that it was random


@dataclass(frozen=True, eq=False)
class Coding:
    """A row is unjudged for a code that was not on offer when the row was coded."""

    codebook: dict[str, str] = field(default_factory=dict)  # each name, with its description
    rows: Integers = field(default_factory=lambda: np.empty(0, np.int64))  # ascending
    marks: Marks = field(default_factory=lambda: np.empty((0, 0), np.int8))
    draws: tuple[Draw, ...] = ()
    is_edited: bool = False  # it holds more than the labels of a fit, which the user's file has

    def __post_init__(self) -> None:
        if len(self.codebook) > MAX_CODES:
            raise LadleError(
                "There are {n:,} different codes, and Ladle counts up to {most:,}.",
                n=len(self.codebook),
                most=MAX_CODES,
            )

    @classmethod
    def of(cls, codebook: Mapping[str, str], rows: Integers, marks: Marks) -> "Coding":
        """Make one from rows in any order. A row that is judged for no code is left out."""
        kept = np.flatnonzero((marks != UNJUDGED).any(axis=1))
        kept = kept[np.argsort(rows[kept], kind="stable")]
        return cls(dict(codebook), rows[kept].astype(np.int64), marks[kept].astype(np.int8))

    @classmethod
    def of_codebook(cls, codebook: Mapping[str, str]) -> "Coding":
        return cls(dict(codebook), marks=np.empty((0, len(codebook)), np.int8))

    @property
    def names(self) -> list[str]:
        return list(self.codebook)

    def places_of(self, names: Iterable[str]) -> list[int]:
        """Return each name's place in the codebook, or -1."""
        places = {key_of(name): place for place, name in enumerate(self.codebook)}
        return [places.get(key_of(name), -1) for name in names]

    def marks_at(self, rows: Integers) -> Marks:
        marks = np.full((len(rows), len(self.codebook)), UNJUDGED, np.int8)
        is_coded = np.isin(rows, self.rows)
        marks[is_coded] = self.marks[np.searchsorted(self.rows, rows[is_coded])]
        return marks

    def drawn_rows(self) -> Integers:
        return np.concatenate([np.empty(0, np.int64), *(draw.rows for draw in self.draws)])

    def updated(self, new: "Coding", others: int = UNJUDGED) -> "Coding":
        """Return it with the codes, marks and draws of `new`, whose marks win.

        `others` is the mark of a row for the codes that only the other side has.
        """
        codebook, names = dict(self.codebook), self.names
        for name, place in zip(new.names, self.places_of(new.names), strict=True):
            known = name if place < 0 else names[place]
            codebook[known] = new.codebook[name] or codebook.get(known, "")
        rows = np.union1d(self.rows, new.rows)
        marks = np.full((len(rows), len(codebook)), others, np.int8)
        marks[np.searchsorted(rows, self.rows), : len(names)] = self.marks
        theirs = np.full((len(new.rows), len(codebook)), others, np.int8)
        theirs[:, Coding.of_codebook(codebook).places_of(new.names)] = new.marks
        places = np.searchsorted(rows, new.rows)
        marks[places] = np.where(theirs == UNJUDGED, marks[places], theirs)
        draws = {draw.rows.tobytes(): draw for draw in (*self.draws, *new.draws)}
        return Coding(codebook, rows, marks, (*draws.values(),), self.is_edited or new.is_edited)

    def moved(self, places: Integers, n_documents: int) -> "Coding":
        """Return it for another corpus, where document d is `places[d]`, or is missing if -1."""
        is_kept, draws = places[self.rows] >= 0, []
        for draw in self.draws:
            rows, in_frame = places[draw.rows], places[np.flatnonzero(draw.frame)]
            frame = np.zeros(n_documents, bool)
            frame[in_frame[in_frame >= 0]] = True
            if (rows >= 0).any():
                draws.append(draw._replace(rows=rows[rows >= 0], frame=frame))
        moved = Coding.of(self.codebook, places[self.rows[is_kept]], self.marks[is_kept])
        return replace(moved, draws=tuple(draws), is_edited=self.is_edited)

    def renamed(self, names: Mapping[int, str | None]) -> "Coding":
        """Rename the codes at these places. None removes one, and equal names join."""
        members: dict[str, list[int]] = {}
        codebook: dict[str, str] = {}
        for place, (old, description) in enumerate(self.codebook.items()):
            if (name := names.get(place, old)) is not None:
                if not (own := members.setdefault(key_of(name), [])):
                    codebook[name] = description
                own.append(place)
        marks = np.empty((len(self.rows), len(codebook)), np.int8)
        for place, own in enumerate(members.values()):
            marks[:, place] = self.marks[:, own].max(axis=1)  # YES for any part, and else NO
        return replace(Coding.of(codebook, self.rows, marks), draws=self.draws, is_edited=True)
