"""From the evidence for each number of topics to one number, and a reason that can be repeated."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tallies import Floats
from ladle.evaluate.coherence import usable_c_v
from ladle.locales import NOTHING, Message, joined, listed, say, together

_NEGLIGIBLE = 0.01  # a gain in perplexity that is no reason for more topics
_MODEST = 0.05  # a gain that steadier topics outweigh
_DEFENSIBLE = 0.1  # a loss in perplexity that no other measure makes up for
# Each measure's name in a sentence, and the least difference in it that a reader would care about.
# Exclusivity is not among them, since it always favours fewer topics.
_MEASURES = {
    "coherence": (say("NPMI coherence"), 0.02),
    "c_v": (say("C_v coherence"), 0.03),
    "recurrence": (say("recurrence"), 0.1),
}


class Recommendation(NamedTuple):
    best: int
    reason: str
    tied: list[int]
    range: tuple[int, int]


def recommend(table: pd.DataFrame, lowest: Floats, n_seeds: int) -> Recommendation:
    """Choose the fewest topics that predict about as well as any, or nearly and steadier.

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
        reason = say("Only {best} topics were tried, so there is nothing to compare.", best=best)
    elif tied:
        reason = say(
            "Held-out perplexity doesn't separate {best} topics from {tied}: they are within 1% "
            "of the best, or within the noise between seeds. {best} is the fewest, so the "
            "simplest to read.",
            best=best,
            tied=joined(tied, say(" or ")),
        )
    elif chosen == leader:
        second = int(np.argsort(mean)[1])
        reason = say(
            "{best} topics predict held-out words best (perplexity {perplexity:,.1f}, against "
            "{theirs:,.1f} with {second}).",
            best=best,
            perplexity=mean[chosen],
            theirs=mean[second],
            second=counts[second],
        )
        if chosen == len(counts) - 1:
            reason = together(
                [reason, say("It is the most that was tried, so more may do better.")]
            )
    elif is_enough[chosen]:
        reason = say(
            "Fits of {leader} topics predict held-out words best, but use only {in_use:.0f} of "
            "them, so {best} are enough.",
            leader=counts[leader],
            in_use=in_use,
            best=best,
        )
    else:
        reason = say(
            "{leader} topics predict held-out words only {gain:.1%} better than {best}, of which "
            "{recurring:.0%} recur under another seed, against {theirs:.0%}.",
            leader=counts[leader],
            gain=1 - mean[leader] / mean[chosen],
            best=best,
            recurring=recurrence[chosen],
            theirs=recurrence[leader],
        )

    is_rival = (mean <= (1 + _DEFENSIBLE) * mean[leader]) | (counts == best)
    rivals = table[is_rival].reset_index(drop=True)
    rivals = rivals.assign(c_v=usable_c_v(rivals["c_v"], rivals["coherence"]))
    others = _other_preferences(rivals, rivals["n_topics"].tolist().index(best), n_seeds)
    if not is_tied[chosen] and not is_enough[chosen]:
        others = {say("perplexity"): int(counts[leader])} | others
    span = min([best, *others.values()]), max([best, *others.values()])
    if others:
        peaks = {
            said: rivals["n_topics"][rivals[name].fillna(0).argmax()]
            for name, (said, _) in _MEASURES.items()
        }
        preferences = []
        for measure, k in others.items():
            onward = {-1: say("{k} or fewer", k=k), 0: k, 1: say("{k} or more", k=k)}
            preferred = onward[np.sign(peaks.get(measure, k) - k)]
            preferences.append(say("{measure} prefers {k}", measure=measure, k=preferred))
        more = say(
            "The measures disagree: {preferences}. Any number from {fewest} to {most} can be "
            "defended, so read the topics of both ends.",
            preferences=listed(preferences),
            fewest=span[0],
            most=span[1],
        )
    else:
        more = (
            say("No other measure clearly prefers another number.") if len(counts) > 1 else NOTHING
        )
    return Recommendation(best, str(together([reason, more])), tied, span)


def _is_behind(
    table: pd.DataFrame, name: str, leader: int, least: float, n_seeds: int
) -> NDArray[np.bool_]:
    """Mark the rows that differ from the leader by more than `least` and the seeds' noise."""
    mean, spread = table[name].to_numpy(), table[f"{name}_std"].fillna(0).to_numpy()
    noise = 2 * np.sqrt((spread**2 + spread[leader] ** 2) / n_seeds)
    return np.asarray(np.abs(mean - mean[leader]) > np.maximum(least, noise))


def _other_preferences(table: pd.DataFrame, chosen: int, n_seeds: int) -> dict[Message, int]:
    """Give each measure that clearly prefers another K the nearest K that satisfies it."""
    found = {}
    for name, (said, least) in _MEASURES.items():
        if table[name].notna().all():
            is_behind = _is_behind(table, name, int(table[name].argmax()), least, n_seeds)
            if is_behind[chosen]:
                good = np.flatnonzero(~is_behind)
                found[said] = int(table["n_topics"][good[np.abs(good - chosen).argmin()]])
    return found
