"""Makes flags from the dataclasses of options, and hands a command what was typed in one piece."""

import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import is_dataclass
from typing import Annotated, Any, NamedTuple, get_args

from typer import Option

from ladle.cli import values
from ladle.locales import spelling
from ladle.options import options_of
from ladle.options.fitting import OPTIONS, FitOptions
from ladle.options.groups import Question
from ladle.options.reading import ReadOptions
from ladle.options.text import TextOptions


class Flags(NamedTuple):
    """Annotates a command's parameter that several flags make."""

    parameters: list[inspect.Parameter]
    parsed: Callable[..., Any]  # from the flags that were typed, by name, to the parameter


def flag(
    name: str, typed: Any, help: str, *declarations: str, is_required: bool = False
) -> inspect.Parameter:
    annotation: Any = Annotated[
        typed if is_required else typed | None, Option(*declarations, help=help)
    ]
    default = inspect.Parameter.empty if is_required else None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def flags_of(
    kind: Any, names: Iterable[str] | None = None, required: str = ""
) -> list[inspect.Parameter]:
    """Make a flag for each of these options, or for all that the command line can give."""
    options, made = options_of(kind), []
    for name in names or (name for name in options if options[name].typed):
        described, default = options[name], getattr(kind, name)
        declaration, help = spelling.as_flag(spelling.Option(name)), described.help
        if described.typed is bool and default is None:  # Ladle chooses, so it can be turned off
            declaration += f"/{spelling.as_flag(spelling.Option(name, False))}"
        if kind is FitOptions and default is not None:
            help += f" The default is {default}."
        made.append(flag(name, described.typed, help, declaration, is_required=name == required))
    return made


def asking(*names: str) -> Flags:
    """Offer these options of a question about groups, besides its column and its clusters."""
    return Flags(flags_of(Question, ["by", *names, "cluster", "dayfirst"], "by"), Question)


_TERMS = flag("terms", str, "A file or a,list of your own phrases and names.")
_SWEEPS = flag("sweeps", int, "Run exactly this many sweeps, with no stopping rule.")
_UNSTEERED = [name for name in OPTIONS if name != "keyword_weight"]
Reading = Annotated[ReadOptions, Flags(flags_of(ReadOptions), ReadOptions)]
Words = Annotated[values.Typed, Flags([*flags_of(TextOptions), _TERMS], dict)]
Fitting = Annotated[
    FitOptions, Flags([_SWEEPS, *flags_of(FitOptions, _UNSTEERED)], values.fit_options)
]
SteeredFitting = Annotated[FitOptions, Flags([_SWEEPS, *flags_of(FitOptions)], values.fit_options)]


def flags_in(annotation: Any) -> Flags | None:
    """Return the flags that a parameter stands for, if it is not one flag itself."""
    if isinstance(annotation, type) and is_dataclass(annotation):
        return Flags(list(inspect.signature(annotation).parameters.values()), annotation)
    return next((each for each in get_args(annotation) if isinstance(each, Flags)), None)


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each flag of a command by itself."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, Flags] = {}
    for parameter in inspect.signature(command).parameters.values():
        if flags := flags_in(parameter.annotation):
            groups[parameter.name] = flags
        parameters += flags.parameters if flags else [parameter]

    @functools.wraps(command)
    def flat(**typed: Any) -> None:
        grouped = {}
        for name, flags in groups.items():
            own = {parameter.name: typed.pop(parameter.name) for parameter in flags.parameters}
            grouped[name] = flags.parsed(**{n: v for n, v in own.items() if v is not None})
        command(**typed, **grouped)

    by_name = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in parameters]
    vars(flat)["__signature__"] = inspect.Signature(by_name)
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flat
