"""The topic view's words by group, and the topics that rise and fall."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from ladle.errors import LadleError
from ladle.evaluate import wording
from ladle.evaluate.effects import SIGNIFICANT, Question, effects
from ladle.evaluate.groups import Groups, groups_for
from ladle.locales import NOTHING, Sentence, listed, say
from ladle.model import Model
from ladle.report import commands
from ladle.report.groups import Shown

_MOST_COLUMNS, _MOST_GROUPS, _N_WORDS, _N_PERIODS = 3, 20, 12, 3
_LEAST_TIME_WITHIN = 0.05  # of time's variance; five eras in a row leave less within them
_FEWEST_USES = 5  # of a word that may be chance, for it to be shown
_MOST_TOKENS, _MOST_TOPICS = 5_000_000, 200  # beyond these, the page would take much longer


def contents(model: Model, shown: Sequence[Shown]) -> tuple[dict[str, Any], list[Sentence]]:
    """Also a note, if the words are left out."""
    times = [each for each in shown if each.groups.positions][:1]
    others = [
        each
        for each in shown
        if each.groups.positions is None and len(each.groups.labels) <= _MOST_GROUPS
    ]
    data: dict[str, Any] = {"wordings": [], "trend": None}
    for each in times:
        with suppress(LadleError):  # too few clusters for a test
            data["trend"] = trend(model, each, [other.groups for other in shown])
    n_tokens = len(model.require_documents("comparing words").corpus.words)
    if shown and (n_tokens > _MOST_TOKENS or model.n_topics > _MOST_TOPICS):
        return data, [say("Words by group are left out for time; ladle words gives them.")]
    for each in [*times, *others][:_MOST_COLUMNS]:
        with suppress(LadleError):  # a single group
            data["wordings"].append(_wording(model, each))
    return data, []


def _wording(model: Model, shown: Shown) -> dict[str, Any]:
    (groups, clusters), period, periods = shown, None, None
    if times := groups.positions:
        if times[-1] - times[0] >= 150:
            period = "century"
        else:
            periods = min(_N_PERIODS, len(times))
        groups = groups_for(model, groups.name, period, None, periods)
    table = wording.words_by(model, groups, clusters, _N_WORDS)
    called = dict(zip(groups.labels, map(str, groups.shown_labels), strict=True))
    found: list[list[Any]] = [[] for _ in range(model.n_topics)]
    table = table[(table["count"] >= _FEWEST_USES) | (table["q_value"] < SIGNIFICANT)]
    by_group: Any = table.groupby(["topic", "group"], sort=False)
    for (topic, group), rows in by_group:
        n_clear = int((rows["q_value"] < SIGNIFICANT).sum())  # these come first
        found[topic].append([called[group], rows["word"].tolist()[: max(n_clear, 6)], n_clear])
    n_missing = int((groups.codes >= len(groups.known)).sum())
    return {
        "name": groups.name,
        "found": found,
        "description": wording.description(groups.name, clusters, n_missing),
        "command": commands.words(groups.name, period, periods, clusters.name),
    }


def trend(model: Model, shown: Shown, columns: Sequence[Groups]) -> dict[str, Any]:
    """The topics whose share changes by more than chance would explain, the steepest first.

    Each has a caution if its trend vanishes with one of these `columns` of categories held equal.
    """
    name, cluster = shown.groups.name, shown.clusters.name
    table = effects(model, Question(name, cluster=cluster))
    clear = table[table["q_value"] < SIGNIFICANT].sort_values("estimate", key=abs, ascending=False)
    explained: dict[str, Any] = {}
    for groups in columns if len(clear) else ():
        if groups.positions is None and not _names_eras(groups, shown.groups):
            with suppress(LadleError):  # too few clusters are left for a test
                levels = pd.Series(pd.Categorical(groups.codes), name=groups.name)
                held = effects(model, Question(name, [levels], cluster))
                explained[groups.name] = _has_vanished(table, held)

    def with_cautions(topics: Iterable[int]) -> Iterator[tuple[int, Sentence]]:
        for topic in topics:
            names = [column for column, has_vanished in explained.items() if has_vanished[topic]]
            caution = say("This trend vanishes with {names} held equal.", names=listed(names))
            yield topic, caution if names else NOTHING

    checked = say(
        "Each was tested again with each of these held equal: {names}.", names=listed([*explained])
    )
    return {
        "rising": list(with_cautions(clear["topic"][clear["estimate"] > 0].tolist())),
        "falling": list(with_cautions(clear["topic"][clear["estimate"] < 0].tolist())),
        "checked": checked if explained else NOTHING,
        "command": commands.effects(name, (), cluster, None, 0),
    }


def _names_eras(groups: Groups, times: Groups) -> bool:
    """Whether the groups follow one another, as presidents do. No trend is left within those."""
    steps = pd.Series(times.codes).where((times.codes >= 0) & (times.codes < len(times.known)))
    within = steps - steps.groupby(groups.codes).transform("mean")
    return bool(within.var() < _LEAST_TIME_WITHIN * steps.var())


def _has_vanished(plain: pd.DataFrame, held: pd.DataFrame) -> "pd.Series[bool]":
    """Whether the second slope is under half the first, and no finding in the same direction.

    An interval that still holds the first slope only shows that the test has become weak.
    """
    ratios = held["estimate"] / plain["estimate"]
    is_found = (held["q_value"] < SIGNIFICANT) & (ratios > 0)
    is_ruled_out = (plain["estimate"] < held["low"]) | (plain["estimate"] > held["high"])
    return (ratios < 0.5) & ~is_found & is_ruled_out
