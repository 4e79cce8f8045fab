"""From the evidence for each number of topics to one number, and a reason that can be repeated."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tallies import Floats
from ladle.evaluate.coherence import usable_c_v

_NEGLIGIBLE, _MODEST = 0.01, 0.05  # gains in perplexity
_DEFENSIBLE = 0.1  # a loss in perplexity that no other measure makes up for
# Each measure's name in a sentence, and the least difference in it that a reader would care about.
# Exclusivity is not among them, since it always favours fewer topics.
_MEASURES = {
    "coherence": ("NPMI coherence", 0.02),
    "c_v": ("C_v coherence", 0.03),
    "recurrence": ("recurrence", 0.1),
}


class Recommendation(NamedTuple):
    best: int
    reason: str
    tied: list[int]
    range: tuple[int, int]


def recommend(table: pd.DataFrame, lowest: Floats, n_seeds: int) -> Recommendation:
    """The fewest topics that predict about as well as any, or nearly so and more repeatably.

    `lowest` is each row's best perplexity over the seeds.
    """
    counts, mean = table["n_topics"].to_numpy(), table["perplexity"].to_numpy()
    leader = int(mean.argmin())
    is_tied = ~_is_behind(table, "perplexity", leader, _NEGLIGIBLE * mean[leader], n_seeds)
    is_tied |= lowest <= (1 + _NEGLIGIBLE) * mean[leader]  # one seed may be stuck in a poor mode
    recurrence = table["recurrence"].to_numpy()
    is_steadier = (lowest <= (1 + _MODEST) * mean[leader]) & (
        recurrence >= recurrence[leader] + _MEASURES["recurrence"][1]
    )
    in_use = table["topics_in_use"][leader]
    is_enough = (counts >= 0.9 * in_use) & (in_use <= 0.75 * counts[leader])
    chosen = int(np.argmax(is_tied | is_steadier | is_enough))
    best = int(counts[chosen])
    tied = [int(k) for k in counts[is_tied] if k != best] if is_tied[chosen] else []
    if len(counts) == 1:
        reason = f"Only {best} topics were tried, so there is nothing to compare."
    elif tied:
        reason = (
            f"Held-out perplexity doesn't separate {best} topics from "
            f"{' or '.join(map(str, tied))}: they are within 1% of the best, or within the noise "
            f"between seeds. {best} is the fewest, so the simplest to read."
        )
    elif chosen == leader:
        second = int(np.argsort(mean)[1])
        reason = (
            f"{best} topics predict held-out words best (perplexity {mean[chosen]:,.1f}, "
            f"against {mean[second]:,.1f} with {counts[second]})."
        )
        if chosen == len(counts) - 1:
            reason += " It is the most that was tried, so more may do better."
    elif is_enough[chosen]:
        reason = (
            f"Fits of {counts[leader]} topics predict held-out words best, but use only "
            f"{in_use:.0f} of them, so {best} are enough."
        )
    else:
        reason = (
            f"{counts[leader]} topics predict held-out words only "
            f"{1 - mean[leader] / mean[chosen]:.1%} better than {best}, of which "
            f"{recurrence[chosen]:.0%} recur under another seed, against {recurrence[leader]:.0%}."
        )
    is_rival = (mean <= (1 + _DEFENSIBLE) * mean[leader]) | (counts == best)
    rivals = table[is_rival].reset_index(drop=True)
    rivals = rivals.assign(c_v=usable_c_v(rivals["c_v"], rivals["coherence"]))
    others = _other_preferences(rivals, rivals["n_topics"].tolist().index(best), n_seeds)
    if not is_tied[chosen] and not is_enough[chosen]:
        others = {"perplexity": int(counts[leader])} | others
    span = min([best, *others.values()]), max([best, *others.values()])
    if others:
        peaks = {
            said: rivals["n_topics"][rivals[name].fillna(0).argmax()]
            for name, (said, _) in _MEASURES.items()
        }
        onward = {-1: " or fewer", 0: "", 1: " or more"}
        listed = ", ".join(
            f"{measure} prefers {k}{onward[np.sign(peaks.get(measure, k) - k)]}"
            for measure, k in others.items()
        )
        reason += (
            f" The measures disagree: {listed}. Any number from {span[0]} to {span[1]} can be "
            "defended, so read the topics of both ends."
        )
    elif len(counts) > 1:
        reason += " No other measure clearly prefers another number."
    return Recommendation(best, reason, tied, span)


def _is_behind(
    table: pd.DataFrame, name: str, leader: int, least: float, n_seeds: int
) -> NDArray[np.bool_]:
    """Which rows differ from the leader by more than `least`, and by more than the seeds' noise."""
    mean, spread = table[name].to_numpy(), table[f"{name}_std"].fillna(0).to_numpy()
    noise = 2 * np.sqrt((spread**2 + spread[leader] ** 2) / n_seeds)
    return np.asarray(np.abs(mean - mean[leader]) > np.maximum(least, noise))


def _other_preferences(table: pd.DataFrame, chosen: int, n_seeds: int) -> dict[str, int]:
    """For each measure that clearly prefers another K, the nearest that is as good as its best."""
    found = {}
    for name, (said, least) in _MEASURES.items():
        if table[name].notna().all():
            is_behind = _is_behind(table, name, int(table[name].argmax()), least, n_seeds)
            if is_behind[chosen]:
                good = np.flatnonzero(~is_behind)
                found[said] = int(table["n_topics"][good[np.abs(good - chosen).argmin()]])
    return found
