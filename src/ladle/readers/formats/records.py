"""Formats of named fields: JSON, JSON Lines and Parquet."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ladle.errors import LadleError
from ladle.locales import listed, say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Documents, File, Findings, UnreadableError
from ladle.readers.decoding import TextFile
from ladle.readers.formats import columns, papers, tweets
from ladle.readers.formats.header import is_name
from ladle.readers.formats.text_column import Record
from ladle.text.cells import cell_text, well_formed

MAX_NESTING = 100
# Numbers stay as typed, and a raw tab inside a string is let through.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
_BETWEEN_VALUES = re.compile(r"[\s,]*")


def read_json(file: File, options: ReadOptions, findings: Findings) -> Documents:
    """Read one JSON value, or one on each line. The suffix is often wrong about which."""
    text = file.text(options, findings)
    lines = (line for line in text if line.strip())
    if tweets.START.match(first := next(lines, "")):
        long_posts = (
            record for path in file.beside for record in _of_script(TextFile(path), options)
        )
        posts = tweets.with_whole_texts(_of_script(text, options), long_posts)
        return columns.documents(
            posts, file.name, replace(options, usual_text=[tweets.TEXT]), findings
        )
    if _is_value(first, text.name) and next(lines, None) is not None:
        items: Iterable[Any] = _line_values(text, findings)
    else:
        values = list(_values(text.read(), text.name, 1))
        items = _items(values[0], text.name, options) if len(values) == 1 else values
    return columns.documents(_records(items, text.name), file.name, options, findings)


def _of_script(text: TextFile, options: ReadOptions) -> Iterator[Record]:
    value: Any = next(_values(tweets.START.sub("", text.read(), 1), text.name, 1), [])
    return _records(_items(value, text.name, options), text.name)


def read_parquet(file: File, options: ReadOptions, findings: Findings) -> Documents:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(file.path) as table:
            items = (row for batch in table.iter_batches(1024) for row in _rows(batch))
            yield from columns.documents(_records(items, file.name), file.name, options, findings)
    except (pyarrow.ArrowException, OSError) as error:
        raise UnreadableError(
            file.name, say("can't be read as Parquet: {error}", error=error)
        ) from None


def _rows(batch: Any) -> list[dict[str, Any]]:
    """Yield the rows. A float32 is widened through its text, so that 0.1 stays 0.1."""
    import pyarrow

    def with_floats_as(wanted: Any, kind: Any) -> Any:
        if pyarrow.types.is_float32(kind):
            return wanted
        if pyarrow.types.is_struct(kind):
            return pyarrow.struct([f.with_type(with_floats_as(wanted, f.type)) for f in kind])
        if pyarrow.types.is_list(kind) or pyarrow.types.is_large_list(kind):
            return pyarrow.large_list(with_floats_as(wanted, kind.value_type))
        return kind

    rows = batch.to_struct_array()
    as_texts = rows.cast(with_floats_as(pyarrow.string(), rows.type))
    return list(as_texts.cast(with_floats_as(pyarrow.float64(), rows.type)).to_pylist())


def _too_deep(name: str) -> LadleError:
    return LadleError(
        "{name} is nested more than {max_nesting} levels deep, which is the limit.",
        name=name,
        max_nesting=MAX_NESTING,
    )


def _is_value(line: str, name: str) -> bool:
    try:
        _DECODER.decode(line.strip().removesuffix(","))
    except json.JSONDecodeError:
        return False
    except RecursionError:
        raise _too_deep(name) from None
    return True


def _values(text: str, name: str, first_line: int) -> Iterator[Any]:
    end = 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        try:
            value, end = _DECODER.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            line = first_line + error.lineno - 1
            raise LadleError(
                "{name}, line {line}: not valid JSON ({cause}).",
                name=name,
                line=line,
                cause=error.msg,
            ) from None
        except RecursionError:
            raise _too_deep(name) from None
        yield value


def _line_values(text: TextFile, findings: Findings) -> Iterator[Any]:
    for number, line in enumerate(text, 1):
        findings.blank_rows += not line.strip()
        yield from _values(line.rstrip(), text.name, number)


def _items(value: Any, name: str, options: ReadOptions) -> list[Any]:
    """Return the documents of a whole JSON file, in any of the shapes that tools write."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    names, rows = value.get("columns"), value.get("data")
    if (
        isinstance(names, list)
        and isinstance(rows, list)
        and all(isinstance(row, list) and len(row) == len(names) for row in rows)
    ):
        return [dict(zip(map(cell_text, names), row, strict=True)) for row in rows]
    tables = [k for k, v in value.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(tables) > 1:
        raise LadleError(
            "{name} holds several lists that could be the documents: {tables}. Save the one you "
            "want as a file of its own.",
            name=name,
            tables=listed(tables),
        )
    if tables:
        return list(value[tables[0]])
    parts = list(value.values())
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if parts and all(isinstance(part, dict) for part in parts):
        if len(parts) == 1 and any(isinstance(inner, list) for inner in parts[0].values()):
            return _items(parts[0], name, options)
        if all(key.isdigit() for key in parts[0]):  # pandas' default: column, then row number
            return [{column: value[column].get(row) for column in value} for row in parts[0]]
        return [{"id": key} | part for key, part in value.items()]
    has_names = any(is_name(key, options) for key in value)
    if not has_names and all(isinstance(part, str) for part in parts):
        return [{"id": key, "text": part} for key, part in value.items()]
    return [value]


def _records(items: Iterable[Any], name: str) -> Iterator[Record]:
    for item in items:
        if isinstance(item, list) and not all(isinstance(part, str) for part in item):
            item = {f"column_{column}": part for column, part in enumerate(item, 1)}
        record: Record = {}
        _flatten(item if isinstance(item, dict) else {"text": item}, "", record, name, 1)
        yield {} if item is None else record


def _flatten(item: dict[str, Any], prefix: str, record: Record, name: str, depth: int) -> None:
    for key, value in item.items():
        column = prefix + well_formed(key).strip()
        if isinstance(value, dict | list) and depth == 1:
            _check_depth(value, name)
        if isinstance(value, dict) and column != papers.INVERTED_ABSTRACT:
            _flatten(value, f"{column}.", record, name, depth + 1)
        else:
            record[column] = cell_text(value)
            if column in papers.LISTS_OF_NAMES and isinstance(value, list):
                record.update(papers.names_in(column, value))


def _check_depth(value: Any, name: str) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        inside = (part.values() if isinstance(part, dict) else part for part in level)
        if not (level := [v for values in inside for v in values if isinstance(v, dict | list)]):
            return
    raise _too_deep(name)
