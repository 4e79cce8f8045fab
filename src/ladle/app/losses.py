"""Finds what a change to the choices took away, and puts it back without undoing later changes."""

from typing import Any

import msgspec

from ladle.app.choices import Choices, Loss

_MOST_KEPT = 30
_LONGEST_LABEL = 200


def plain(choices: Choices) -> dict[str, Any]:
    whole: dict[str, Any] = msgspec.to_builtins(choices, str_keys=True)
    del whole["losses"]
    return whole


def note(choices: Choices, loss: Loss) -> None:
    if loss.choices or loss.codes:
        choices.losses = [*choices.losses, loss][-_MOST_KEPT:]


def note_since(before: dict[str, Any], choices: Choices, what: str) -> None:
    """Note what the choices have lost since they were `before`."""
    note(choices, Loss(what[:_LONGEST_LABEL], lost(before, plain(choices))))


def lost(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """Return the items that lists no longer have, and the values that were replaced."""
    found = {}
    for name, was in before.items():
        if was == (now := after.get(name)):
            continue
        if isinstance(was, dict) and isinstance(now, dict):
            was = lost(was, now)
        elif isinstance(was, list) and isinstance(now, list):
            was = _others(was, now)
        if was:
            found[name] = was
    return found


def _others(items: list[Any], known: list[Any]) -> list[Any]:
    spelled = set(map(str, known))
    return [item for item in items if str(item) not in spelled]


def _restored(now: Any, part: Any) -> Any:
    if isinstance(now, dict) and isinstance(part, dict):
        return now | {name: _restored(now.get(name), own) for name, own in part.items()}
    return now + _others(part, now) if isinstance(now, list) and isinstance(part, list) else part


def undo(choices: Choices) -> Loss:
    """Put the latest loss back into the choices, and return it."""
    loss = choices.losses.pop()
    restored = msgspec.convert(_restored(plain(choices), loss.choices), Choices, str_keys=True)
    for name in loss.choices:
        setattr(choices, name, getattr(restored, name))
    return loss
