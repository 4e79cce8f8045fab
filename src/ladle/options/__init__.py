"""The options of reading, text, fitting and groups. Each is defined once, as a dataclass field.

The command line's flags, the model file's records and the commands that repeat a fit are derived
from these fields. The package imports nothing heavy, so that `ladle --help` stays quick.
"""

from collections.abc import Callable
from dataclasses import field, fields
from typing import Any, NamedTuple


class Described(NamedTuple):
    """What is known of an option besides its name and its default."""

    help: str
    typed: Any = str  # the type that its flag takes
    check: Callable[[Any], Any] = lambda value: value  # returns the value as Ladle keeps it
    words: tuple[str, ...] = ()  # that its flag takes besides numbers
    can_change: bool = False  # between one run of a model and the next
    needs_text: bool = False  # so it can't apply to a file of counts


def described(default: Any, help: str, typed: Any = str, **more: Any) -> Any:
    """Make the dataclass field of an option."""
    return field(default=default, metadata={"described": Described(help, typed, **more)})


def options_of(kind: Any) -> dict[str, Described]:
    """Return the options of a dataclass, by name."""
    return {each.name: each.metadata["described"] for each in fields(kind) if each.metadata}


class Checked:
    """A frozen dataclass whose options pass their checks as it is made."""

    def __post_init__(self) -> None:
        for name, option in options_of(self).items():
            object.__setattr__(self, name, option.check(getattr(self, name)))
