"""Writes reference.md from the docstrings and the commands' help."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer.main

import ladle
from ladle.cli.commands import app
from ladle.evolution import Evolution

CLASSES = ladle.Corpus, ladle.LDA, ladle.Chain, Evolution
FUNCTIONS = ladle.load, ladle.choose, ladle.evolve, ladle.compare, ladle.load_mallet, ladle.simulate


def described(name: str, thing: Any, level: str) -> Iterator[str]:
    yield f"{level} `{name}`"
    if callable(thing):
        given = [p for p in inspect.signature(thing).parameters.values() if p.name != "self"]
        bare = inspect.Signature([p.replace(annotation=p.empty) for p in given])
        yield f"    {name.rpartition('.')[2]}{bare}"
    text, *parts = re.split(r"^(\w+)\n-+\n", inspect.getdoc(thing) or "", flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    yield text.strip()
    entries = re.findall(r"^(\S.*)\n((?:    .*\n?)+)", sections.get("Parameters", ""), re.MULTILINE)
    yield "\n".join(f"- `{names}`: {' '.join(meaning.split())}" for names, meaning in entries)
    if "Returns" in sections:
        yield f"**Returns:** {sections['Returns'].strip()}"
    if "Examples" in sections:
        yield f"```pycon\n{sections['Examples'].strip()}\n```"


def public_names() -> Iterator[tuple[str, Any]]:
    """A member that only Ladle's own parts use says `:meta private:`, as for Sphinx."""
    for kind in CLASSES:
        yield kind.__name__, kind
        for name in [*vars(kind), *(("words", "offsets") if kind is ladle.Corpus else ())]:
            is_public = not name.startswith(("_", "set_")) or name == "__getitem__"
            if is_public and ":meta private:" not in (getattr(kind, name).__doc__ or ""):
                yield f"{kind.__name__}.{name}", getattr(kind, name)
    yield from ((function.__name__, function) for function in FUNCTIONS)
    yield from ((f"plot.{name}", getattr(ladle.plot, name)) for name in ladle.plot.__all__)


def python_names() -> Iterator[str]:
    for name, thing in public_names():
        if thing is FUNCTIONS[0]:
            yield "## Functions"
        if name == f"plot.{ladle.plot.__all__[0]}":
            yield from ("## Figures", inspect.getdoc(ladle.plot) or "")
        yield from described(name, thing, "##" if thing in CLASSES else "###")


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
    opening = (
        "# Reference",
        "Made from the source by `python docs/make_reference.py`. In the examples, `corpus` has 90 "
        "reviews on three themes, with the columns `date` and `theme`, and `lda` is a fit of three "
        "topics to it.",
    )
    return "\n\n".join(filter(None, [*opening, *python_names(), *commands()])) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(page(), "utf-8")
