"""The topic view's words by group, and the topics that rise and fall."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ladle.errors import LadleError
from ladle.evaluate import prevalence, wording
from ladle.evaluate.effects import SIGNIFICANT, Question, effects
from ladle.locales import Sentence, say
from ladle.model import Model
from ladle.report import commands
from ladle.report.groups import Shown, labels_of

_MOST_COLUMNS, _MOST_GROUPS, _N_WORDS, _N_PERIODS = 3, 20, 12, 3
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
            data["trend"] = trend(model, each)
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
        groups = prevalence.groups_for(model, groups.name, period, None, periods)
    table = wording.words_by(model, groups, clusters, _N_WORDS)
    called = dict(zip(groups.labels, map(str, labels_of(groups)), strict=True))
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


def trend(model: Model, shown: Shown) -> dict[str, Any]:
    """The topics whose share changes by more than chance would explain, the steepest first."""
    name, cluster = shown.groups.name, shown.clusters.name
    table = effects(model, Question(name, cluster=cluster))
    clear = table[table["q_value"] < SIGNIFICANT].sort_values("estimate", key=abs, ascending=False)
    return {
        "rising": clear["topic"][clear["estimate"] > 0].tolist(),
        "falling": clear["topic"][clear["estimate"] < 0].tolist(),
        "command": commands.effects(name, (), cluster, None, 0),
    }
