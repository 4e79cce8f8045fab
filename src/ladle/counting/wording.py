"""Says what a count is of, and what it rests on."""

from collections.abc import Iterator

import numpy as np

from ladle.counting import margins
from ladle.counting.counts import Counts, Scope
from ladle.counting.predictor import APPLIES_FROM, MOST_TEACHING
from ladle.counting.sample import FEWEST_SAMPLED, MOST_MISSED
from ladle.locales import NOTHING, Message, joined, listed, say, together
from ladle.model.code_totals import Design

HOW_TO_SAMPLE = say(
    "For counts with a margin, draw rows at random with {option[sample()]}, code them, and add "
    "them with {option[add_codes()]}."
)


def has_sample(design: Design) -> bool:
    is_covered = design.n_unsampled <= MOST_MISSED * design.n_texts
    return is_whole(design) or (design.n_sampled >= FEWEST_SAMPLED and is_covered)


def is_whole(design: Design) -> bool:
    return design.n_coded == design.n_texts == design.n_sampled


def described(counts: Counts) -> Message:
    return together(_sentences(counts))


def _sentences(counts: Counts) -> Iterator[Message]:
    scope, design, earlier = counts.scope, counts.design, counts.earlier
    yield from _what_is_counted(scope, design)
    if design is None:
        yield say(
            "Each text counts once, for the topic that has most of its words. A text can speak of "
            "other topics too, and nobody has checked these, so there is no margin."
        )
        yield HOW_TO_SAMPLE
    elif earlier:
        yield say(
            "Nobody has coded these texts. Their shares are a predictor's, learned from {n:,} "
            "earlier texts, and have no margin. They understate a real change, and miss a new "
            "theme.",
            n=design.n_coded,
        )
        yield say(
            "To measure a change, add the texts to the model with {option[resume()]}, and code a "
            "sample of them."
        )
    else:
        if design.n_dropped:
            yield say(
                "{n:,} copies were dropped, so people who wrote the same count as one.",
                n=design.n_dropped,
            )
        yield say("A text can have several codes or none, so the shares need not add up to 100%.")
        yield basis(design)
        yield from _margins(counts, design)
    if earlier:
        yield say(
            "The earlier shares are of all {base} in the model.", base=_units(earlier.scope, design)
        )
        yield basis(design) if design else NOTHING


def _units(scope: Scope, design: Design | None) -> Message:
    n = int(scope.sizes.sum())
    if scope.per:
        return say("{n:,} values of {per}", n=n, per=scope.per)
    return say("{n:,} passages", n=n) if design and design.are_passages else say("{n:,} texts", n=n)


def _what_is_counted(scope: Scope, design: Design | None) -> Iterator[Message]:
    if scope.groups:
        yield say("Each share is of one group's base, by {by}.", by=scope.groups.title)
    else:
        yield say("Each share is of {base}.", base=_units(scope, design))
    if scope.rows:
        yield scope.rows.described(bool(design and design.are_passages))
    if scope.n_unplaced:
        yield say(
            "{n:,} answers have no word that the model uses. They are in the base, and count for "
            "no topic.",
            n=scope.n_unplaced,
        )
    if scope.per:
        yield say("A value of {per} counts once if any of its texts does.", per=scope.per)
    if scope.n_anonymous:
        yield say(
            "{n:,} texts have no {per}, and each counts by itself.",
            n=scope.n_anonymous,
            per=scope.per,
        )
    if scope.weights:
        yield say(
            "Shares are weighted by {weights}, and a count is its share of the base.",
            weights=scope.weights,
        )
    if scope.n_unweighted:
        yield say("{n:,} texts have no weight, and are left out.", n=scope.n_unweighted)


