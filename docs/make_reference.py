"""Writes reference.md from the docstrings and the commands' help."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer.main

import ladle
from ladle.cli.commands import app
from ladle.runs.evolving import Evolution

CLASSES = ladle.Corpus, ladle.LDA, ladle.Chain, Evolution
FUNCTIONS = ladle.load, ladle.choose, ladle.evolve, ladle.compare, ladle.load_mallet, ladle.simulate
FOR_LADLE_ITSELF = (
    "of",
    "detached",
    "has_row_numbers",
    "texts_at",
    "with_facts",
    "with_columns",
    "timeline",
    "from_model",
    "model_",
)


def described(name: str, thing: Any, level: str) -> Iterator[str]:
    yield f"{level} `{name}`"
    if callable(thing):
        given = [p for p in inspect.signature(thing).parameters.values() if p.name != "self"]
        bare = inspect.Signature([p.replace(annotation=p.empty) for p in given])
        yield f"    {name.rpartition('.')[2]}{bare}"
    text, _, parameters = (inspect.getdoc(thing) or "").partition("Parameters\n----------\n")
    yield text.strip()
    entries = re.findall(r"^(\S.*)\n((?:    .*\n?)+)", parameters, re.MULTILINE)
    yield "\n".join(f"- `{names}`: {' '.join(meaning.split())}" for names, meaning in entries)


def python_names() -> Iterator[str]:
    for kind in CLASSES:
        yield from described(kind.__name__, kind, "##")
        for name in [*vars(kind), *(("words", "offsets") if kind is ladle.Corpus else ())]:
            is_public = not name.startswith(("_", "set_")) or name == "__getitem__"
            if is_public and name not in FOR_LADLE_ITSELF:
                yield from described(f"{kind.__name__}.{name}", getattr(kind, name), "###")
    yield "## Functions"
    for function in FUNCTIONS:
        yield from described(function.__name__, function, "###")
    for name in ladle.plot.__all__:
        yield from described(f"plot.{name}", getattr(ladle.plot, name), "###")


def commands() -> Iterator[str]:
    """A flag that means the same in several commands is explained once."""
    yield "## Commands"
    explained = set()
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [p.metavar or p.name.upper() for p in command.params if p.opts[0][0] != "-"]
        yield from (f"### `{' '.join(['ladle', name, *arguments])}`", command.help)
        new, known = [], []
        for option in (p for p in command.params if p.opts[0][0] == "-"):
            flags = ", ".join(f"`{flag}`" for flag in (*option.opts, *option.secondary_opts))
            if (flags, option.help) in explained:
                known.append(f"`{option.opts[0]}`")
            else:
                explained.add((flags, option.help))
                new.append(f"- {flags}: {option.help}")
        yield "\n".join(new)
        yield f"As above: {', '.join(known)}." if known else ""


def page() -> str:
    opening = "# Reference", "Made from the source by `python docs/make_reference.py`."
    return "\n\n".join(filter(None, [*opening, *python_names(), *commands()])) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(page(), "utf-8")
