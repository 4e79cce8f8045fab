"""Lists Ladle's public names, arguments and flags. Run with a release, it prints them as JSON."""

import dataclasses
import inspect
import json

import typer.main

import ladle
from ladle.cli.commands import app

FOR_LADLE_ITSELF = (
    "of",
    "detached",
    "texts_at",
    "batches",
    "frequencies",
    "from_model",
    "model_",
    "with_facts",
    "with_columns",
    "timeline",
    "tokens_at",
)


def arguments(function):
    """In order: each one's name, whether it can go by position, and its default."""
    found = [p for p in inspect.signature(function).parameters.values() if p.name[0] != "_"]
    return [[p.name, p.kind.name, None if p.default is p.empty else repr(p.default)] for p in found]


def python_names():
    public = {name: getattr(ladle, name) for name in ladle.__all__}
    public |= {f"plot.{name}": getattr(ladle.plot, name) for name in ladle.plot.__all__}
    public["Choice"] = inspect.signature(ladle.choose).return_annotation
    for owner in "LDA", "Corpus", "Chain", "Choice":
        kind = public[owner]
        own = (name for base in kind.__mro__ if "ladle" in base.__module__ for name in vars(base))
        members = [name for name in own if name[0] != "_" and not name.startswith("set_")]
        public |= {f"{owner}.{name}": getattr(kind, name) for name in members}
        if dataclasses.is_dataclass(kind):
            public |= {f"{owner}.{field.name}": None for field in dataclasses.fields(kind)}
    del public["Choice"]
    return {
        name: arguments(value) if callable(value) and name != "LadleError" else []
        for name, value in public.items()
        if name.rpartition(".")[2] not in FOR_LADLE_ITSELF
    }


def commands():
    return typer.main.get_command(app).commands


def flags():
    """For each command, whether each flag is a switch."""
    return {
        name: {
            flag: parameter.is_flag
            for parameter in command.params
            for flag in (*parameter.opts, *parameter.secondary_opts)
            if flag.startswith("-")
        }
        for name, command in commands().items()
    }


if __name__ == "__main__":
    print(json.dumps({"python": python_names(), "flags": flags()}))
