"""The errors and warnings that input can cause, and checks of single values."""

import inspect
import numbers
import warnings
from collections.abc import Mapping
from decimal import Decimal

from ladle.locales import Message, say

_OWN_FRAMES = ("ladle", "contextlib")  # contextlib runs the decorators of Ladle's functions
OUT_OF_MEMORY = say("The job ran out of memory. Use fewer topics, documents or words.")


class LadleError(ValueError):
    """Input that Ladle can't use. The message names the cause and the cure.

    The arguments are those of `say`: a template and its values, or a `Message`.
    """

    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__(say(template, **values))


class UnclearError(LadleError):
    """Input that can be read in several ways. `choices` has an example for each of `option`."""

    def __init__(
        self, message: Message, option: str = "", choices: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.option, self.choices = option, dict(choices or {})


class LadleWarning(UserWarning):
    """Input that Ladle used, but perhaps not as its user meant."""


def warn(template: str, category: type[Warning] = LadleWarning, /, **values: object) -> None:
    """Warn with a message as `say` makes it, at the line of the user's that called Ladle."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _OWN_FRAMES:
        frame, level = frame.f_back, level + 1
    warnings.warn(category(say(template, **values)), stacklevel=level)


def decimal(number: float, digits: int = 6) -> str:
    """Write a number with this many significant digits, and no exponent: 0.00005, not 5e-05."""
    return f"{Decimal(f'{number:.{digits}g}'):f}"


def whole_number(value: object, name: Message, lowest: int, highest: int | None = None) -> int:
    """Return `value` as an int, or raise an error that says what `name` must be."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if lowest <= number and (highest is None or number <= highest):
            return number
    given = {"name": name, "lowest": lowest, "highest": highest, "value": value}
    if highest is None:
        raise LadleError(
            "{name} must be a whole number of at least {lowest}, not {value!r}.", **given
        )
    raise LadleError(
        "{name} must be a whole number from {lowest} to {highest:,}, not {value!r}.", **given
    )


def missing_extra(extra: str) -> LadleError:
    return LadleError(
        "This needs the '{extra}' extra. In Ladle's folder, run: pip install \".[{extra}]\"",
        extra=extra,
    )
