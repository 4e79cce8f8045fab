"""The one error that input can cause, and checks of single values."""

import numbers
from collections.abc import Mapping, Sequence
from decimal import Decimal

from ladle.locales import say


class LadleError(ValueError):
    """Input that Ladle can't use. The message names the cause and the cure."""


class UnclearError(LadleError):
    """Input that can be read in several ways. `choices` has an example of each."""

    def __init__(
        self, message: str, option: str = "", choices: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.option, self.choices = option, dict(choices or {})


class LadleWarning(UserWarning):
    """Input that Ladle used, but perhaps not as its user meant."""


def some_of(entries: Sequence[str], most: int = 10) -> str:
    more = f", and {len(entries) - most:,} more" if len(entries) > most else ""
    return ", ".join(entries[:most]) + more


def decimal(number: float, digits: int = 6) -> str:
    """With this many significant digits, and as people write it: 0.00005, not 5e-05."""
    return f"{Decimal(f'{number:.{digits}g}'):f}"


def whole_number(value: object, name: str, lowest: int, highest: int | None = None) -> int:
    """`value` as an int, or an error that says what `name` must be."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if lowest <= number and (highest is None or number <= highest):
            return number
    given = {"name": name, "lowest": lowest, "highest": highest, "value": value}
    if highest is None:
        said = say("{name} must be a whole number of at least {lowest}, not {value!r}.", **given)
    else:
        said = say(
            "{name} must be a whole number from {lowest} to {highest:,}, not {value!r}.", **given
        )
    raise LadleError(said.en)


def missing_extra(what: str, extra: str) -> LadleError:
    return LadleError(
        say(
            "{what} needs the '{extra}' extra. In Ladle's folder, run: pip install \".[{extra}]\"",
            what=what,
            extra=extra,
        ).en
    )
