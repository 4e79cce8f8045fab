"""Lists a command's flags under headings, with the ones that most people need first."""

import os
from collections.abc import Sequence
from typing import Any

from typer.core import TyperCommand

from ladle.cli.flags import Reading, SteeredFitting, Words, flags_in
from ladle.cli.options import Steering

# A flag that belongs to one command alone is also a main one.
_MAIN = {"text", "language", "extra_stop_words", "random_state", "encoder"}
_GROUPS = {
    "Reading the input": Reading,
    "Choosing the words": Words,
    "Steering the topics": Steering,
    "Fitting": SteeredFitting,
}
_MOST_IN_ONE_LIST = 20


class GroupedCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Spell out a bare --encoder, and --labels with several columns, which Typer lacks."""
        filled: list[str] = []
        for word, following in zip(args, [*args[1:], "-"], strict=False):
            is_bare = word == "--encoder" and following.startswith("-")
            if filled[-2:-1] == ["--labels"] and not (word.startswith("-") or os.path.exists(word)):
                filled.append("--labels")
            filled.append("--encoder=auto" if is_bare else word)
        return list(super().parse_args(ctx, filled))

    def format_options(self, ctx: Any, formatter: Any) -> None:
        parameters = self.get_params(ctx)
        if len(parameters) <= _MOST_IN_ONE_LIST:
            super().format_options(ctx, formatter)
            return
        for heading, members in _sections(parameters).items():
            if records := [member.get_help_record(ctx) for member in members]:
                with formatter.section(heading):
                    formatter.write_dl(records)


def _sections(parameters: Sequence[Any]) -> dict[str, list[Any]]:
    groups = {title: flags_in(group) for title, group in _GROUPS.items()}
    heading_of = {
        each.name: title for title, flags in groups.items() if flags for each in flags.parameters
    }
    heading_of |= {
        each.name: "Fitting" for each in parameters if each.opts[0] in ("--jobs", "--cluster")
    }
    heading_of |= dict.fromkeys(("no_documents", "force", "json", "quiet", "help"), "Output")
    sections: dict[str, list[Any]] = {
        heading: [] for heading in ("Arguments", "Main options", *_GROUPS, "Output")
    }
    for parameter in parameters:
        if parameter.param_type_name == "argument":
            sections["Arguments"].append(parameter)
        elif parameter.name in _MAIN or parameter.name not in heading_of:
            sections["Main options"].append(parameter)
        else:
            sections[heading_of[parameter.name]].append(parameter)
    return sections
