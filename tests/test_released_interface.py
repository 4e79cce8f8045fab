"""A program that was written against a release keeps working."""

import json
from pathlib import Path

import pytest
import released_interface

RELEASES = sorted((Path(__file__).parent / "data").glob("version-*/interface.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.parent.name)
def released(request):
    return json.loads(request.param.read_text("utf-8"))


def test_released_names_take_their_released_arguments(released):
    now = released_interface.python_names()
    assert released["python"].keys() <= now.keys()
    for name, then in released["python"].items():
        by_position = [argument for argument in then if argument[1] == "POSITIONAL_OR_KEYWORD"]
        assert [a[0] for a in now[name][: len(by_position)]] == [a[0] for a in by_position], name
        current = {argument: (kind, default) for argument, kind, default in now[name]}
        for argument, kind, default in then:
            kind_now, default_now = current.pop(argument)
            assert kind_now in (kind, "POSITIONAL_OR_KEYWORD"), (name, argument)
            assert default in (None, default_now), (name, argument)
        required = [
            new for new, (kind, default) in current.items() if default is None and "VAR" not in kind
        ]
        assert required == [], name


def test_released_commands_take_their_released_flags(released):
    now = released_interface.flags()
    for command, flags in released["flags"].items():
        assert flags.items() <= now[command].items(), command