def basis(design: Design) -> Message:
    if is_whole(design):
        return say("People coded all {n:,} texts.", n=design.n_texts)
    if has_sample(design):
        said = say(
            "A predictor coded all texts, and was corrected by {n:,} that were drawn at random and "
            "coded by people.",
            n=design.n_sampled,
        )
        claimed = say(
            "For {n:,} of those, that they are random is the user's word.", n=design.n_claimed
        )
        return together([said, claimed if design.n_claimed else NOTHING])
    if design.n_sampled >= FEWEST_SAMPLED:
        return say(
            "{n:,} texts were added after the sample was drawn. Their codes are a predictor's "
            "alone, so a share that includes them has no margin.",
            n=design.n_unsampled,
        )
    return say(
        "People coded {n:,} texts, and a predictor the others. No random sample corrects it, so "
        "the shares have no margin, and can be far off.",
        n=design.n_coded,
    )


def _margins(counts: Counts, design: Design) -> Iterator[Message]:
    if not has_sample(design):
        yield HOW_TO_SAMPLE
        return
    if is_whole(design) and margins.widest(counts) == 0 and not _lacking(counts):
        return
    yield say("The 95% intervals are for these texts, as those people would have coded them all.")
    if counts.scope.groups:
        yield say(
            "Each group is corrected by its own part of the sample, so groups need not add up to "
            "the total. One with under {n} sampled texts has the predictor's share, and no margin.",
            n=FEWEST_SAMPLED,
        )
    if lacking := _lacking(counts):
        yield say(
            "Too few sampled texts were judged for these codes: {codes}.", codes=listed(lacking, 10)
        )
    elif not (counts.scope.groups or counts.scope.per or counts.scope.weights):
        yield outlook(counts, design.n_texts)


def _lacking(counts: Counts) -> list[str]:
    """Return the codes that have no margin in any group, though others have."""
    pairs = zip(counts.names, counts.shares, strict=True)
    lacking = [name for name, own in pairs if np.isnan(own.low).all()]
    return lacking if len(lacking) < len(counts.names) else []


def outlook(counts: Counts, n_texts: int) -> Message:
    """Say how wide the margins are, and what the next two round ones would take."""
    if not (widest := margins.widest(counts)):
        return NOTHING
    narrower = [margin for margin in margins.USUAL_MARGINS if margin < 0.9 * widest][:2]
    needs = [
        say(
            "±{points:g} needs about {n:,} more rows",
            points=100 * margin,
            n=_rounded(margins.rows_for(counts, n_texts, margin)),
        )
        for margin in narrower
    ]
    if not needs:
        return say("The widest margin is ±{points:.1f} points.", points=100 * widest)
    return say(
        "The widest margin is ±{points:.1f} points; {needs}.",
        points=100 * widest,
        needs=joined(needs, say("; ")),
    )


def _rounded(n_rows: int) -> int:
    return max(10, round(n_rows, -1 if n_rows < 1000 else -2))


def methods(design: Design, n_codes: int, has_vectors: bool) -> Iterator[Message]:
    """Yield the sentences of the methods paragraph."""
    yield say(
        "We coded {n_coded:,} of the {n_texts:,} texts that were answers, with {n_codes} codes; "
        "a text could have several or none.",
        n_coded=design.n_coded,
        n_texts=design.n_texts,
        n_codes=n_codes,
    )
    if is_whole(design):
        return
    yield say(
        "Each code's probability in every text was predicted from {features}, by ridge regression "
        "and by cues learned from {n:,} coded texts, and calibrated on leave-one-out predictions. "
        "A code was suggested from a probability of {cut}.",
        features=say("character n-grams, vectors and topic mixes")
        if has_vectors
        else say("character n-grams and topic mixes"),
        n=min(design.n_coded, MOST_TEACHING),
        cut=APPLIES_FROM,
    )
    if not has_sample(design):
        yield say(
            "The codes' shares are mean probabilities, which no random sample of all texts "
            "corrects."
        )
        return
    yield say("Of the coded texts, {n:,} were a simple random sample.", n=design.n_sampled)
    if design.n_claimed:
        yield say("We drew {n:,} of those ourselves, outside Ladle.", n=design.n_claimed)
    yield say(
        "A code's share is its mean probability plus the mean leave-one-out error in that sample, "
        "which is the difference estimator (Särndal et al., 1992), also known as "
        "prediction-powered inference (Angelopoulos et al., 2023). Its 95% interval is a score "
        "interval (Wilson, 1927) on the effective sample size, and leaves out disagreement "
        "between coders."
    )
