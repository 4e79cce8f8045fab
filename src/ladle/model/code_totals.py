"""How many texts have each code, and what that rests on. A model without documents keeps it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CodeTotal:
    name: str
    share: float | None  # None if no text was judged for it
    low: float | None  # None without a margin, as is `high`
    high: float | None
    n_sampled: int


@dataclass(frozen=True)
class Design:
    n_texts: int  # that are answers
    n_dropped: int  # copies that the reading left out
    n_coded: int
    n_sampled: int  # the coded texts that count as drawn at random
    n_claimed: int  # those of them that the user drew
    n_unsampled: int  # texts that came after every sample
    are_passages: bool


@dataclass(frozen=True)
class CodeTotals:
    design: Design
    codes: tuple[CodeTotal, ...]
