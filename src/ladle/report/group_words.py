"""The topic view's words by group, and the topics that rise and fall."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ladle.errors import LadleError
from ladle.evaluate.comparisons import Comparison
from ladle.evaluate.findings import is_clear
from ladle.evaluate.group_words import usual_periods, words_by
from ladle.evaluate.groups import Groups, groups_for
from ladle.evaluate.trends import slopes
from ladle.locales import Message, say
from ladle.model import Model
from ladle.options.groups import Question
from ladle.report import commands
from ladle.runtime.memory import NoRoomError

_MOST_COLUMNS = 3  # whose words are compared on a page
_MOST_GROUPS = 20  # in such a column, so that its lists can be read
_N_WORDS = 12  # for each topic and group
_FEWEST_USES = 5  # of a word that may be chance, for it to be shown
_MOST_TOKENS = 5_000_000  # with more, comparing words would take much of the page's time
_MOST_TOPICS = 200  # likewise


def contents(model: Model, shown: Sequence[Comparison]) -> tuple[dict[str, Any], list[Message]]:
    """Gather the words by group and the trends, with notes on what is left out."""
    times = [each for each in shown if each.groups.positions][:1]
    others = [
        each
        for each in shown
        if each.groups.positions is None and len(each.groups.labels) <= _MOST_GROUPS
    ]
    data: dict[str, Any] = {"wordings": [], "trend": None}
    notes = []
    for each in times:
        try:
            data["trend"] = trend(model, each, [other.groups for other in shown])
        except NoRoomError as error:
            notes.append(
                say(
                    "Differences by {name} are not shown. {error}",
                    name=each.groups.name,
                    error=error,
                )
            )
        except LadleError:  # too few clusters for a test
            pass
    n_tokens = len(model.require_documents().corpus.words)
    if shown and (n_tokens > _MOST_TOKENS or model.n_topics > _MOST_TOPICS):
        said = say("Words by group are left out for time; {option[words_by()]} gives them.")
        return data, [*notes, said]
    for each in [*times, *others][:_MOST_COLUMNS]:
        with suppress(LadleError):  # a single group
            data["wordings"].append(_wording(model, each))
    return data, notes


def _wording(model: Model, shown: Comparison) -> dict[str, Any]:
    groups, clusters = shown.groups, shown.clusters
    asked = usual_periods(groups.positions) if groups.positions else Question()
    if groups.positions:
        groups = groups_for(model, groups.name, asked.period, None, asked.periods)
    compared = words_by(model, shown._replace(groups=groups), _N_WORDS)
    table = compared.frame()
    called = dict(zip(groups.labels, map(str, groups.shown_labels), strict=True))
    found: list[list[Any]] = [[] for _ in range(model.n_topics)]
    table = table[(table["count"] >= _FEWEST_USES) | is_clear(table)]
    by_group: Any = table.groupby(["topic", "group"], sort=False)
    for (topic, group), rows in by_group:
        n_clear = int(is_clear(rows).sum())  # these come first
        found[topic].append([called[group], rows["word"].tolist()[: max(n_clear, 6)], n_clear])
    return {
        "name": groups.name,
        "found": found,
        "description": compared.notes,
        "command": commands.words(model, groups.name, asked.period, asked.periods, clusters.name),
    }


def trend(model: Model, shown: Comparison, columns: Sequence[Groups]) -> dict[str, Any]:
    command = commands.effects(model, shown.groups.name, (), shown.clusters.name, None, 0)
    return slopes(model, shown, columns)._asdict() | {"command": command}
