"""Topics' names: checking them, and reading a file of them."""

import csv
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ladle.corpus.coding import key_of
from ladle.errors import LadleError
from ladle.locales import say
from ladle.model import Model
from ladle.model.code_totals import CodeTotals
from ladle.readers.decoding import TextFile
from ladle.readers.formats.delimited import dialect_of
from ladle.storage.tables import as_typed
from ladle.text.cells import well_formed


class Named(NamedTuple):
    """A row of a file of names. `words` are the topic's top words, if the file has them."""

    name: str
    words: list[str]


def renamed(model: Model, names: Mapping[int, str]) -> Model:
    """Return the model with these names. A blank one gives a topic its default name."""
    if not isinstance(names, Mapping) or not all(isinstance(name, str) for name in names.values()):
        raise LadleError('Give names as a dict from topic to text, such as {{3: "Batteries"}}.')
    given = {model.topic(topic): well_formed(name.strip()) for topic, name in names.items()}
    kept = {topic: name for topic, name in (model.names | given).items() if name}
    return replace(model, names=kept, code_totals=_totals_under(kept, model))


def _totals_under(names: Mapping[int, str], model: Model) -> CodeTotals | None:
    """Let the stored count of a code that is a topic follow that topic's name, if it is free."""
    if model.code_totals is None:
        return None
    called = model.code_names()
    for topic, code in enumerate(model.sources.codes):
        old, new = model.names.get(topic, code), names.get(topic, code)
        if old in called and key_of(new) not in (key_of(each) for each in called if each != old):
            called[called.index(old)] = new
    pairs = zip(model.code_totals.codes, called, strict=True)
    return replace(model.code_totals, codes=tuple(replace(code, name=name) for code, name in pairs))


def read_names(path: Path) -> dict[int, Named]:
    """Read a table with `topic` and `name`, such as topics.csv or the report's download."""
    if not path.is_file():
        raise LadleError("There is no file of names {path}.", path=path)
    lines = list(TextFile(path))
    for start, line in enumerate(lines[:30]):
        if "topic" in line.lower() and "name" in line.lower():
            # From the header alone: a name may hold any separator, or start with an apostrophe.
            separator = dialect_of([line])["delimiter"] or ","
            rows = csv.reader(
                lines[start:], delimiter=separator, skipinitialspace=True, strict=True
            )
            header = [cell.strip("\"' \n").lower() for cell in line.split(separator)]
            if "topic" in header and "name" in header:
                try:
                    next(rows)
                    return _names(rows, header, path, start)
                except csv.Error as error:
                    raise LadleError(
                        "{path}, line {line}: {error}.",
                        path=path,
                        line=start + rows.line_num,
                        error=error,
                    ) from None
    raise LadleError("{path} must be a CSV file with the columns topic and name.", path=path)


def _names(rows: Any, header: list[str], path: Path, skipped: int) -> dict[int, Named]:
    names: dict[int, Named] = {}
    for row in (row for row in rows if "".join(row).strip()):
        cells = dict(zip(header, (cell.strip() for cell in row), strict=False))
        topic, name = cells.get("topic", "").removesuffix(".0"), cells.get("name", "")
        where = say("{path}, line {line}", path=path, line=skipped + rows.line_num)
        if not (topic.isascii() and topic.isdigit() and len(topic) < 10) or int(topic) in names:
            raise LadleError(
                "{where}: {topic!r} is not a topic's number, or is there twice.",
                where=where,
                topic=topic[:30],
            )
        if "".join(row[len(header) :]).strip():
            raise LadleError(
                "{where}: too many cells. A name that holds a comma needs quotes.", where=where
            )
        words = as_typed(cells.get("words") or cells.get("frequent", ""))
        names[int(topic)] = Named(as_typed(name), words.replace(",", " ").split())
    return names
