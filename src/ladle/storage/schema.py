"""Checks JSON against the types that the code will take it for."""

import dataclasses
import math
import types
import typing
from typing import Any, Literal, TypedDict


class Skipped(TypedDict):
    file: str
    reason: str


class Sample(TypedDict):
    before: str
    after: list[str]


class Facts(TypedDict, total=False):
    """What reading found; `Corpus.summary` adds the counts."""

    format: str | None
    encoding: str | None
    text_column: str | None
    text_columns: list[str]
    language: str | None
    split: int | None
    documents: int
    empty: int
    tokens: int
    vocabulary: int
    rows: int
    blank_rows: int
    duplicates: int
    min_df: int
    max_df: int
    top_words: list[str]
    removed_words: list[str]
    removed_tokens: dict[str, int]
    placeholders: dict[str, int]
    skipped: list[Skipped]
    notes: list[str]
    sample: Sample


def conform(value: Any, kind: Any, name: str) -> Any:
    """`value` as the annotation `kind` describes it, or ValueError."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if kind in (str, bool, type(None)) and type(value) is kind:
        return value
    if kind is int and type(value) is int and 0 <= value < 2**64:
        return value
    if origin is Literal and value in parts:
        return value
    if origin in (types.UnionType, typing.Union):
        for part in parts:
            try:
                return conform(value, part, name)
            except ValueError:
                continue
    if origin in (list, tuple, frozenset) and isinstance(value, list):
        kinds = parts if origin is tuple and parts[-1] is not ... else [parts[0]] * len(value)
        return origin(conform(item, part, name) for item, part in zip(value, kinds, strict=True))
    if origin is dict and isinstance(value, dict):
        return {key: conform(item, parts[1], name) for key, item in value.items()}
    if (dataclasses.is_dataclass(kind) or typing.is_typeddict(kind)) and isinstance(value, dict):
        hints = typing.get_type_hints(kind)
        if getattr(kind, "__required_keys__", set()) <= value.keys() <= hints.keys():
            return kind(**{key: conform(item, hints[key], key) for key, item in value.items()})
    raise ValueError(f"{name} is not of the right type")
